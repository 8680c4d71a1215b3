package personas.brain;

import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Field;
import java.util.*;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import net.sf.robocode.battle.IBattleManagerBase;
import net.sf.robocode.core.ContainerBase;
import robocode.BattleResults;
import robocode.control.RandomFactory;
import robocode.control.events.*;
import robocode.control.snapshot.*;

/** Follows one battle, and notices a robot that holds it up. */
final class Referee extends BattleAdaptor {
    private static final int KEPT_CHARACTERS = 8192;
    private static final int LEAST_TURNS = 200; // in the time that a robot may hold the battle up
    private static final int LOOKS = 100; // in that time
    private static final double HEAD_START = 0.25; // of the CPU that a battle may take, since the first rounds are slowest

    final Course course;
    final StringBuffer[] printed;
    final StringBuffer engineSaid = new StringBuffer();
    volatile BattleResults[] results;
    volatile int roundsFought;

    private final long seed;
    private final int rounds;
    private final double mostSeconds, startedAt = cpuSeconds();
    private final CountDownLatch finished = new CountDownLatch(1);
    private volatile List<?> peers = Collections.emptyList();
    private volatile int turns;
    private Object battle;

    /** `sides` has each robot's. The battle ends early if it looks like taking `mostSeconds` of CPU, unless that is 0. */
    Referee(int[] sides, long seed, int rounds, double mostSeconds) {
        course = new Course(sides);
        this.seed = seed;
        this.rounds = rounds;
        this.mostSeconds = mostSeconds;
        printed = new StringBuffer[sides.length];
        Arrays.setAll(printed, robot -> new StringBuffer());
        seedRound(0);
    }

    /** So that the seed fixes every round's start, however many dice the rounds before it used. */
    private void seedRound(int round) {
        RandomFactory.getRandom().setSeed(new SplittableRandom(seed + round * 0x9E3779B97F4A7C15L).split().nextLong());
    }

    /**
     * The engine starts a robot's thread and only then waits to hear from it. A robot that is quicker is not heard, and
     * the engine idles for 300 times its time for a turn. So that wait is cut to nothing, and we wait in its place.
     */
    @Override
    public void onBattleStarted(BattleStartedEvent event) {
        try {
            Object manager = ContainerBase.getComponent(IBattleManagerBase.class);
            battle = field(manager, "battle").get(manager);
            field(battle, "cpuConstant").setLong(battle, 1); // a turn's own limit has been worked out by now
            peers = new ArrayList<>((List<?>) field(battle, "robots").get(battle));
            nameTeammates();
        } catch (ReflectiveOperationException error) {
            Host.fail(error);
        }
    }

    /** Robocode 1.9.3.9 numbers the names in a team's list otherwise than the robots, so none would know its team. */
    private void nameTeammates() throws ReflectiveOperationException {
        for (Object peer : peers) {
            if (field(peer, "teamPeer").get(peer) instanceof List) {
                List<Object> names = new ArrayList<>();
                for (Object member : (List<?>) field(peer, "teamPeer").get(peer)) {
                    if (member != peer) {
                        names.add(member.getClass().getMethod("getName").invoke(member));
                    }
                }
                Object statics = field(peer, "statics").get(peer);
                field(statics, "teammates").set(statics, names.toArray(new String[0]));
            }
        }
    }

    @Override
    public void onRoundStarted(RoundStartedEvent event) {
        for (Object peer : peers) {
            while (!ask(peer, "isSleeping")) {
                LockSupport.parkNanos(100_000);
            }
        }
        course.add(event.getStartSnapshot());
    }

    @Override
    public void onTurnEnded(TurnEndedEvent event) {
        turns++;
        boolean robotLives = false;
        for (IRobotSnapshot robot : event.getTurnSnapshot().getRobots()) {
            keep(printed[robot.getRobotIndex()], robot.getOutputStreamSnapshot());
            robotLives |= robot.getState().isAlive() && Seat.brains[robot.getRobotIndex()] == null;
        }
        if (!course.decided) {
            course.add(event.getTurnSnapshot());
            // A round goes on for 150 turns after its scores are final. A robot may have a use for them; a persona has none.
            if (course.decided && !robotLives) {
                setInBattle("endTimer", 146);
            }
        }
    }

    private void setInBattle(String name, int value) {
        try {
            field(battle, name).setInt(battle, value);
        } catch (ReflectiveOperationException error) {
            Host.fail(error);
        }
    }

    @Override
    public void onRoundEnded(RoundEndedEvent event) {
        course.endRound();
        seedRound(++roundsFought);
        double due = mostSeconds * (HEAD_START + (1 - HEAD_START) * roundsFought / rounds);
        if (mostSeconds > 0 && cpuSeconds() - startedAt > due) {
            setInBattle("roundNum", rounds - 1);
        }
    }

    private static double cpuSeconds() {
        return ((OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean()).getProcessCpuTime() / 1e9;
    }

    @Override
    public void onBattleMessage(BattleMessageEvent event) {
        String message = event.getMessage(); // most only say which round it is
        if (message.contains(": ") || message.contains(" has ")) {
            keep(engineSaid, message + "\n");
        }
    }

    @Override
    public void onBattleError(BattleErrorEvent event) {
        keep(engineSaid, event.getError() + "\n");
    }

    @Override
    public void onBattleCompleted(BattleCompletedEvent event) {
        results = event.getIndexedResults();
    }

    @Override
    public void onBattleFinished(BattleFinishedEvent event) {
        finished.countDown();
    }

    /** Waits for the battle's end, and gives -1; or gives the robot that held it up for so many seconds. */
    int culprit(double seconds) throws InterruptedException {
        while (true) {
            int start = turns, most = 0;
            int[] busy = new int[printed.length];
            for (int look = 0; look < LOOKS && turns - start < LEAST_TURNS; look++) {
                if (finished.await((long) (seconds * 1e6 / LOOKS), TimeUnit.MICROSECONDS)) {
                    return -1;
                }
                for (int robot = 0; robot < peers.size(); robot++) {
                    boolean waits = ask(peers.get(robot), "isSleeping") || ask(peers.get(robot), "isDead");
                    // A robot that hangs in its constructor keeps a persona from starting too.
                    busy[robot] += waits ? 0 : Seat.brains[robot] == null ? 2 : 1;
                    most = busy[robot] > busy[most] ? robot : most;
                }
            }
            if (turns - start < LEAST_TURNS) {
                return most;
            }
        }
    }

    private static void keep(StringBuffer tail, String text) {
        if (text != null && !text.isEmpty()) {
            tail.append(text);
            if (tail.length() > 2 * KEPT_CHARACTERS) {
                tail.delete(0, tail.length() - KEPT_CHARACTERS);
            }
        }
    }

    private static Field field(Object owner, String name) throws NoSuchFieldException {
        for (Class<?> kind = owner.getClass(); kind != null; kind = kind.getSuperclass()) {
            for (Field field : kind.getDeclaredFields()) {
                if (field.getName().equals(name)) {
                    field.setAccessible(true);
                    return field;
                }
            }
        }
        throw new NoSuchFieldException(name + ", so this version of Robocode cannot be hosted");
    }

    private static boolean ask(Object peer, String question) {
        try {
            return (Boolean) peer.getClass().getMethod(question).invoke(peer);
        } catch (ReflectiveOperationException error) {
            return Host.fail(error);
        }
    }
}
