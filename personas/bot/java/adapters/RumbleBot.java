import dev.robocode.tankroyale.botapi.*;
import dev.robocode.tankroyale.botapi.events.*;
import dev.robocode.tankroyale.botapi.graphics.Color;
import dev.robocode.tankroyale.botapi.internal.json.JsonConverter;
import dev.robocode.tankroyale.schema.BotIntent;
import dev.robocode.tankroyale.schema.TickEventForBot;
import java.util.*;

/** Tells the brain of each tick, and passes on its answer. It knows one enemy. */
public class RumbleBot extends Bot {
    private Brain brain;

    public static void main(String[] arguments) {
        if ("1".equals(System.getenv("RUMBLE_SMOKE"))) {
            System.out.println("RUMBLE_SMOKE_READY $name");
            return;
        }
        rehearseMessages();
        Rehearsal.run();
        new RumbleBot().start();
    }

    /** The API would spend half of the first turn on working out how to read a tick and write an intent. */
    private static void rehearseMessages() {
        String tick = "{botState: {x: 1.5}, bulletStates: [{x: 1.5}], events: [{type: ScannedBotEvent, x: 1.5}]}";
        for (int time = 0; time < 300; time++) {
            JsonConverter.fromJson(tick, TickEventForBot.class);
            JsonConverter.toJson(JsonConverter.fromJson("{turnRate: 1.5}", BotIntent.class));
        }
    }

    RumbleBot() {
        super(BotInfo.fromFile("$name.json"));
    }

    @Override
    public synchronized void onGameStarted(GameStartedEvent event) {
        String seed = System.getenv().getOrDefault("PERSONAS_SEED", "").trim();
        GameSetup game = event.getGameSetup();
        brain = new Brain();
        brain.dice.state = seed.isEmpty() ? new Random().nextLong() : Long.parseUnsignedLong(seed);
        brain.setup.width = game.getArenaWidth();
        brain.setup.height = game.getArenaHeight();
        brain.setup.gunCooling = game.getGunCoolingRate();
        brain.setup.inactivityTurns = game.getMaxInactivityTurns();
        paint(Color.fromRgb($body), Color.fromRgb($turret), Color.fromRgb($bullet));
        System.gc(); // now, while there is time, and not by copying the new brain in mid-round
    }

    private void paint(Color body, Color turret, Color bullet) {
        setBodyColor(body);
        setRadarColor(body);
        setTurretColor(turret);
        setGunColor(turret);
        setBulletColor(bullet);
        setScanColor(bullet);
    }

    @Override
    public void run() {
        while (isRunning()) {
            go();
        }
    }

    @Override
    public void onSkippedTurn(SkippedTurnEvent event) {
        System.out.println("skipped turn " + event.getTurnNumber() + " of round " + getRoundNumber());
    }

    /** As a round ends, two of the API's threads may both bring its last tick. */
    @Override
    public synchronized void onTick(TickEvent tick) {
        if (tick.getRoundNumber() == brain.senses.round && tick.getTurnNumber() <= brain.senses.turn) {
            return;
        }
        sense(tick, brain.senses);
        Brain.think(brain);
        Brain.Intent intent = brain.intent;
        setTargetSpeed(intent.targetSpeed);
        setTurnRate(intent.turnRate);
        setGunTurnRate(intent.gunTurnRate);
        setRadarTurnRate(intent.radarTurnRate);
        setFire(0); // a refused shot would leave the last one armed
        setFire(intent.firepower);
        setAdjustGunForBodyTurn(intent.adjustGunForBodyTurn);
        setAdjustRadarForBodyTurn(intent.adjustRadarForBodyTurn);
        setAdjustRadarForGunTurn(intent.adjustRadarForGunTurn);
        setFireAssist(intent.fireAssist); // after the flag above, which overwrites it
    }

    private static void sense(TickEvent tick, Brain.Senses senses) {
        BotState me = tick.getBotState();
        senses.round = tick.getRoundNumber();
        senses.turn = tick.getTurnNumber();
        senses.x = me.getX();
        senses.y = me.getY();
        senses.direction = me.getDirection();
        senses.gunDirection = me.getGunDirection();
        senses.radarDirection = me.getRadarDirection();
        senses.speed = me.getSpeed();
        senses.energy = me.getEnergy();
        senses.gunHeat = me.getGunHeat();
        senses.hitWall = senses.hitBot = senses.scanned = senses.fired = false;
        List<Impact> impacts = new ArrayList<>();
        for (BotEvent event : tick.getEvents()) {
            senses.hitWall |= event instanceof HitWallEvent;
            senses.hitBot |= event instanceof HitBotEvent;
            if (event instanceof ScannedBotEvent) {
                see((ScannedBotEvent) event, senses);
            } else if (event instanceof BulletFiredEvent) {
                senses.fired = true;
                see(((BulletFiredEvent) event).getBullet(), senses.shot);
            } else if (event instanceof BulletHitBotEvent) {
                impacts.add(new Impact($hit_enemy, ((BulletHitBotEvent) event).getBullet(), null));
            } else if (event instanceof HitByBulletEvent) {
                impacts.add(new Impact($hit_me, ((HitByBulletEvent) event).getBullet(), null));
            } else if (event instanceof BulletHitBulletEvent) {
                BulletHitBulletEvent collision = (BulletHitBulletEvent) event;
                impacts.add(new Impact($hit_bullet, collision.getBullet(), collision.getHitBullet()));
            }
        }
        Collections.sort(impacts);
        senses.impactCount = Math.min(impacts.size(), senses.impacts.length);
        for (int index = 0; index < senses.impactCount; index++) {
            senses.impacts[index].kind = impacts.get(index).kind;
            see(impacts.get(index).bullet, senses.impacts[index].bullet);
            see(impacts.get(index).other, senses.impacts[index].other);
        }
    }

    private static void see(ScannedBotEvent enemy, Brain.Senses senses) {
        senses.scanned = true;
        senses.scan.x = enemy.getX();
        senses.scan.y = enemy.getY();
        senses.scan.direction = enemy.getDirection();
        senses.scan.speed = enemy.getSpeed();
        senses.scan.energy = enemy.getEnergy();
    }

    private static void see(BulletState bullet, Brain.SeenBullet seen) {
        seen.x = bullet.getX();
        seen.y = bullet.getY();
        seen.direction = bullet.getDirection();
        seen.power = bullet.getPower();
    }

    /** The server shuffles a tick's events. These sort as they happened: collisions, then hits, the oldest first. */
    private static final class Impact implements Comparable<Impact> {
        final int kind;
        final BulletState bullet;
        final BulletState other;
        private final int[] order;

        Impact(int kind, BulletState bullet, BulletState met) {
            this.kind = kind;
            this.bullet = bullet;
            other = met == null ? bullet : met;
            int one = bullet.getBulletId();
            int two = other.getBulletId();
            order = new int[] {met == null ? 1 : 0, Math.min(one, two), Math.max(one, two), one};
        }

        @Override
        public int compareTo(Impact impact) {
            return Arrays.compare(order, impact.order);
        }
    }
}
