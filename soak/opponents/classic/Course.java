package personas.brain;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.*;
import robocode.control.snapshot.*;

/** Every robot's state on every turn, and every bullet's flight, as the rows of doubles that course.py reads. */
final class Course {
    private static final int END_TURN = 7, FATE = 8, VICTIM = 9;

    private final Rows states = new Rows(), bullets = new Rows();
    private final Map<Integer, double[]> flying = new LinkedHashMap<>();
    private IRobotSnapshot[] before;
    private final int[] sides;
    boolean decided; // the latest turn left one side or none

    Course(int[] sides) {
        this.sides = sides;
    }

    void add(ITurnSnapshot turn) {
        for (IBulletSnapshot bullet : turn.getBullets()) {
            if (!bullet.isExplosion()) {
                follow(bullet, turn);
            }
        }
        before = turn.getRobots();
        int alive = 0; // a bit for each side
        for (IRobotSnapshot robot : before) {
            states.add(
                turn.getRound() + 1, turn.getTurn() + 1, robot.getX(), robot.getY(), robot.getBodyHeading(),
                robot.getGunHeading(), robot.getRadarHeading(), robot.getVelocity(), robot.getEnergy(),
                robot.getGunHeat(), robot.getState().getValue());
            alive |= robot.getState().isAlive() ? 1 << sides[robot.getRobotIndex()] : 0;
        }
        decided = Integer.bitCount(alive) <= 1;
    }

    private void follow(IBulletSnapshot bullet, ITurnSnapshot turn) {
        int owner = bullet.getOwnerIndex(), key = bullet.getBulletId() << 8 | owner;
        double[] row = flying.get(key);
        if (row == null) {
            IRobotSnapshot shooter = before[owner];
            row = new double[] {
                turn.getRound() + 1, turn.getTurn(), owner, shooter.getX(), shooter.getY(), bullet.getHeading(),
                bullet.getPower(), 0, BulletState.MOVING.getValue(), -1
            };
            flying.put(key, row);
        }
        if (BulletState.toState((int) row[FATE]).isActive()) {
            row[END_TURN] = turn.getTurn() + 1;
            row[FATE] = bullet.getState().getValue();
            row[VICTIM] = bullet.getVictimIndex();
        }
    }

    void endRound() {
        flying.values().forEach(bullets::add);
        flying.clear();
    }

    void write(Path folder) throws IOException {
        states.write(folder.resolve("states"));
        bullets.write(folder.resolve("bullets"));
    }

    private static final class Rows {
        private ByteBuffer bytes = ByteBuffer.allocate(1 << 16).order(ByteOrder.LITTLE_ENDIAN);

        void add(double... row) {
            if (bytes.remaining() < Double.BYTES * row.length) {
                ByteBuffer larger = ByteBuffer.allocate(2 * bytes.capacity()).order(ByteOrder.LITTLE_ENDIAN);
                bytes = larger.put(bytes.array(), 0, bytes.position());
            }
            for (double value : row) {
                bytes.putDouble(value);
            }
        }

        void write(Path file) throws IOException {
            try (java.io.OutputStream out = Files.newOutputStream(file)) {
                out.write(bytes.array(), 0, bytes.position());
            }
        }
    }
}
