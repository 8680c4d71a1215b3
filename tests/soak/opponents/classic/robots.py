"""Small classic robots, as jars."""

from functools import cache
from pathlib import Path

from personas.bot.java.classic import jar_of, robocode_jar
from soak.opponents.classic.robot import ClassicRobot

_ROBOT = """package {package};
import robocode.*;
import robocode.util.Utils;
public class {name} extends {base} {{
{members}
}}
"""
_RADAR = "setAdjustRadarForGunTurn(true); while (true) turnRadarRightRadians(Double.POSITIVE_INFINITY);"


def gunner(aim="bearing", move="", power=2, adjusted=True):
    """It locks its radar, and fires at the heading `aim`. `bearing` is the enemy's."""
    return f"""
        public void run() {{ setAdjustGunForRobotTurn({str(adjusted).lower()}); {_RADAR} }}
        public void onScannedRobot(ScannedRobotEvent e) {{
            double bearing = getHeadingRadians() + e.getBearingRadians();
            setTurnRadarRightRadians(2 * Utils.normalRelativeAngle(bearing - getRadarHeadingRadians()));
            {move}
            setTurnGunRightRadians(Utils.normalRelativeAngle({aim} - getGunHeadingRadians()));
            setFire({power});
        }}"""


ORBIT = """
    setTurnRightRadians(Math.cos(e.getBearingRadians()) + (e.getDistance() - 400) * getVelocity() / -8000);
    if (getDistanceRemaining() == 0) setAhead(getTime() / 7 % 2 == 0 ? 150 : -150);"""


@cache
def _jar(name, members, package, version, base):
    path = f"{package}/{name}"
    files = {
        f"{path}.java": _ROBOT.format(package=package, name=name, members=members, base=base),
        f"{path}.properties": f"robot.classname={package}.{name}\nrobot.version={version}\n",
    }
    return jar_of(files, robocode_jar())


def robot(name, members, package="tests", version="1.0", folder=".", base="AdvancedRobot"):
    path = Path(folder, f"{package}.{name}_{version}.jar")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(_jar(name, members, package, version, base))
    return ClassicRobot.open(path)
