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
from personas.game.battle import brain_seed, fight
from personas.game.setup import MELEE, TWIN_DUEL, Setup
from personas.genome import Genome
from personas.persona import Persona
from personas.roles import CELLS, Role
from personas.skills import Skill
from soak.opponents.folder import BotFolder
from soak.opponents.hosting import fight_hosted
from soak.opponents.stock import OPPONENTS
from soak.roster import game_starter
from tests.personas.bot.transcript import replaying, short_game


@pytest.mark.parametrize(("skill", "setup"), [(Skill.STRONG, Setup()), (0.3, Setup(1000, 500, 0.3, 100))])
def test_an_exported_persona_fights_the_very_battle_that_it_does_in_the_arena(monkeypatch, skill, setup):
    host, guest = Persona(Genome({"distance": 250})), Persona(Genome({"power": 2.5}), skill, "Guest")
    folder = export.export(guest, Path("bots"))
    monkeypatch.setenv("PERSONAS_SEED", str(brain_seed(11, 1)))
    over_the_wire = fight_hosted(host, BotFolder.open(folder), rounds=2, seed=11, setup=setup)
    in_the_arena = fight(host, guest, rounds=2, seed=11, setup=setup)
    assert over_the_wire.digest == in_the_arena.digest
    assert (over_the_wire.turns, over_the_wire.share) == (in_the_arena.turns, in_the_arena.share)


def test_an_exported_team_fights_the_very_melee_that_it_does_in_the_arena(monkeypatch):
    """Its members see each other's scans only through the protocol's team messages."""
    member, enemy = Persona(Genome({"melee": "on"}), name="Twin"), Persona(Genome({"gun": "linear", "mover": "orbit"}))
    folder = BotFolder.open(export.export(member, Path("bots")))
    twins = tuple(folder.adjusted([f"PERSONAS_SEED={brain_seed(11, bot)}"], None) for bot in range(2))
    over_the_wire = fight_hosted(twins, enemy, enemy, rounds=2, seed=11, setup=Setup(600, 600))
    assert (
        over_the_wire.digest == fight((member, member), enemy, enemy, rounds=2, seed=11, setup=Setup(600, 600)).digest
    )


def test_an_exported_duellist_gets_melee_genes_and_its_team_fights_with_those_of_a_team(cli):
    def exported(*options):
        bot = cli("export", "orbiter", "bots", "--json", *options).json["bots"][0]
        persona, entry = export.read(Path(bot["path"]))
        assert persona.genome == OPPONENTS["orbiter"].genome
        return bot, export.as_flown(persona, entry).genome

    own = OPPONENTS["orbiter"].genome
    assert exported()[1] == own.with_melee_genes_of(game_starter(MELEE)) != own
    Path("hunter.json").write_text('{"genes": {"melee": "on", "melee_hunt": 3, "power": 3}}')
    hunter = exported("--melee", "hunter.json")[1]
    assert (hunter["melee_hunt"], hunter["power"]) == (3, own["power"])
    assert "no melee genes" in cli("export", "orbiter", "bots", "--melee", "spinner").error
    assert "none.db" in cli("export", "orbiter", "bots", "--melee", "none.db").error

    bot, twin = exported("--team", "booter")
    assert twin == own.with_melee_genes_of(game_starter(TWIN_DUEL))
    assert json.loads(Path(bot["team"], "orbiter-Team.json").read_text())["teamMembers"] == ["orbiter", "orbiter"]
    team = BotFolder.open(bot["team"], teams=True).members
    seeded = tuple(each.adjusted([f"PERSONAS_SEED={brain_seed(3, at)}"]) for at, each in enumerate(team))
    rivals, conditions = (OPPONENTS["rammer"],) * 2, {"rounds": 1, "seed": 3, "setup": TWIN_DUEL.setup}
    assert fight_hosted(seeded, rivals, **conditions).digest == fight((Persona(twin),) * 2, rivals, **conditions).digest

    assert exported("--team", "booter")[0] == bot
    Path(bot["team"], "notes.txt").write_text("mine")
    assert "not an unedited team" in cli("export", "orbiter", "bots", "--team", "booter").error
    assert cli("export", "orbiter", "off", "--set", "melee=off").status == 0
    assert export.as_flown(*export.read(Path("off/orbiter"))).genome["melee"] == "off"


def boot(folder, url, **environment):
    """As the official booter does it, and with nothing of ours in the environment."""
    plain = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"} | {"SERVER_URL": url}
    script = next(folder.glob("*.sh"))
    return subprocess.run(["bash", "-c", str(script)], env=plain | environment, capture_output=True, text=True)


def test_a_name_full_of_quotes_and_slashes_harms_no_script_or_path():
    name = "../\"'$(touch x)`touch y`%&\\\n/CON"
    persona = Persona(Genome(), Skill.MEDIAN, name, Role.DAMAGE)
    folder = export.export(persona, Path("bots"))
    assert folder.parent == Path("bots").resolve()
    assert export.read(folder)[0] == persona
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
    folder = Path(cli("export", "default", "bots", "--set", "power=2.5", "--json").json["path"])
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
    assert [(persona.role, persona.skill) for persona in exported] == list(CELLS)
    assert [persona.genome for persona in exported] == list(roster.values())


