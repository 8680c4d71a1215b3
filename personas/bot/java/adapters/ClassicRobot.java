import java.awt.Color;
import robocode.*;
import robocode.util.Utils;

/**
 * Tells the brain of each turn as Tank Royale would, and passes on its answer.
 *
 * The brain's angles are in degrees, counter-clockwise from east. Its rounds and turns count from 1.
 */
public abstract class ClassicRobot extends TeamRobot {
    private static final double INACTIVITY_DAMAGE = 0.1;

    private static final class Own {
        static final Brain BRAIN = new Brain(); // static, so that it outlives a round

        static {
            Rehearsal.run(2, false, 100_000_000); // Robocode allows the time of 300 turns for a start
        }
    }

    private final Brain brain;
    private final Brain.Senses senses;
    private final java.util.List<Bullet> flying = new java.util.ArrayList<>();
    private double expectedEnergy;
    private long livingTeammates;

    protected ClassicRobot() {
        this(Own.BRAIN);
    }

    ClassicRobot(Brain brain) {
        this.brain = brain;
        senses = brain.senses;
    }

    @Override
    public void run() {
        if (getRoundNum() == 0) {
            brain.dice.state = Utils.getRandom().nextLong();
        }
        brain.setup.width = getBattleFieldWidth();
        brain.setup.height = getBattleFieldHeight();
        brain.setup.gunCooling = getGunCoolingRate();
        meetTeam();
        setColors(new Color($body), new Color($turret), new Color($body), new Color($bullet), new Color($bullet));
        setAdjustGunForRobotTurn(true);
        setAdjustRadarForGunTurn(true);
        setAdjustRadarForRobotTurn(true);
        forgetTurn();
        while (getOthers() > 0) {
            think(getEnergy());
            act(brain.intent);
            tellTeam(brain.message);
            execute();
        }
        think(getEnergy()); // of the last bullet. The round goes on, with nothing more to learn.
        stop();
    }

    private void meetTeam() {
        senses.bot = idOf(getName());
        senses.teammateCount = 0;
        for (String teammate : getTeammates() == null ? new String[0] : getTeammates()) {
            if (senses.teammateCount < senses.teammates.length) {
                senses.teammates[(int) senses.teammateCount++] = idOf(teammate);
            }
        }
        livingTeammates = senses.teammateCount;
    }

    private void think(double energy) {
        senses.round = getRoundNum() + 1;
        senses.turn = getTime() + 1;
        senses.x = getX();
        senses.y = getY();
        senses.direction = direction(getHeadingRadians());
        senses.gunDirection = direction(getGunHeadingRadians());
        senses.radarDirection = direction(getRadarHeadingRadians());
        senses.speed = getVelocity();
        senses.energy = energy;
        senses.gunHeat = getGunHeat();
        // A skipped turn may have lost the news of a teammate's death.
        senses.enemyCount = Math.max(getOthers() - livingTeammates, Math.min(getOthers(), 1));
        noteOwnHits();
        // Inactivity has another rule here. It drains both robots alike, so our own loss gives it away.
        boolean drained = Utils.isNear(expectedEnergy - energy, INACTIVITY_DAMAGE);
        brain.setup.inactivityTurns = drained ? -1 : Long.MAX_VALUE;
        // The brain expects a scan to leave out this turn's hits and inactivity.
        senses.scan.energy += senses.scanned ? lossOf(senses.scan.bot) + (drained ? INACTIVITY_DAMAGE : 0) : 0;
        for (int index = 0; index < senses.sightingCount; index++) {
            senses.sightings[index].energy += lossOf(senses.sightings[index].bot) + (drained ? INACTIVITY_DAMAGE : 0);
        }
        Brain.think(brain);
        forgetTurn();
    }

    /** Of energy, to this turn's bullets. */
    private double lossOf(long bot) {
        double loss = 0;
        for (int index = 0; index < senses.impactCount; index++) {
            Brain.Impact impact = senses.impacts[index];
            if (impact.bot == bot && impact.kind == $hit_enemy) {
                loss += Rules.getBulletDamage(impact.bullet.power);
            } else if (impact.bot == bot && impact.kind == $hit_me) {
                loss -= Rules.getBulletHitBonus(impact.bullet.power);
            }
        }
        return loss;
    }

    /** The brain tells robots apart by number, and never learns a name. Teammates must arrive at the same numbers. */
    private static long idOf(String name) {
        return (name.hashCode() & 0x1FFFFFFF) + 1;
    }

    private void forgetTurn() {
        senses.hitWall = senses.hitBot = senses.scanned = senses.fired = false;
        senses.impactCount = senses.sightingCount = senses.messageCount = 0;
        expectedEnergy = getEnergy();
    }

