import dev.robocode.tankroyale.botapi.*;
import dev.robocode.tankroyale.botapi.events.*;
import dev.robocode.tankroyale.botapi.graphics.Color;
import dev.robocode.tankroyale.botapi.internal.json.JsonConverter;
import dev.robocode.tankroyale.schema.BotIntent;
import dev.robocode.tankroyale.schema.TickEventForBot;
import java.util.*;

/** Tells the brain of each tick, and passes on its answer. */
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
        Brain.Message message = new Brain.Message();
        for (int time = 0; time < 300; time++) {
            message.count = message.numbers.length;
            Arrays.setAll(message.numbers, index -> 1000 * Math.random());
            hear(new TeamMessageEvent(time, textOf(message), 1), message);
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
        brain.senses.bot = getMyId();
        for (int teammate : new TreeSet<>(getTeammateIds())) {
            if (brain.senses.teammateCount < brain.senses.teammates.length) {
                brain.senses.teammates[(int) brain.senses.teammateCount++] = teammate;
            }
        }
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
        if (brain.message.count > 0) {
            broadcastTeamMessage(textOf(brain.message));
        }
    }

    private static String textOf(Brain.Message message) {
        StringJoiner text = new StringJoiner(" ");
        Arrays.stream(message.numbers, 0, (int) message.count).forEach(each -> text.add(Double.toString(each)));
        return text.toString();
    }

    private void sense(TickEvent tick, Brain.Senses senses) {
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
        senses.enemyCount = me.getEnemyCount();
        senses.sightingCount = senses.messageCount = 0;
        List<ScannedBotEvent> scans = new ArrayList<>();
        List<TeamMessageEvent> messages = new ArrayList<>();
        senses.hitWall = senses.hitBot = senses.scanned = senses.fired = false;
        List<Impact> impacts = new ArrayList<>();
        for (BotEvent event : tick.getEvents()) {
            senses.hitWall |= event instanceof HitWallEvent;
            senses.hitBot |= event instanceof HitBotEvent;
            if (event instanceof ScannedBotEvent) {
                scans.add((ScannedBotEvent) event);
            } else if (event instanceof TeamMessageEvent && isTeammate(((TeamMessageEvent) event).getSenderId())) {
                messages.add((TeamMessageEvent) event);
            } else if (event instanceof BulletFiredEvent) {
                senses.fired = true;
                see(((BulletFiredEvent) event).getBullet(), senses.shot);
            } else if (event instanceof BulletHitBotEvent) {
                BulletHitBotEvent hit = (BulletHitBotEvent) event;
                impacts.add(new Impact($hit_enemy, hit.getBullet(), null, hit.getVictimId()));
            } else if (event instanceof HitByBulletEvent) {
                BulletState bullet = ((HitByBulletEvent) event).getBullet();
                impacts.add(new Impact($hit_me, bullet, null, bullet.getOwnerId()));
            } else if (event instanceof BulletHitBulletEvent) {
                BulletHitBulletEvent collision = (BulletHitBulletEvent) event;
                BulletState met = collision.getHitBullet();
                impacts.add(new Impact($hit_bullet, collision.getBullet(), met, met.getOwnerId()));
            }
        }
        scans.sort(Comparator.comparingInt(ScannedBotEvent::getScannedBotId));
        for (ScannedBotEvent scan : scans.subList(0, Math.min(scans.size(), senses.sightings.length))) {
            senses.scanned = true;
            see(scan, senses.scan);
            see(scan, senses.sightings[(int) senses.sightingCount++]);
        }
        messages.sort(Comparator.comparingInt(TeamMessageEvent::getSenderId));
        for (TeamMessageEvent message : messages.subList(0, Math.min(messages.size(), senses.messages.length))) {
            hear(message, senses.messages[(int) senses.messageCount++]);
        }
        Collections.sort(impacts);
        senses.impactCount = Math.min(impacts.size(), senses.impacts.length);
        for (int index = 0; index < senses.impactCount; index++) {
            senses.impacts[index].kind = impacts.get(index).kind;
            senses.impacts[index].bot = impacts.get(index).bot;
            see(impacts.get(index).bullet, senses.impacts[index].bullet);
            see(impacts.get(index).other, senses.impacts[index].other);
        }
    }

    /** A teammate of another make may say anything, and that counts as nothing. */
    private static void hear(TeamMessageEvent event, Brain.Message message) {
        String[] words = String.valueOf(event.getMessage()).split(" ");
        message.sender = event.getSenderId();
        try {
            double[] numbers = Arrays.stream(words).mapToDouble(Double::parseDouble).toArray();
            System.arraycopy(numbers, 0, message.numbers, 0, numbers.length);
            message.count = Arrays.stream(numbers).allMatch(each -> Math.abs(each) < $largest) ? numbers.length : 0;
        } catch (NumberFormatException | IndexOutOfBoundsException notOurs) {
            message.count = 0;
        }
    }

    private static void see(ScannedBotEvent seen, Brain.Scan scan) {
        scan.x = seen.getX();
        scan.y = seen.getY();
        scan.direction = seen.getDirection();
        scan.speed = seen.getSpeed();
        scan.energy = seen.getEnergy();
        scan.bot = seen.getScannedBotId();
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
        final int bot;
        final BulletState bullet;
        final BulletState other;
        private final int[] order;

        Impact(int kind, BulletState bullet, BulletState met, int bot) {
            this.kind = kind;
            this.bot = bot;
            this.bullet = bullet;
            other = met == null ? bullet : met;
            int one = bullet.getBulletId();
            int two = other.getBulletId();
            order = new int[] {met == null ? 1 : 0, Math.min(one, two), Math.max(one, two), one, bot};
        }

        @Override
        public int compareTo(Impact impact) {
            return Arrays.compare(order, impact.order);
        }
    }
}
