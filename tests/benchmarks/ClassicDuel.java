import com.sun.management.OperatingSystemMXBean;
import java.io.File;
import java.lang.management.ManagementFactory;
import robocode.control.BattleSpecification;
import robocode.control.BattlefieldSpecification;
import robocode.control.RobocodeEngine;
import robocode.control.RobotSpecification;
import robocode.control.events.BattleAdaptor;
import robocode.control.events.RoundEndedEvent;

/** Fights Walls against SpinBot without a window. Arguments: home folder, warm-up rounds, timed rounds. */
public class ClassicDuel extends BattleAdaptor {
    private volatile long turns;

    @Override
    public void onRoundEnded(RoundEndedEvent round) {
        turns += round.getTurns();
    }

    public static void main(String[] arguments) {
        OperatingSystemMXBean system = (OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
        RobocodeEngine.setLogMessagesEnabled(false);
        RobocodeEngine engine = new RobocodeEngine(new File(arguments[0]));
        RobotSpecification[] pair = engine.getLocalRepository("sample.Walls,sample.SpinBot");
        if (pair.length != 2) {
            System.err.println("Robocode's sample bots were not found");
            System.exit(1);
        }
        BattlefieldSpecification field = new BattlefieldSpecification(800, 600);
        engine.runBattle(new BattleSpecification(Integer.parseInt(arguments[1]), field, pair), true);

        ClassicDuel counter = new ClassicDuel();
        engine.addBattleListener(counter);
        long start = system.getProcessCpuTime();
        engine.runBattle(new BattleSpecification(Integer.parseInt(arguments[2]), field, pair), true);
        System.out.println("timed " + counter.turns + " " + (system.getProcessCpuTime() - start));
        System.exit(0);
    }
}
