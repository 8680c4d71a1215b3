from pathlib import Path

import pytest

from archive_server.client import ArchiveClient
from soak.epochs import entrant_of
from soak.opponents.classic.engine import stop_engine
from tests.personas.bot.java.jdk import needs_robocode
from tests.soak.opponents.bots import write_bot
from tests.soak.opponents.classic.robots import ORBIT, gunner, robot

pytestmark = needs_robocode


def test_a_ladder_of_jars_names_the_one_that_is_no_robot(cli):
    robot("Orbiter", gunner(move=ORBIT), folder="jars")
    Path("jars/notes.jar").write_text("no zip")
    ran = cli("ladder", "default", "--against", "jars", "--rounds", 1, "--battles", 2, "--jobs", 1, "--json")
    assert "notes.jar" in ran.err
    (row,) = ran.json["entries"][0]["rows"]
    assert (row["opponent"], row["file"], len(row["shares"])) == ("tests.Orbiter", "tests.Orbiter_1.0.jar", 2)
    assert row["share"] + sum(row["lost_to"].values()) == pytest.approx(1)


def test_a_jar_is_fought_in_battle_and_found_again_for_a_panel(cli):
    jar = robot("Orbiter", gunner(move=ORBIT))
    try:
        assert cli("battle", jar.path, "spinner", "--rounds", 1, "--json").json["sides"][0]["shots"] > 0
    finally:
        stop_engine()
    cli("new-epoch", "--panel", "spinner", jar.path, "--rounds", 1, "--jobs", 1, "--json").json  # noqa: B018
    with ArchiveClient.open("personas.db") as archive:
        assert entrant_of(archive.epoch().spec.panel[-1]) == jar


@pytest.mark.parametrize(
    ("command", "complaint"),
    [
        (["battle", "JAR", "Circler"], "no engine runs both"),
        (["ladder", "Circler", "--against", "JAR"], "no engine runs both"),
        (["ab", "Circler", "default", "--against", "JAR", "--rounds", 1], "no engine runs both"),
        (["spar", "JAR", "--bot", "Circler"], "cannot meet a Tank Royale bot"),
        (["ab", "JAR", "--set", "power=1"], "no genes"),
        (["tune", "JAR", "--out", "t.json"], "no knobs"),
        (["export", "JAR", "out"], "is a jar"),
    ],
)
def test_what_a_jar_cannot_do_is_one_line(cli, command, complaint):
    write_bot()
    jar = robot("Orbiter", gunner(move=ORBIT))
    assert complaint in cli(*(jar.path if word == "JAR" else word for word in command)).error
