import shutil
import signal
import sqlite3
import threading
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

from archive_server.client import ArchiveClient
from archive_server.models import NewPersona
from personas.genome import Genome
from personas.roles import Role
from personas.skills import Skill
from soak.live.outbox import Outbox
from tests.archive_server import builders
from tests.personas.bot.transcript import replaying, short_game, vanish
from tests.processes import python

ARCHIVE = "personas.db"


@pytest.fixture(autouse=True)
def _own_state(tmp_path, monkeypatch):
    monkeypatch.setenv("PERSONAS_STATE", str(tmp_path / "state"))


def pin(power, role=Role.DAMAGE):
    with ArchiveClient.open(ARCHIVE, create=True) as archive:
        return archive.pin(NewPersona(genome=Genome({"power": power}).to_json(), skill=Skill.STRONG, target=role))


def live_record(persona):
    with ArchiveClient.open(ARCHIVE) as archive:
        return [(record.opponent, record.battles, record.rounds) for record in archive.profile(persona.id).live]


def fly(cli, steps, *arguments, **options):
    with replaying(steps, **options) as server:
        return cli("live", "--url", server.url, "--json", *arguments)


def test_live_flies_the_pin_picks_up_a_new_one_and_keeps_each_record(cli):
    first, later = pin(2.5), []
    steps = [*short_game(), lambda _: later.append(pin(1.0, Role.UTILITY)), *short_game()]
    with replaying(steps) as server:
        ran = cli("live", "--url", server.url, "--json")
    assert [battle["persona"] for battle in ran.json["battles"]] == [first.name, later[0].name]
    assert f"Flying {first.name}: it is pinned" in ran.err
    assert server.answers[0][1]["bodyColor"] != server.answers[-1][1]["bodyColor"]
    assert live_record(first) == live_record(later[0]) == [("Ram Fire 1.0", 1, 2)]
    assert "Ram Fire 1.0" in cli("show", first.id).out
    assert ran.json["waiting"] == 0
    with ArchiveClient.open(ARCHIVE) as archive:
        assert (archive.overview().samples, archive.overview().elites) == (0, {})


def test_with_no_pin_it_flies_the_champion_which_no_held_out_score_chose(cli):
    with ArchiveClient.open(ARCHIVE, create=True) as archive:
        builders.begin(archive)
        for number, (role, chosen_on, held_out) in enumerate([(Role.TANK, 0.9, 0.6), (Role.SUPPORT, 0.7, 0.7)]):
            samples = builders.blocks(3, chosen_on, role=role) + builders.blocks(1, held_out, role=role, held_out=True)
            builders.send(archive, builders.persona(number, target=role), samples)
        assert len(archive.overview().elites) == 2
    assert "Flying Tank-Strong #1: nothing is pinned, and it is the best elite (60.0%" in fly(cli, []).err


def test_an_archive_server_that_goes_away_between_battles(cli, monkeypatch):
    persona = pin(2.5)
    with ExitStack() as serving:
        url = serving.enter_context(builders.api_server(Path(ARCHIVE)))
        assert "key" in fly(cli, [], "--archive", url).error
        monkeypatch.setenv("PERSONAS_KEY", builders.KEY)
        ran = fly(
            cli, [*short_game()[:-1], lambda _: serving.close(), short_game()[-1], *short_game()], "--archive", url
        )
    assert [battle["persona"] for battle in ran.json["battles"]] == [persona.name] * 2
    assert "cached copy" in ran.err
    assert ran.json["waiting"] == 2


def test_with_no_archive_it_flies_the_best_starter_and_makes_none(cli):
    ran = fly(cli, short_game())
    assert "Utility-Strong starter" in ran.err and "best starter" in ran.err
    assert (ran.json["battles"][0]["persona"], ran.json["waiting"]) == ("Utility-Strong starter", 1)
    assert not Path(ARCHIVE).exists()


