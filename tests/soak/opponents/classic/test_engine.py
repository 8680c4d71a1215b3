import gzip
import json
import subprocess
from collections import Counter
from pathlib import Path

import psutil
import pytest

from personas.bot.java import classic
from personas.errors import PersonasError
from personas.game.measures import CROWD_MEASURES, MEASURES
from personas.game.recording import Recording
from personas.game.setup import TWIN_DUEL, Setup
from personas.genome import Genome
from personas.persona import Persona
from soak.opponents.classic import jvm
from soak.opponents.classic.engine import fight_classic, stop_engine
from soak.opponents.classic.robot import ClassicRobot
from soak.opponents.hosted_bot import BotFault
from tests.personas.bot.java.jdk import needs_robocode
from tests.personas.genomes import FIXED_POWER, persona
from tests.processes import assert_all_end, descendants, python
from tests.soak.opponents.classic.robots import ORBIT, gunner, robot

pytestmark = needs_robocode
DEFAULT = Persona(Genome())


@pytest.fixture(scope="module", autouse=True)
def _no_jvm_left():
    yield
    stop_engine()


@pytest.fixture
def orbiter():
    return robot("Orbiter", gunner(move=ORBIT))


def jvms(pid=None):
    return [process for process in descendants(pid) if "personas.brain.Host" in process.cmdline()]


def test_a_result_has_the_figures_of_any_battle_and_a_recording_agrees(orbiter):
    result = fight_classic([DEFAULT, orbiter], rounds=3, seed=1, record=Path("fight.battle.gz"))
    ours, theirs = result.sides
    assert result.share > 0.9 and result.survival == 1 and ours.rounds_won == 3
    assert (ours.points.survival, ours.points.last_survivor_bonus) == (150, 30)
    assert theirs.mean_power == pytest.approx(2, abs=0.1) and theirs.damage == pytest.approx(10 * theirs.hits, abs=1)
    assert ours.mean_distance == pytest.approx(theirs.measures["distance"], rel=0.01)
    assert set(ours.measures) == set(MEASURES) and theirs.reversal_entropy > 0 and result.cpu_seconds > 0
    rounds = list(Recording(Path("fight.battle.gz"), "tests.Orbiter").rounds())
    assert sum(len(played.ticks) for played in rounds) == result.turns
    assert sum(played.shots["hit"].sum() for played in rounds) == ours.hits
    assert sum(len(played.target_shots) for played in rounds) == theirs.shots


def test_a_new_genome_takes_no_new_jvm(orbiter):
    fight_classic([DEFAULT, orbiter], rounds=1)
    (before,) = jvms()
    for power in 0.3, 0.7:
        result = fight_classic([orbiter, persona(**FIXED_POWER | {"power": power})], rounds=1)
        assert result.sides[1].mean_power == pytest.approx(power, rel=0.15)
    assert jvms() == [before]


def test_a_battle_that_would_take_too_long_is_cut_short_and_the_jvm_goes_on(orbiter):
    fight_classic([DEFAULT, orbiter], rounds=1)
    (before,) = jvms()
    cut, whole = (fight_classic([DEFAULT, orbiter], rounds=4, most_seconds=most) for most in (1e-6, 600))
    assert (cut.rounds, whole.rounds) == (1, 4) and jvms() == [before]
    assert [sum(side.rounds_won for side in each.sides) for each in (cut, whole)] == [1, 4]


def test_a_persona_fights_as_its_exported_jar_does(orbiter):
    exported = ClassicRobot.open(classic.jar_in(classic.export_classic(DEFAULT, Path())))
    hosted, plain, other = (
        fight_classic([side, orbiter], rounds=2, seed=seed)
        for side, seed in ((DEFAULT, 5), (exported, 5), (DEFAULT, 6))
    )
    assert hosted.digest == plain.digest != other.digest


def test_it_takes_a_setup_and_more_than_two(orbiter):
    result = fight_classic([orbiter, orbiter, DEFAULT], rounds=1, setup=Setup(width=2000, height=400))
    assert len(result.sides) == 3 and result.share == result.sides[0].score / sum(side.score for side in result.sides)
    assert all(side.measures["wall_distance"] < 200 for side in result.sides)


@pytest.mark.parametrize(
    ("members", "cause"),
    [
        ("public void run() { ahead(50); while (true); }", "hung"),
        ("public Faulty() { while (true); }", "hung"),
        ('public void run() { while (true) System.out.println("and on"); }', "hung"),
        ('public void run() { throw new IllegalStateException("no plan"); }', "crashed.*no plan"),
        ('public void run() { System.setProperty("a", "b"); ahead(50); }', "security violation"),
        ("private Faulty() {}", "could not be started"),
    ],
    ids=["loop", "constructor", "printing", "exception", "sandbox", "private"],
)
def test_a_robot_that_fails_is_named_and_costs_one_battle(members, cause):
    with pytest.raises(BotFault, match=rf"tests\.Faulty.* {cause}"):
        fight_classic([DEFAULT, robot("Faulty", members)], rounds=2, patience=5 if cause == "hung" else 60)


