import com.sun.management.OperatingSystemMXBean;
import java.io.File;
import java.lang.management.ManagementFactory;
import robocode.control.BattleSpecification;
import robocode.control.BattlefieldSpecification;
import robocode.control.RobocodeEngine;
import robocode.control.RobotSpecification;
import robocode.control.events.BattleAdaptor;
import robocode.control.events.RoundEndedEvent;

/** Fights sample robots without a window. Arguments: home, warm-up rounds, timed rounds, robots, width, height. */
public class ClassicSamples extends BattleAdaptor {
    private volatile long turns;

    @Override
    public void onRoundEnded(RoundEndedEvent round) {
        turns += round.getTurns();
    }

    public static void main(String[] arguments) {
        OperatingSystemMXBean system = (OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
        RobocodeEngine.setLogMessagesEnabled(false);
        RobocodeEngine engine = new RobocodeEngine(new File(arguments[0]));
        RobotSpecification[] robots = engine.getLocalRepository(arguments[3]);
        if (robots.length != arguments[3].split(",").length) {
            System.err.println("Robocode's sample bots were not found");
            System.exit(1);
        }
        BattlefieldSpecification field =
                new BattlefieldSpecification(Integer.parseInt(arguments[4]), Integer.parseInt(arguments[5]));
        engine.runBattle(new BattleSpecification(Integer.parseInt(arguments[1]), field, robots), true);

        ClassicSamples counter = new ClassicSamples();
        engine.addBattleListener(counter);
        long start = system.getProcessCpuTime();
        engine.runBattle(new BattleSpecification(Integer.parseInt(arguments[2]), field, robots), true);
        System.out.println("timed " + counter.turns + " " + (system.getProcessCpuTime() - start));
        System.exit(0);
    }
}
