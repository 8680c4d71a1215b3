/** Spare brains play each game roughly, so that the JVM has made machine code of them before the first turn. */
final class Rehearsal {
    private static final int ROUNDS = 10;
    private static final int TURNS = 600;
    private static final long MOST_NANOSECONDS = 2_000_000_000L;

    private final Brain brain = new Brain();
    private final Brain.Senses senses = brain.senses;
    private final Brain.SeenBullet bullet = new Brain.SeenBullet();

    static void run() {
        run(2, false, MOST_NANOSECONDS);
        run(3, false, MOST_NANOSECONDS);
        run(4, true, MOST_NANOSECONDS);
    }

    static void run(int count, boolean inPairs, long nanoseconds) {
        long start = System.nanoTime();
        Rehearsal[] bots = new Rehearsal[count];
        java.util.Arrays.setAll(bots, index -> new Rehearsal());
        for (int round = 1; round <= ROUNDS; round++) {
            for (int index = 0; index < count; index++) {
                bots[index].begin(round, index + 1, count, inPairs);
            }
            for (int turn = 1; turn <= TURNS && System.nanoTime() - start < nanoseconds; turn++) {
                for (int index = 0; index < count; index++) {
                    bots[index].look(turn, bots);
                    if (inPairs) {
                        bots[index].listen(bots[index ^ 2]);
                    }
                    bots[index].play(bots[(index + 1) % count]);
                }
            }
        }
    }

    private void begin(int round, int id, int count, boolean inPairs) {
        senses.round = round;
        senses.bot = id;
        senses.teammateCount = inPairs ? 1 : 0;
        senses.teammates[0] = ((id - 1) ^ 2) + 1;
        senses.enemyCount = count - 1 - senses.teammateCount;
        senses.x = id == 1 || id == 4 ? 100 : 700 - 50 * round;
        senses.y = id > 2 ? 500 : 300;
        senses.energy = 100;
        senses.gunHeat = 1;
    }

    private void look(int turn, Rehearsal[] bots) {
        senses.turn = turn;
        senses.scanned = turn > 2;
        senses.sightingCount = 0;
        for (Rehearsal enemy : bots) {
            if (enemy != this && senses.scanned) {
                enemy.show(senses.scan);
                enemy.show(senses.sightings[(int) senses.sightingCount++]);
            }
        }
    }

    private void listen(Rehearsal teammate) {
        Brain.Message said = teammate.brain.message, heard = senses.messages[0];
        senses.messageCount = said.count > 0 ? 1 : 0;
        heard.sender = teammate.senses.bot;
        heard.count = said.count;
        System.arraycopy(said.numbers, 0, heard.numbers, 0, said.numbers.length);
    }

    private void show(Brain.Scan scan) {
        scan.bot = senses.bot;
        scan.x = senses.x;
        scan.y = senses.y;
        scan.direction = senses.direction;
        scan.speed = senses.speed;
        scan.energy = senses.energy;
    }

    private void play(Rehearsal enemy) {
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
            strike(senses, $hit_enemy, enemy.senses.bot);
            strike(enemy.senses, $hit_me, senses.bot);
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

    private void strike(Brain.Senses told, int kind, long bot) {
        Brain.Impact impact = told.impacts[(int) told.impactCount++];
        impact.kind = kind;
        impact.bot = bot;
        impact.bullet.x = bullet.x;
        impact.bullet.y = bullet.y;
        impact.bullet.direction = bullet.direction;
        impact.bullet.power = bullet.power;
    }
}
