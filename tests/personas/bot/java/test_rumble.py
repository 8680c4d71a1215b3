import json
import os
import subprocess
from pathlib import Path

import pytest

from personas.bot import export
from personas.bot.java import rumble
from personas.bot.java.adapters import adapter
from personas.genome import GENES, Genome
from personas.persona import Persona
from personas.roles import CELLS
from soak.lab import styles
from soak.opponents.folder import BotFolder
from tests.personas.bot.java.jdk import needs_jdk


def entry_of(folder):
    return json.loads((folder / f"{folder.name}.json").read_text(encoding="ascii"))


def test_the_folder_meets_the_rumbles_rules(cli):
    switches = [f"--set={name}=on" for name, gene in GENES.items() if gene.is_switch]
    credit = ["--author", 'Zoë "socket" \\', "--author", "B", "--license", " mit ", "--bot-version", "1.0.0"]
    ran = cli("export", "default", "bots", "--java", "--name", 'My "Bot" $(x)', *credit, *switches, "--json")
    folder = Path(ran.json["path"])
    assert ran.err == ""
    entry = entry_of(folder)
    assert entry["name"] == folder.name == BotFolder.open(folder).name == "My-Bot-x"
    assert (entry["authors"], entry["license"], entry["version"]) == (['Zoë "socket" \\', "B"], "MIT", "1.0.0")
    assert (entry["platform"], entry["gameTypes"]) == ("JVM", ["classic", "1v1", "melee", "twinduel"])
    assert os.access(folder / "My-Bot-x.sh", os.X_OK)
    files = [path for path in folder.rglob("*") if path.is_file()]
    assert {path.suffix for path in files} == {".java", ".json", ".sh", ".cmd"}
    for path in files:
        assert b"\r" not in path.read_bytes() and path.stat().st_size <= 512_000
    source = (folder / "src" / "My-Bot-x.java").read_text(encoding="ascii")
    assert '"RUMBLE_SMOKE_READY My-Bot-x"' in source
    assert not rumble.BANNED.search(source) and not rumble.SUSPECT.search(source)


def test_a_team_for_the_rumble_is_one_entry_that_names_its_members_versions(cli):
    options = "--java", "--name", "Heron", "--license", "MIT", "--bot-version", "1.2"
    team = Path(cli("export", "spinner", "bots", *options, "--team", "rumble", "--json").json["bots"][0]["team"])
    assert [file.name for file in team.iterdir()] == ["Heron-Team.json"]
    members = {"teamMembers": ["Heron 1.2", "Heron 1.2"]}
    assert entry_of(team) == {"name": team.name, "version": "1.2", "authors": ["Personas"], "license": "MIT"} | members
    assert "tellTeam" in Path("bots/Heron/src/Heron.java").read_text()
    assert "goes with --java" in cli("export", "spinner", "other", "--team", "rumble").error


def test_a_comment_with_a_word_that_the_rumble_suspects_is_left_out():
    heat = Persona(Genome({"mover": "heat", "gun": "head-on"}))
    assert "unsafe" in rumble.brain_source(heat)
    assert "unsafe" not in next(rumble.export_java(heat, Path()).rglob("*.java")).read_text()


def test_it_chooses_no_licence_and_says_what_the_rumble_would_refuse(cli):
    ran = cli("export", "spinner", "bots", "--java", "--name", "Socket", "--json")
    assert "license" not in entry_of(Path(ran.json["path"]))
    assert "needs a licence" in ran.err and "'Socket'" in ran.err


def test_without_the_api_the_script_says_what_it_needs(cli):
    folder = Path(cli("export", "spinner", "bots", "--java", "--json").json["path"])
    environment = {"PATH": os.environ["PATH"], "TMPDIR": str(folder)}
    ran = subprocess.run([folder / "spinner.sh"], env=environment, capture_output=True, text=True)
    assert ran.returncode == 1 and "needs robocode-tankroyale-bot-api.jar" in ran.stderr


@needs_jdk
def test_the_rehearsal_runs():
    persona = Persona(Genome())
    start = "class Start { public static void main(String[] arguments) { Rehearsal.run(); } }"
    Path("Start.java").write_text(start + adapter("Rehearsal.java", persona, "") + rumble.brain_source(persona))
    subprocess.run(["java", "-XX:TieredStopAtLevel=1", "Start.java"], check=True)


def test_an_export_replaces_only_an_unedited_one_of_the_same_persona(cli):
    Path("long.json").write_text(json.dumps({"name": "N" * 30, "genes": {"gun": "head-on"}}))

    def exported(*options):
        return Path(cli("export", "long.json", "bots", "--json", *options).json["path"])

    first = exported("--java")
    assert exported("--java", "--license", "MIT") == first and entry_of(first)["license"] == "MIT"
    beside = exported("--java", "--set", "power=1")
    assert beside != first and entry_of(beside)["name"] == beside.name and len(beside.name) <= 30
    source = next(first.rglob("*.java"))
    source.write_text(edited := source.read_text() + "// mine\n")
    assert exported("--java") != first and source.read_text() == edited


def test_the_roster_is_twelve_bots(cli, monkeypatch):
    monkeypatch.setattr(rumble, "brain_source", lambda persona: f"// {persona.identity}\n")
    bots = cli("export", "--roster", "bots", "--java", "--json").json["bots"]
    assert len({next(Path(bot["path"]).rglob("*.java")).read_text().splitlines()[-1] for bot in bots}) == len(CELLS)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--classic"], "not both"),
        (["--name", " "], "--name"),
        (["--author", "a\nb"], "author"),
        (["--author", "a" * 51], "author"),
        (["--license", "do as you like"], "SPDX"),
        (["--bot-version", "../1"], "version"),
    ],
)
def test_bad_options_are_refused_before_anything_is_written(cli, options, cause):
    assert cause in cli("export", "default", "bots", "--java", *options).error
    assert not Path("bots").exists()


@pytest.mark.parametrize("kind", [[], ["--java"], ["--classic"]])
def test_styles_are_exported_as_each_kind(cli, monkeypatch, kind):
    monkeypatch.setenv("PATH", "")  # no jar is built
    personas = [Persona(Genome({"gun": "head-on", "mover": mover}), name=mover) for mover in ("spin", "walls")]
    monkeypatch.setattr(styles, "shipped_styles", lambda: [styles.Style(each, {}, 0.7) for each in personas])
    ran = cli("export", "--styles", 3, "bots", *kind, "--json")
    assert [export.read(Path(bot["path"]))[0] for bot in ran.json["bots"]] == personas
    assert "only 2" in ran.err
    assert "--styles N and FOLDER" in cli("export", "default", "bots", "--styles", 3, *kind).error
