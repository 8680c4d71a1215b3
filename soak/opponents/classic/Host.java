package personas.brain;

import java.io.*;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.stream.Stream;
import net.sf.robocode.security.HiddenAccess;
import robocode.BattleResults;
import robocode.control.*;

/**
 * Fights a battle for each line of standard input, and answers each with a line. The rest goes through files in the
 * folder `battle`. Once standard input closes, which it does however the parent ends, this removes its home and ends.
 */
final class Host {
    private static final String ANSWER = "personas: "; // marks our lines among the JVM's own
    private static final PrintStream OUT = System.out; // before Robocode takes it over
    private static final Path HOME = Paths.get("").toAbsolutePath();
    private static final Path BATTLE = HOME.resolve("battle"), ROBOTS = HOME.resolve("robots");

    public static void main(String[] arguments) {
        try {
            BlockingQueue<String> requests = listen(System.in);
            RobocodeEngine engine = new RobocodeEngine(HOME.toFile());
            if (System.getSecurityManager() == null) {
                throw new IllegalStateException("Robocode did not set up its security manager");
            }
            while (true) {
                OUT.println(ANSWER + fight(engine, new Scanner(requests.take()).useLocale(Locale.ROOT)));
                OUT.flush();
            }
        } catch (Throwable error) {
            fail(error);
        }
    }

    static boolean fail(Throwable error) {
        error.printStackTrace(OUT);
        OUT.println(error);
        OUT.flush();
        Runtime.getRuntime().halt(1);
        return false;
    }

    private static BlockingQueue<String> listen(InputStream in) {
        BlockingQueue<String> requests = new LinkedBlockingQueue<>();
        new Thread(() -> {
            try {
                new BufferedReader(new InputStreamReader(in, StandardCharsets.UTF_8)).lines().forEach(requests::add);
                for (int tries = 0; tries < 10 && Files.exists(HOME); tries++) { // a battle may still be writing
                    remove(HOME);
                }
            } finally {
                Runtime.getRuntime().halt(0);
            }
        }).start();
        return requests;
    }

    /**
     * A request: rounds, width, height, gun cooling, inactivity, seed, patience, CPU seconds, and each
     * robot's class, file and side.
     */
    private static String fight(RobocodeEngine engine, Scanner request) throws Exception {
        int rounds = request.nextInt();
        BattlefieldSpecification field = new BattlefieldSpecification(request.nextInt(), request.nextInt());
        double gunCooling = request.nextDouble();
        long inactivity = request.nextLong(), seed = request.nextLong();
        double patience = request.nextDouble(), mostSeconds = request.nextDouble();
        List<String[]> entrants = new ArrayList<>();
        while (request.hasNext()) {
            entrants.add(new String[] {request.next(), request.next(), request.next()});
        }
        int[] sides = entrants.stream().mapToInt(each -> Integer.parseInt(each[2])).toArray();
        Referee referee = new Referee(sides, seed, rounds, mostSeconds);
        engine.addBattleListener(referee);
        try {
            RobotSpecification[] robots = enter(engine, entrants);
            int missing = Arrays.asList(robots).indexOf(null);
            if (missing >= 0) {
                return "unloadable " + missing;
            }
            engine.runBattle(new BattleSpecification(rounds, inactivity, gunCooling, field, robots), false);
            int culprit = referee.culprit(patience);
            if (culprit >= 0) {
                return "hung " + culprit;
            }
            engine.waitTillBattleOver();
            referee.course.write(BATTLE);
            return referee.results == null ? "aborted" : "fought " + referee.roundsFought + " " + scores(referee.results);
        } finally {
            engine.removeBattleListener(referee);
            Files.write(BATTLE.resolve("engine.txt"), referee.engineSaid.toString().getBytes(StandardCharsets.UTF_8));
            for (int robot = 0; robot < entrants.size(); robot++) {
                String text = referee.printed[robot].toString();
                Files.write(BATTLE.resolve(robot + ".txt"), text.getBytes(StandardCharsets.UTF_8));
            }
        }
    }

    /** Robocode first forgets the last battle's robots, and what they saved. A robot that it refuses is null. */
    private static RobotSpecification[] enter(RobocodeEngine engine, List<String[]> entrants) throws IOException {
        remove(ROBOTS.resolve(".data"));
        for (File jar : ROBOTS.toFile().listFiles((folder, name) -> name.endsWith(".jar"))) {
            jar.delete();
        }
        engine.getLocalRepository();
        Seat.brains = new Brain[entrants.size()];
        for (int number = 0; number < entrants.size(); number++) {
            Path file = BATTLE.resolve(entrants.get(number)[1]);
            if (file.toString().endsWith(".jar")) {
                Files.copy(file, ROBOTS.resolve(file.getFileName()), StandardCopyOption.REPLACE_EXISTING);
            } else {
                Seat.brains[number] = new Brain();
                Seat.brains[number].read(ByteBuffer.wrap(Files.readAllBytes(file)).order(ByteOrder.nativeOrder()), 0);
            }
        }
        RobotSpecification[] known = engine.getLocalRepository();
        RobotSpecification[] robots = new RobotSpecification[entrants.size()];
        for (int number = 0; number < robots.length; number++) {
            String[] entrant = entrants.get(number);
            robots[number] = find(known, entrant[0], entrant[1]);
            if (robots[number] != null && entrants.stream().filter(each -> each[2].equals(entrant[2])).count() > 1) {
                HiddenAccess.setTeamName(robots[number], "team " + entrant[2] + "[0000]"); // Robocode cuts off six
            }
        }
        return robots;
    }

    /** A copy, since Robocode gives one place to a specification that is entered twice. */
    private static RobotSpecification find(RobotSpecification[] known, String name, String file) {
        for (RobotSpecification robot : known) {
            boolean fromFile = !file.endsWith(".jar") || robot.getJarFile().toString().contains(file);
            if (fromFile && robot.getClassName().equals(name)) {
                return HiddenAccess.createSpecification(
                    HiddenAccess.getFileSpecification(robot), robot.getName(), robot.getAuthorName(),
                    robot.getWebpage(), robot.getVersion(), robot.getRobocodeVersion(), robot.getJarFile().toString(),
                    robot.getClassName(), robot.getDescription());
            }
        }
        return null;
    }

    private static String scores(BattleResults[] results) {
        StringJoiner line = new StringJoiner(" ");
        for (BattleResults each : results) {
            for (int figure : new int[] {
                each.getScore(), each.getFirsts(), each.getSurvival(), each.getLastSurvivorBonus(),
                each.getBulletDamage(), each.getBulletDamageBonus(), each.getRamDamage(), each.getRamDamageBonus()
            }) {
                line.add(Integer.toString(figure));
            }
        }
        return line.toString();
    }

    private static void remove(Path folder) {
        try (Stream<Path> paths = Files.walk(folder)) {
            paths.sorted(Comparator.reverseOrder()).forEach(path -> path.toFile().delete());
        } catch (IOException | UncheckedIOException gone) {
            // There is nothing to remove.
        }
    }
}