    private void act(Brain.Intent intent) {
        setMaxVelocity(Math.abs(intent.targetSpeed));
        setAhead(Math.copySign(1000, intent.targetSpeed));
        setTurnLeft(intent.turnRate);
        setTurnGunLeft(intent.gunTurnRate);
        setTurnRadarLeft(intent.radarTurnRate);
        Bullet shot = intent.firepower > 0 ? setFireBullet(intent.firepower) : null;
        if (shot != null) {
            senses.fired = true;
            see(shot, senses.shot);
            expectedEnergy -= shot.getPower();
            flying.add(shot);
        }
    }

    private void tellTeam(Brain.Message message) {
        if (livingTeammates > 0 && message.count > 0) {
            try {
                broadcastMessage(java.util.Arrays.copyOf(message.numbers, (int) message.count));
            } catch (java.io.IOException error) {
                throw new java.io.UncheckedIOException(error);
            }
        }
    }

    /** A teammate of another make may say anything, and that counts as nothing. */
    @Override
    public void onMessageReceived(MessageEvent event) {
        if (event.getMessage() instanceof double[] && senses.messageCount < senses.messages.length) {
            double[] numbers = (double[]) event.getMessage();
            Brain.Message message = senses.messages[(int) senses.messageCount++];
            boolean fits = numbers.length <= message.numbers.length;
            for (double number : numbers) {
                fits &= Math.abs(number) < $largest;
            }
            message.sender = idOf(event.getSender());
            message.count = fits ? numbers.length : 0;
            System.arraycopy(numbers, 0, message.numbers, 0, (int) message.count);
        }
    }

    @Override
    public void onRobotDeath(RobotDeathEvent event) {
        livingTeammates -= isTeammate(event.getName()) ? 1 : 0;
    }

    @Override
    public void onScannedRobot(ScannedRobotEvent enemy) {
        // After a skipped turn, an older scan is from a place that we have left.
        senses.scanned = enemy.getTime() == getTime();
        see(enemy, senses.scan);
        if (senses.scanned && senses.sightingCount < senses.sightings.length) {
            see(enemy, senses.sightings[(int) senses.sightingCount++]);
        }
    }

    private void see(ScannedRobotEvent enemy, Brain.Scan scan) {
        double bearing = getHeadingRadians() + enemy.getBearingRadians();
        scan.x = getX() + enemy.getDistance() * Math.sin(bearing);
        scan.y = getY() + enemy.getDistance() * Math.cos(bearing);
        scan.direction = direction(enemy.getHeadingRadians());
        scan.speed = enemy.getVelocity();
        scan.energy = enemy.getEnergy();
        scan.bot = idOf(enemy.getName());
    }

    /** From the bullets themselves, since a skipped turn loses its events, and an unheard hit looks like a shot. */
    private void noteOwnHits() {
        for (Bullet bullet : flying) {
            if (bullet.getVictim() != null) {
                expectedEnergy += Rules.getBulletHitBonus(bullet.getPower());
                addImpact($hit_enemy, bullet, bullet, bullet.getVictim());
            }
        }
        flying.removeIf(bullet -> !bullet.isActive());
    }

    @Override
    public void onHitByBullet(HitByBulletEvent hit) {
        expectedEnergy -= Rules.getBulletDamage(hit.getPower());
        addImpact($hit_me, hit.getBullet(), hit.getBullet(), hit.getName());
    }

    @Override
    public void onBulletHitBullet(BulletHitBulletEvent collision) {
        addImpact($hit_bullet, collision.getBullet(), collision.getHitBullet(), collision.getHitBullet().getName());
    }

    @Override
    public void onHitRobot(HitRobotEvent event) {
        senses.hitBot = true;
    }

    @Override
    public void onHitWall(HitWallEvent event) {
        senses.hitWall = true;
    }

    /** The brain learns from the last bullet too. To it, a bot is dead below zero. */
    @Override
    public void onDeath(DeathEvent event) {
        if (getOthers() > 0) {
            think(-1);
        }
    }

    private void addImpact(int kind, Bullet bullet, Bullet other, String robot) {
        if (senses.impactCount < senses.impacts.length) {
            Brain.Impact impact = senses.impacts[(int) senses.impactCount++];
            impact.kind = kind;
            impact.bot = idOf(robot);
            see(bullet, impact.bullet);
            see(other, impact.other);
        }
    }

    private static void see(Bullet bullet, Brain.SeenBullet seen) {
        seen.x = bullet.getX();
        seen.y = bullet.getY();
        seen.direction = direction(bullet.getHeadingRadians());
        seen.power = bullet.getPower();
    }

    private static double direction(double heading) {
        return Utils.normalAbsoluteAngleDegrees(90 - Math.toDegrees(heading));
    }
}
