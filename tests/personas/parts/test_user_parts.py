"""A user's parts, through the command line. Copies of built-in parts must fight just as the originals do."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import personas
from tests.conftest import CHECKOUT
from tests.personas.bot.java.jdk import needs_jdk

ECHO = re.findall(r"```python\n(.*?)```", (CHECKOUT / "docs/parts.md").read_text(), re.S)[0]
SAME_BATTLES = """
from personas import Genome, Persona, fight
from soak.opponents.stock import OPPONENTS

def digest(**genes):
    return fight(Genome(genes), OPPONENTS["orbiter"], rounds=2).digest

assert digest(gun="twin", twin_width=1) == digest(gun="knn", knn_width=1) != digest(gun="twin")
assert digest(mover="sway") == digest(mover="oscillate") != digest(mover="sway", sway_run=9)
for runner in "rack", "blend":
    alone = {name: "off" for name, value in Genome().items() if name.startswith(runner) and value == "on"}
    ours, theirs = (digest(gun=runner, **alone | {f"{runner}_{gun}": "on"}) for gun in ("knn", "twin"))
    assert ours == theirs != digest(gun=runner, **alone)
"""
SAME_IN_JAVA = """
from pathlib import Path
from personas import Genome, Persona
from personas.bot.java.brain import brain_source
from personas.game.battle import Battle, brain_seed
from personas.senses import INTENT
from tests.personas.bot.java.jdk import Replays, first_difference, recorded

persona = Persona(Genome({"blend_echo": "on", "mover": "sway"}))
senses, intents = recorded(Battle(persona, Persona(Genome({"mover": "orbit"})), seed=1), 1000)
replays, start = Replays(Path.cwd()), f"Brain it = new Brain(); it.dice.state = {brain_seed(1, 0)}L;"
source = brain_source(persona)
assert "ECHO_GAIN" in source and "twin" not in source.lower()
step = "Brain.think(it);"
replays.add(source, start=start, step=step, field="senses", given=senses, answer="intent", answer_type=INTENT)
assert not first_difference(next(iter(replays.run())), intents)
"""
SWAY = """from personas.brain.movers.steering import ORBITING, circle_enemy
from personas.genes import Mover, whole
from personas.jit import kernel
from sway_shared import TOP_SPEED

@kernel
def _drive(brain, intent):
    circle_enemy(brain, 1.0 if (brain.turn // brain.genes.sway_run) & 1 else -1.0, TOP_SPEED)

SWAY = Mover(name="sway", help="", genes=(whole("sway_run", 24, 6, 80, "", ""),), uses=(ORBITING,), drive=_drive)
"""


@pytest.fixture(scope="module")
def parts(tmp_path_factory):
    folder = tmp_path_factory.mktemp("my parts")
    knn = (CHECKOUT / "personas/brain/guns/knn.py").read_text()
    (folder / "wave.py").write_text(knn.replace("knn", "twin"))  # the name of a module of Python's own
    (folder / "echo.py").write_text(ECHO)
    (folder / "sway.py").write_text(SWAY)
    (folder / "sway_shared.py").write_text("TOP_SPEED = 8.0\n")
    return folder


def python(*arguments, parts=""):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, env=os.environ | {"PERSONAS_PARTS": str(parts)}, capture_output=True, text=True)


def report(*arguments):
    ran = python("-m", "console", *arguments, "--json")
    assert ran.returncode == 0, ran.stderr
    return json.loads(ran.stdout)


def test_copies_fight_as_the_originals_and_only_they_are_compiled(parts):
    personas.fight(personas.Genome(), personas.Genome(), rounds=1)
    ran = python("-c", SAME_BATTLES, parts=parts)
    assert ran.returncode == 0 and "Compiling the battle kernels" not in ran.stderr, ran.stderr
    assert not list(parts.glob("__pycache__"))


@needs_jdk
def test_java_gives_the_same_bits(parts):
    ran = python("-c", SAME_IN_JAVA, parts=parts)
    assert ran.returncode == 0, ran.stderr


def test_an_archive_keeps_the_name_and_hash_and_opens_without_the_part(cli):
    Path("echo.py").write_text(ECHO)
    Path("mine.json").write_text('{"genes": {"gun": "echo"}}')
    report("add", "mine.json", "default", "--parts", "echo.py")
    shown = cli("show", 1, "--json").json
    (version,) = shown["genome"]["parts"].values()
    assert shown["genome"]["genes"]["echo_gain"] == 1 and "echo" in shown["lacks"]
    assert "--parts" in cli("show", 1).out and b"lead_for" not in Path("personas.db").read_bytes()
    assert f"needs the part 'echo' (hash {version})" in cli("battle", 1, "default").error
    assert cli("battle", 2, "default", "--rounds", 1).status == 0

    Path("saved.json").write_text(json.dumps(shown))
    Path("echo.py").write_bytes(b"\xef\xbb\xbf# A remark.\r\n" + ECHO.replace("\n", "\r\n").encode())
    assert report("show", 1, "--parts", "echo.py")["lacks"] is None
    Path("echo.py").write_text(ECHO.replace("= wave.factor", "= -wave.factor"))
    assert "has been edited" in python("-m", "console", "battle", 1, 2, parts="echo.py").stderr
    assert [each["id"] for each in report("--parts", "echo.py", "add", "saved.json")["personas"]] == [3]


def test_a_launcher_carries_the_parts_that_it_runs(parts):
    report("export", "default", "bots", "--set", "mover=sway", "--name", "Mine", "--parts", parts)
    assert sorted(path.name for path in Path("bots/Mine/parts").rglob("*.py")) == ["sway.py", "sway_shared.py"]
    assert report("battle", "bots/Mine", "spinner", "--rounds", 1)["sides"][0]["mean_power"] > 0


def test_the_checks_pass_the_manuals_gun_and_catch_a_faulty_mover():
    Path("echo.py").write_text(ECHO)
    Path("fast.py").write_text(
        SWAY.replace("from sway_shared import TOP_SPEED", "").replace(
            SWAY.splitlines()[7], "    intent.target_speed = sum((4.0, 5.0))"
        )
    )
    ran = python("-m", "console", "check-parts", "echo.py", "fast.py", "--json")
    faults = {(each["part"], each["fault"]) for each in json.loads(ran.stdout)["checks"] if each["fault"]}
    assert ran.returncode == 1 and [part for part, _ in faults] == ["sway"] * 3
    for fault in "target_speed of 9", "no battle changed with sway_run", "fast.py, line 8) has no Java":
        assert any(fault in said for _, said in faults)


def test_parts_cannot_be_added_to_a_brain_that_is_built(cli):
    Path("echo.py").write_text(ECHO)
    personas.Genome()
    with pytest.raises(personas.PersonasError, match="already built"):
        personas.use_parts("echo.py")
    assert "no file or folder of parts 'lost.py'" in cli("grid", "--parts", "lost.py").error
