/** A rough duel between two spare brains, so that the JVM has made machine code of them before the first turn. */
final class Rehearsal {
    private static final int ROUNDS = 10;
    private static final int TURNS = 600;
    private static final long MOST_NANOSECONDS = 3_000_000_000L;

    private final Brain brain = new Brain();
    private final Brain.Senses senses = brain.senses;
    private final Brain.SeenBullet bullet = new Brain.SeenBullet();

    static void run() {
        long start = System.nanoTime();
        Rehearsal one = new Rehearsal();
        Rehearsal other = new Rehearsal();
        for (int round = 1; round <= ROUNDS && System.nanoTime() - start < MOST_NANOSECONDS; round++) {
            one.begin(round, 100);
            other.begin(round, 700 - 50 * round);
            for (int turn = 1; turn <= TURNS; turn++) {
                one.play(turn, other);
                other.play(turn, one);
            }
        }
    }

    private void begin(int round, double x) {
        senses.round = round;
        senses.x = x;
        senses.y = 300;
        senses.energy = 100;
        senses.gunHeat = 1;
    }

    private void play(int turn, Rehearsal enemy) {
        senses.turn = turn;
        senses.scanned = turn > 2;
        senses.scan.x = enemy.senses.x;
        senses.scan.y = enemy.senses.y;
        senses.scan.direction = enemy.senses.direction;
        senses.scan.speed = enemy.senses.speed;
        senses.scan.energy = enemy.senses.energy;
        Brain.think(brain);
        senses.impactCount = 0;
        shoot(enemy);
        Brain.Intent intent = brain.intent;
        senses.speed += Math.max(-2, Math.min(intent.targetSpeed - senses.speed, 2));
        senses.x = Math.max(18, Math.min(senses.x + senses.speed * Math.cos(Math.toRadians(senses.direction)), 782));
        senses.y = Math.max(18, Math.min(senses.y + senses.speed * Math.sin(Math.toRadians(senses.direction)), 582));
        senses.direction += intent.turnRate;
        senses.gunDirection += intent.gunTurnRate;
    }

    /** It follows one bullet at a time, which hits if it passes anywhere near. */
    private void shoot(Rehearsal enemy) {
        senses.gunHeat = Math.max(0, senses.gunHeat - 0.1);
        senses.fired = brain.intent.firepower > 0;
        if (senses.fired) {
            senses.gunHeat = 1.3;
            senses.energy -= brain.intent.firepower;
            aim(senses.shot);
            if (bullet.power == 0) {
                aim(bullet);
            }
        }
        bullet.x += (20 - 3 * bullet.power) * Math.cos(Math.toRadians(bullet.direction));
        bullet.y += (20 - 3 * bullet.power) * Math.sin(Math.toRadians(bullet.direction));
        double gap = Math.hypot(bullet.x - enemy.senses.x, bullet.y - enemy.senses.y);
        if (bullet.power > 0 && gap < 60) {
            strike(senses, $hit_enemy);
            strike(enemy.senses, $hit_me);
        }
        if (gap < 60 || gap > 900) {
            bullet.power = 0;
        }
    }

    private void aim(Brain.SeenBullet shot) {
        shot.x = senses.x;
        shot.y = senses.y;
        shot.direction = senses.gunDirection;
        shot.power = brain.intent.firepower;
    }

    private void strike(Brain.Senses told, int kind) {
        Brain.Impact impact = told.impacts[(int) told.impactCount++];
        impact.kind = kind;
        impact.bullet.x = bullet.x;
        impact.bullet.y = bullet.y;
        impact.bullet.direction = bullet.direction;
        impact.bullet.power = bullet.power;
    }
}
