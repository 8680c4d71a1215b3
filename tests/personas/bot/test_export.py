import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from personas import persona_file
from personas.bot import export
from personas.bot.pilot import Pilot
from personas.fighter import Fighter
from personas.genome import Genome
from personas.roles import CELLS, Role
from personas.setup import Setup
from personas.skills import Skill
from soak.battle import brain_seed, fight
from soak.opponents.folder import BotFolder
from soak.opponents.hosting import fight_hosted
from tests.personas.bot.transcript import replaying, short_game


@pytest.mark.parametrize(("skill", "setup"), [(Skill.STRONG, Setup()), (Skill.WEAK, Setup(1000, 500, 0.3, 100))])
def test_an_exported_persona_fights_the_very_battle_that_it_does_in_the_arena(monkeypatch, skill, setup):
    host, guest = Fighter(Genome({"distance": 250})), Fighter(Genome({"power": 2.5}), skill, "Guest")
    folder = export.export(Pilot(guest), Path("bots"))
    monkeypatch.setenv("PERSONAS_SEED", str(brain_seed(11, 1)))
    over_the_wire = fight_hosted(host, BotFolder.open(folder), rounds=2, seed=11, setup=setup)
    in_the_arena = fight(host, guest, rounds=2, seed=11, setup=setup)
    assert over_the_wire.digest == in_the_arena.digest
    assert (over_the_wire.turns, over_the_wire.share) == (in_the_arena.turns, in_the_arena.share)


def boot(folder, url, **environment):
    """As the official booter does it, and with nothing of ours in the environment."""
    plain = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"} | {"SERVER_URL": url}
    script = next(folder.glob("*.sh"))
    return subprocess.run(["bash", "-c", str(script)], env=plain | environment, capture_output=True, text=True)


def test_a_name_full_of_quotes_and_slashes_harms_no_script_or_path():
    name = "../\"'$(touch x)`touch y`%&\\\n/CON"
    pilot = Pilot(Fighter(Genome(), Skill.MEDIAN, name), Role.DAMAGE)
    folder = export.export(pilot, Path("bots"))
    assert folder.parent == Path("bots").resolve()
    assert export.read(folder)[0] == pilot
    moved = Path(shutil.move(folder, "Renamed")).resolve()
    with replaying(short_game()) as server:
        assert boot(moved, server.url).returncode == 0
    assert server.handshake["name"] == name.replace("\n", "")[:30]
    assert server.answers[0][1]["bodyColor"].upper() == "#D2492F"
    assert {path.suffix for path in Path().rglob("*") if path.is_file()} == {".json", ".sh", ".cmd"}
    assert "touch" not in next(moved.glob("*.cmd")).read_text()


@given(st.text())
def test_any_name_gives_a_plain_folder_and_a_name_that_the_server_takes(name):
    assert re.fullmatch(r"\w[\w-]{0,29}", export.folder_name(name), re.ASCII)
    assert 1 <= len(export.bot_name(name)) <= 30


def test_export_writes_what_the_booter_reads_and_needs_no_archive(cli):
    folder = Path(cli("export", "default", "my bots", "--set", "power=2.5", "--json").json["path"])
    assert sorted(file.name for file in folder.iterdir()) == [
        "default.cmd",
        "default.json",
        "default.sh",
        "genome.json",
    ]
    entry = json.loads((folder / "default.json").read_text())
    assert entry["authors"] and len(entry["version"]) <= 20 and len(entry["description"]) <= 250
    assert persona_file.load(folder / "genome.json").genome == Genome({"power": 2.5})
    assert not Path("personas.db").exists()


def test_the_roster_is_twelve_folders(cli, monkeypatch):
    roster = {cell: Genome({"distance": 200 + 10 * index}) for index, cell in enumerate(CELLS)}
    monkeypatch.setattr("soak.who.starters", lambda: roster)
    bots = cli("export", "--roster", "bots", "--json").json["bots"]
    exported = [export.read(Path(bot["path"]))[0] for bot in bots]
    assert [(pilot.role, pilot.fighter.skill) for pilot in exported] == list(CELLS)
    assert [pilot.fighter.genome for pilot in exported] == list(roster.values())


def test_export_replaces_an_export_and_nothing_else(cli):
    assert cli("export", "default", "bots").status == cli("export", "default", "bots").status == 0
    theirs = Path("theirs", "default", "default.json")
    theirs.parent.mkdir(parents=True)
    theirs.write_text('{"name": "Mine"}')
    assert "is not an exported persona" in cli("export", "default", "theirs").error
    assert theirs.read_text() == '{"name": "Mine"}'
    assert "give WHO and FOLDER" in cli("export", "default").error


def test_a_broken_export_says_what_is_wrong():
    folder = export.export(Pilot(Fighter(Genome())), Path("bots"))
    with replaying([]) as server:
        assert "PERSONAS_SEED must be a whole number" in boot(folder, server.url, PERSONAS_SEED="x").stderr
        (folder / "genome.json").write_text('{"schema": 1, "genes": {"powr": 1}}')
        ran = boot(folder, server.url)
    assert ran.returncode == 1
    assert "did you mean 'power'" in ran.stderr
    assert "Traceback" not in ran.stderr
