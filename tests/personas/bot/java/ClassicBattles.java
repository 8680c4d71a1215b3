import java.io.File;
import java.util.*;
import robocode.BattleResults;
import robocode.control.*;
import robocode.control.events.*;
import robocode.control.snapshot.*;

/** Duels without a window, each reported on a line. Arguments: home folder, rounds, a robot, and its opponents. */
public class ClassicBattles extends BattleAdaptor {
    private final List<Set<Integer>> shots = List.of(new HashSet<>(), new HashSet<>());
    private final List<Set<Integer>> hits = List.of(new HashSet<>(), new HashSet<>());
    private final StringBuilder[] printed = {new StringBuilder(), new StringBuilder()};
    private final int[] wallHits = new int[2];
    private int turns;

    @Override
    public void onTurnEnded(TurnEndedEvent event) {
        ITurnSnapshot turn = event.getTurnSnapshot();
        turns++;
        for (IRobotSnapshot robot : turn.getRobots()) {
            printed[robot.getRobotIndex()].append(Objects.toString(robot.getOutputStreamSnapshot(), ""));
            wallHits[robot.getRobotIndex()] += robot.getState().isHitWall() ? 1 : 0;
        }
        for (IBulletSnapshot bullet : turn.getBullets()) {
            if (!bullet.isExplosion()) {
                int id = turn.getRound() << 16 | bullet.getBulletId();
                shots.get(bullet.getOwnerIndex()).add(id);
                if (bullet.getState() == BulletState.HIT_VICTIM) {
                    hits.get(bullet.getOwnerIndex()).add(id);
                }
            }
        }
    }

    @Override
    public void onBattleError(BattleErrorEvent event) {
        System.err.println(event.getError());
    }

    @Override
    public void onBattleCompleted(BattleCompletedEvent event) {
        StringJoiner line = new StringJoiner(" ").add("duel").add("" + turns);
        for (int side = 0; side < 2; side++) {
            BattleResults result = event.getIndexedResults()[side];
            for (int figure : new int[] {
                result.getScore(), result.getFirsts(), shots.get(side).size(), hits.get(side).size(), wallHits[side]
            }) {
                line.add("" + figure);
            }
            line.add(Base64.getEncoder().encodeToString((" " + printed[side]).getBytes()));
        }
        System.out.println(line);
    }

    public static void main(String[] arguments) {
        RobocodeEngine.setLogMessagesEnabled(false);
        RobocodeEngine engine = new RobocodeEngine(new File(arguments[0]));
        for (int opponent = 3; opponent < arguments.length; opponent++) {
            RobotSpecification[] pair = engine.getLocalRepository(arguments[2] + "," + arguments[opponent]);
            if (pair.length != 2) {
                System.err.println("not found: " + arguments[2] + " or " + arguments[opponent]);
                System.exit(1);
            }
            ClassicBattles listener = new ClassicBattles();
            engine.addBattleListener(listener);
            int rounds = Integer.parseInt(arguments[1]);
            engine.runBattle(new BattleSpecification(rounds, new BattlefieldSpecification(800, 600), pair), true);
            engine.removeBattleListener(listener);
        }
        System.exit(0);
    }
}
