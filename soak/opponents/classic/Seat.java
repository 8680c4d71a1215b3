package personas.brain;

/**
 * A persona in the host. Robocode loads a robot's own classes afresh for each battle, so a seat's robot has next to
 * none: it extends this class, which stays loaded, and the brain stays compiled.
 */
public abstract class Seat extends ClassicRobot {
    static Brain[] brains;

    protected Seat(int number) {
        super(brains[number]);
    }
}