def test_export_replaces_an_export_and_nothing_else(cli):
    assert cli("export", "default", "bots").status == cli("export", "default", "bots").status == 0
    theirs = Path("theirs", "default", "default.json")
    theirs.parent.mkdir(parents=True)
    theirs.write_text('{"name": "Mine"}')
    assert "is not an exported persona" in cli("export", "default", "theirs").error
    assert theirs.read_text() == '{"name": "Mine"}'
    assert "give WHO and FOLDER" in cli("export", "default").error


def test_a_broken_export_says_what_is_wrong():
    folder = export.export(Persona(Genome()), Path("bots"))
    with replaying([]) as server:
        assert "PERSONAS_SEED must be a whole number" in boot(folder, server.url, PERSONAS_SEED="x").stderr
        (folder / "genome.json").write_text('{"schema": 1, "genes": {"powr": 1}}')
        ran = boot(folder, server.url)
    assert ran.returncode == 1
    assert "did you mean 'power'" in ran.stderr
    assert "Traceback" not in ran.stderr


def test_other_personas_of_one_name_and_hand_edits_are_kept(cli):
    def exported(file, **document):
        Path(file).parent.mkdir(exist_ok=True)
        Path(file).write_text(json.dumps({"genes": {}} | document))
        return Path(cli("export", file, "bots", "--json").json["path"])

    files = {"戦車.json": {}, "танк.json": {}, "a/genome.json": {}, "b/genome.json": {"skill": 0.7}}
    folders = [exported(file, **document) for file, document in files.items()]
    assert [exported(file, **document) for file, document in files.items()] == folders
    found = [export.read(folder)[0] for folder in folders]
    assert [(each.name, each.skill) for each in found] == [
        ("戦車", "strong"),
        ("танк", "strong"),
        ("genome", "strong"),
        ("genome", 0.7),
    ]


@pytest.mark.parametrize("file", ["default.sh", "default.json", "genome.json"])
def test_an_edited_export_is_never_replaced(cli, file):
    edited = Path(cli("export", "default", "bots", "--json").json["path"], file)
    edited.write_text(mine := edited.read_text().replace("default", "mine").replace("python3", "python3.13"))
    beside = Path(cli("export", "default", "bots", "--json").json["path"])
    assert beside != edited.parent and edited.read_text() == mine
    (beside / "genome.json").write_text('{"genes": {}}')
    assert "has been edited" in cli("export", "default", "bots").error


def test_a_given_name_is_written_and_the_version_that_it_replaces_keeps_its_persona(cli):
    def egret(version, power):
        options = ["--java", "--name", "Egret", "--bot-version", version, "--set", f"power={power}"]
        return cli("export", "default", "bots", *options)

    ran = [egret("2.0.0", 1), egret("2.1.0", 2), egret("2.1.0", 2), egret("2.1.0", 3)]
    assert ["is kept as" in each.err for each in ran] == [False, True, False, True]
    (folder,) = Path("bots").iterdir()
    persona, entry = export.read(folder)
    assert (folder.name, entry["name"], entry["version"], persona.genome["power"]) == ("Egret", "Egret", "2.1.0", 3)
    assert [persona_file.load(file).genome["power"] for file in sorted(folder.glob("earlier/*/genome.json"))] == [1, 2]
    (folder / "Egret.sh").write_text("mine")
    assert "has been edited" in egret("2.2.0", 1).error
    assert [path.name for path in Path("bots").iterdir()] == ["Egret"]


def test_an_export_never_replaces_one_of_another_kind(cli):
    java = Path(cli("export", "default", "bots", "--java", "--license", "MIT", "--json").json["path"])
    before = {path: path.read_bytes() for path in java.rglob("*.*")}
    assert Path(cli("export", "default", "bots", "--json").json["path"]) != java
    assert "another kind" in cli("export", "default", "bots", "--name", "default").error
    assert {path: path.read_bytes() for path in java.rglob("*.*")} == before


def test_a_path_that_the_booter_cannot_start_is_called_so(cli):
    assert "booter cannot start a bot with a space in its path" in cli("export", "default", "my bots").err
    assert "booter" not in cli("export", "default", "bots").err


def test_the_skill_is_exported_and_a_released_export_keeps_its_own(cli):
    folder = Path(cli("export", "default", "bots", "--skill", "0.25", "--json").json["path"])
    assert export.read(folder)[0].skill == persona_file.load(folder / "genome.json").skill == 0.25
    (folder / "genome.json").write_text(json.dumps(Genome().to_json()))
    (folder / "default.json").write_text('{"persona": {"name": "Old", "skill": "weak", "role": "tank"}}')
    assert export.read(folder)[0] == Persona(Genome(), Skill.WEAK, "Old", Role.TANK)