def test_a_robot_that_fails_in_one_round_loses_that_round():
    members = 'public void run() { if (getRoundNum() == 1) throw new Error("once"); while (true) ahead(100); }'
    result = fight_classic([DEFAULT, robot("Unlucky", members)], rounds=2)
    assert result.rounds == 2 and "once" in result.conduct[1].errors


def test_nothing_that_a_robot_keeps_reaches_its_next_battle():
    members = """
        static boolean hasRun;
        public void run() {
            java.io.File note = getDataFile("note");
            while (hasRun || note.length() > 0) fire(1);
            hasRun = true;
            try (RobocodeFileWriter out = new RobocodeFileWriter(note)) { out.write("seen"); }
            catch (java.io.IOException error) { throw new Error(error); }
            while (true) ahead(10);
        }"""
    keeper = robot("Keeper", members)
    assert [fight_classic([keeper, DEFAULT], rounds=rounds).sides[0].shots > 0 for rounds in (2, 1)] == [True, False]
    assert list(Path().iterdir()) == [Path(keeper.path.name)]


def test_each_version_of_a_robot_is_its_own():
    light, heavy = (robot("Twin", gunner(power=power), folder=str(power)) for power in (1, 3))
    powers = [fight_classic([twin, DEFAULT], rounds=1).sides[0].mean_power for twin in (light, heavy)]
    assert powers == pytest.approx([1, 3], rel=0.2)
    with pytest.raises(PersonasError, match="cannot tell apart"):
        fight_classic([light, heavy])
    light.path.write_bytes(heavy.path.read_bytes())
    with pytest.raises(PersonasError, match="has changed"):
        fight_classic([light, DEFAULT])


def test_the_jvm_and_its_files_go_with_a_parent_that_is_killed(orbiter):
    program = f"""
from pathlib import Path
from soak.opponents.classic.engine import ClassicRobot, fight_classic
pair = [ClassicRobot.open(Path({str(orbiter.path)!r}))] * 2
fight_classic(pair, rounds=1)
print(flush=True)
fight_classic(pair, rounds=10_000)
"""
    with python("-c", program, stdout=subprocess.PIPE) as parent:
        parent.stdout.readline()
        (child,) = jvms(parent.pid)
        home = Path(psutil.Process(child.pid).cwd())
        parent.kill()
        assert_all_end([child])
    assert not home.exists()


def test_it_says_how_to_get_what_is_missing(monkeypatch):
    monkeypatch.setattr(jvm, "robocode_jar", lambda: None)
    with pytest.raises(PersonasError, match="apt install robocode"):
        jvm.require_engine()
    monkeypatch.setenv("PATH", "")
    with pytest.raises(PersonasError, match="needs a JDK"):
        jvm.require_engine()


def test_a_jar_that_is_entered_twice_in_a_melee_has_two_seats(orbiter):
    fighter = persona(melee="on", gun="circular", mover="orbit")
    result = fight_classic([orbiter, orbiter, fighter, orbiter], rounds=3, seed=1)
    assert all(side.shots for side in result.sides) and len({side.mean_distance for side in result.sides}) == 4
    assert result.sides[2].score == max(side.score for side in result.sides)
    assert result.sides[0].measures.keys() == (MEASURES | CROWD_MEASURES).keys()


def test_an_exported_team_jar_fights_as_one_side_and_spares_itself(cli, orbiter):
    jar = cli("export", "orbiter", "robots", "--classic", "--team", "classic", "--json").json["bots"][0]["jar"]
    assert [member.name for member in ClassicRobot.open(Path(jar)).members] == ["personas.Orbiter"] * 2
    command = "battle", orbiter.path, jar, "--team-size", 2, "--rounds", 4, "--record", "twin.battle.gz", "--json"
    theirs, ours = cli(*command).json["sides"]
    assert ours["score"] > theirs["score"] and ours["rounds_won"] + theirs["rounds_won"] == 4
    lines = [json.loads(line) for line in gzip.decompress(Path("twin.battle.gz").read_bytes()).splitlines()]
    assert [(row["id"], row["isTeam"]) for row in lines[-1]["results"]] == [(2, True), (1, True)]
    hits = [event for line in lines for event in line.get("events", []) if event["type"] == "BulletHitBotEvent"]
    own = Counter(event["victimId"] > 2 for event in hits if event["bullet"]["ownerId"] > 2)
    assert 20 * own[True] < own[False]
    assert "give --game twin-duel" in cli("ladder", "default", "--against", jar).error


def test_personas_in_a_classic_team_tell_each_other_what_they_see(orbiter):
    def listener_beside(member):
        listener = """public void run() { while (true) execute(); }
            public void onMessageReceived(MessageEvent e) {
                if (((double[]) e.getMessage()).length > 12) setAhead(9);
            }"""
        listener = robot("Listener", listener, base="TeamRobot")
        return fight_classic([(member, listener), (orbiter, orbiter)], rounds=1, setup=TWIN_DUEL.setup).conduct[1]

    assert not listener_beside(persona(melee="on")).idle and listener_beside(DEFAULT).idle


def test_a_robot_may_use_what_java_loads_on_demand():
    stop_engine()
    dated = gunner(move="out.println(new java.util.Date() + java.time.ZoneId.getAvailableZoneIds().iterator().next());")
    assert fight_classic([DEFAULT, robot("Dated", dated)], rounds=1).sides[1].shots > 0