def test_while_the_archive_is_away_the_cached_pin_flies_and_its_results_are_posted_once(cli):
    persona = pin(2.5)
    fly(cli, [])
    Path(ARCHIVE).rename("away.db")
    ran = fly(cli, [*short_game(), *short_game()[:-2], vanish])
    assert f"Flying {persona.name}: this is the cached copy" in ran.err
    assert "lost the server" in ran.error
    outbox = Outbox(ARCHIVE).folder
    shutil.copytree(outbox, "as if the answers were lost")

    Path("away.db").rename(ARCHIVE)
    assert "Invalid secret" in fly(cli, [], bot_secret="needed").error
    assert live_record(persona) == [("Ram Fire 1.0", 2, 3)]
    shutil.copytree("as if the answers were lost", outbox, dirs_exist_ok=True)
    (outbox / "0-damaged.json").write_text("{")
    ran = fly(cli, [])
    assert "0-damaged.json cannot be posted" in ran.err
    assert ran.json["waiting"] == 1
    assert live_record(persona) == [("Ram Fire 1.0", 2, 3)]


def test_a_hidden_opponent_is_recorded_as_such(cli):
    persona = pin(2.5)
    assert fly(cli, short_game(), controller_secret="c").json["battles"][0]["share"] is None
    assert live_record(persona) == [("(not named by the server)", 1, 2)]


def test_a_named_persona_flies_in_spite_of_the_pin(cli):
    pin(2.5)
    assert fly(cli, short_game() * 2, "default", "--battles", 1).json["battles"][0]["persona"] == "default"


def test_a_file_that_is_no_archive_is_a_mistake_and_not_an_outage(cli):
    Path(ARCHIVE).write_text("a shopping list, " * 20)
    assert "archive" in fly(cli, short_game()).error


def test_the_key_in_an_address_does_not_name_the_outbox():
    assert Outbox("http://127.0.0.1:1/#key=a").folder == Outbox("http://127.0.0.1:1").folder != Outbox(ARCHIVE).folder


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGHUP])
def test_being_stopped_in_mid_battle_keeps_the_whole_rounds(stop):
    signal.signal(signal.SIGHUP, signal.SIG_DFL)  # the child would inherit nohup's
    persona, reached = pin(2.5), threading.Event()
    steps = [*short_game()[:-2], lambda connection: (reached.set(), connection.recv(60))]
    with replaying(steps) as server, python("-m", "console", "live", "--url", server.url) as live:
        assert reached.wait(240)
        live.send_signal(stop)
        assert live.wait(60) == 0
    assert live_record(persona) == [("Ram Fire 1.0", 1, 1)]


def test_the_score_is_stored(cli):
    pin(2.5)
    fly(cli, short_game())
    with closing(sqlite3.connect(ARCHIVE)) as db:
        assert db.execute("SELECT score FROM live_results").fetchall() == [(92,)]


def test_a_state_folder_that_cannot_be_written_loses_nothing(cli):
    Path("state").write_text("a file, under which not even root can make a folder")
    assert '"score":92' in fly(cli, short_game()).error
    persona = pin(2.5)
    assert fly(cli, short_game()).json["waiting"] == 0
    assert live_record(persona) == [("Ram Fire 1.0", 1, 2)]


def test_results_that_wait_in_the_released_folder_are_posted(cli, monkeypatch):
    persona = pin(2.5)
    fly(cli, [])
    Path(ARCHIVE).rename("away.db")
    fly(cli, short_game())
    Path("away.db").rename(ARCHIVE)
    Path("old").mkdir()
    Path("state").rename("old/personas")
    monkeypatch.delenv("PERSONAS_STATE")
    monkeypatch.setenv("XDG_STATE_HOME", str(Path("old").resolve()))
    monkeypatch.setattr("soak.live.outbox.user_state_path", lambda *_, **__: Path("as on macOS"))
    fly(cli, [])
    assert live_record(persona) == [("Ram Fire 1.0", 1, 2)]


def test_a_result_is_never_stored_under_another_skill(cli):
    persona = pin(2.5)
    ran = fly(cli, short_game(), "--skill", "0.7")
    assert "at skill 0.7" in ran.err and "not stored" in ran.err
    assert (len(ran.json["battles"]), ran.json["waiting"]) == (1, 0)
    fly(cli, short_game(), "--skill", "0")
    assert live_record(persona) == []
    weak = cli("show", persona.id + 1, "--json").json
    assert (weak["skill"], len(weak["live"])) == ("weak", 1)
    Path("between.json").write_text('{"skill": 0.7, "genes": {}}')
    assert "holds only weak, median, strong" in cli("pin", "between.json").error
