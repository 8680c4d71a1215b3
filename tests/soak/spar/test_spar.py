import gzip
import json
import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from soak.opponents.stock import SIMPLE
from tests.personas.bot.transcript import recorded
from tests.processes import python, wait_until
from tests.soak.spar.bots import PYTHON, at_turn, heard, processes_in, write_bot

SPAR = ["spar", "default", "--rounds", "1"]
STRAYS = "subprocess.Popen(['sleep', '600']); subprocess.run(['sh', '-c', 'sleep 600 &'], start_new_session=True)\n"


def recording(path):
    return [json.loads(line) for line in gzip.decompress(Path(path).read_bytes()).splitlines()]


def shapes(value, path=""):
    """Every (kind of message or event, field, type of value) in it."""
    if isinstance(value, list):
        return {shape for item in value for shape in shapes(item, path)}
    if not isinstance(value, dict):
        return {(path, type(value))}
    path = value.get("type", path)
    return {shape for key, item in value.items() for shape in shapes(item, f"{path}.{key}")}


def assert_shaped_as(ours, official, optional):
    kinds = {path.split(".")[0] for path, _ in shapes(ours)} & {path.split(".")[0] for path, _ in shapes(official)}
    assert {message["type"] for message in official} - {"ServerHandshake", "RoundStartedEvent"} <= kinds
    assert {"ScannedBotEvent", "BulletFiredEvent", "BulletHitBotEvent"} <= kinds

    def required(messages):
        return {
            shape for shape in shapes(messages) if shape[0].split(".")[0] in kinds and not shape[0].endswith(optional)
        }

    assert required(ours) == required(official)


def test_messages_and_recordings_have_the_official_servers_fields(cli):
    folder = write_bot()
    assert cli("spar", "default", "--rounds", 2, "--bot", folder, "--record", "fight.battle.gz").status == 0
    told, official = heard(folder), recorded()
    assert_shaped_as(told, official, ("Color", "color"))

    def outline(messages):
        return [message["type"] for message in messages if message["type"] != "TickEventForBot"]

    assert outline(told) == outline(official)[: len(outline(told))]
    assert len(outline(told)) >= len(outline(official)) - 2  # the bot may be ended before it notes the last two
    ticks = [message for message in told if message["type"] == "TickEventForBot"]
    assert ticks[1]["botState"]["bodyColor"] == "#00CC00"
    assert {bullet["ownerId"] for tick in ticks for bullet in tick["bulletStates"]} == {2}
    assert "BotDeathEvent" not in {event["type"] for tick in ticks for event in tick["events"]}

    lines = recording("fight.battle.gz")
    about_the_author = ("description", "platform", "programmingLang", "countryCodes", "debuggerAttached", "stdOut")
    assert_shaped_as(lines, recorded("observer"), ("Color", "color", *about_the_author))


def test_the_report_agrees_with_the_recordings_and_a_seed_fixes_both(cli):
    arguments = [*SPAR, "--bot", write_bot(), "--seed", 7, "--json"]
    report = cli(*arguments, "--battles", 2, "--record", "fight.battle.gz").json
    shares, turns, shots = [], 0, 0
    for number in (1, 2):
        lines = recording(f"fight-{number}.battle.gz")
        scores = {result["name"]: result["totalScore"] for result in lines[-1]["results"]}
        shares.append(scores["default"] / (scores["default"] + scores["Circler"]))
        ticks = [line for line in lines if line["type"] == "TickEventForObserver"]
        turns += len(ticks)
        fired = [event for tick in ticks for event in tick["events"] if event["type"] == "BulletFiredEvent"]
        shots += sum(event["bullet"]["ownerId"] == 2 for event in fired)
    assert report["share"] == pytest.approx(sum(shares) / 2, abs=0.005)
    assert report["low"] <= report["share"] <= report["high"]
    assert (report["turns"], report["bot"]["shots"]) == (turns, shots)
    assert report["battles"][0]["digest"] != report["battles"][1]["digest"]
    assert cli(*arguments).json["battles"] == report["battles"][:1]


@pytest.mark.parametrize(
    ("statement", "complaint"),
    [
        ("print('last words'); time.sleep(600)", "sent no intent within 3 s"),
        ("raise RuntimeError('last words')", "exited with status 1"),
        ("print('last words'); os.kill(os.getpid(), 9)", "exited with status 137"),
        ("print('last words'); return 'ahead!'", "not JSON ('ahead!')"),
        ("print('last words'); return '[' * 100_000", "not JSON"),
        ("print('last words'); return '[1]'", "a message that no bot sends"),
        ("""print('last words'); return '{"type": "BotReady"}'""", "a BotReady where a BotIntent was due"),
        ("""print('last words'); return '{"type": "BotIntent", "turnRate": NaN}'""", "a bad turnRate"),
        ("""print('last words'); return '{"type": "BotIntent", "firepower": "lots"}'""", "a bad firepower"),
        ("print('last words'); return ' ' * 5_000_000", "exceeds limit"),
    ],
)
def test_a_faulty_bot_ends_the_battle_with_its_output_and_leaves_nothing(cli, statement, complaint):
    folder = write_bot(code=STRAYS + at_turn(5, statement))
    ran = cli(*SPAR, "--bot", folder, "--turn-timeout", 3, "--record", "cut.battle.gz", "--json")
    assert "in round 1, turn 5, the bot Circler" in ran.error
    assert complaint in ran.error
    assert "last words" in ran.err
    assert ran.out == ""
    assert processes_in(folder) == []
    assert recording("cut.battle.gz")[-1] == {"type": "GameAbortedEvent"}


@pytest.mark.parametrize(
    ("script", "seconds", "complaint"),
    [
        ("echo 'no \033[2Jlicence'; exit 3", 60, "exited with status 3"),
        ("echo 'no \033[2Jlicence'", 60, "exited with status 0"),
        ("echo 'no \033[2Jlicence'; sleep 600", 3, "did not connect"),
    ],
)
def test_a_bot_that_never_joins(cli, script, seconds, complaint):
    folder = write_bot(script=script)
    ran = cli(*SPAR, "--bot", folder, "--boot-timeout", seconds)
    assert complaint in ran.error
    assert r"no \x1b[2Jlicence" in ran.err
    assert processes_in(folder) == []


def test_an_exception_that_the_official_api_swallows_is_a_crash_too(cli):
    folder = write_bot("Thrower")
    source = (
        "from robocode_tank_royale.bot_api import Bot\nclass Thrower(Bot):\n def run(self): 1 / 0\nThrower().start()"
    )
    (folder / "Thrower.py").write_text(source)
    ran = cli(*SPAR, "--bot", folder)
    assert "raised an exception from its run method" in ran.error
    assert "ZeroDivisionError" in ran.err


def test_a_bot_may_run_in_the_background_and_ignore_a_rounds_last_tick(cli):
    silent = "def answer(tick):\n    if tick['botState']['energy'] >= 0 and tick['botState']['enemyCount']:\n"
    folder = write_bot("Forker", silent + "        return ordinary(tick)", script=f"{PYTHON} Forker.py &")
    arguments = ["spar", "default", "--rounds", 2, "--json", "--bot"]
    assert cli(*arguments, folder).json["battles"] == cli(*arguments, write_bot()).json["battles"]
    assert processes_in(folder) == []


def start_spar(*arguments):
    return python(
        *["-m", "console", *SPAR, *arguments],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # ignored if the tests run in the background
    )


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_no_process_outlives_a_spar_that_is_ended(ending):
    folder = write_bot(code=STRAYS + at_turn(5, "open('stuck', 'w'); time.sleep(600)"))
    with start_spar("--bot", folder, "--turn-timeout", 600) as spar:
        wait_until((folder / "stuck").exists, "the bot to get stuck")
        assert len(processes_in(folder)) == 4
        spar.send_signal(ending)
        assert "Traceback" not in spar.communicate(timeout=60)[1]
    wait_until(lambda: not processes_in(folder), "the bot's processes to end")


def test_a_bot_started_by_hand_fights_every_battle_and_only_loopback_can_reach_it():
    folder = write_bot()
    with start_spar("--wait", "--port", 0, "--battles", 2, "--json") as spar:
        url = next(word for line in spar.stderr for word in line.split() if word.startswith("ws://"))
        (listener,) = psutil.Process(spar.pid).net_connections()
        assert listener.laddr.ip == "127.0.0.1"
        socket.create_connection(listener.laddr).close()  # a probe is not the bot
        subprocess.run([sys.executable, "Circler.py"], cwd=folder, env=os.environ | {"SERVER_URL": url}, check=True)
        report = json.loads(spar.communicate(timeout=60)[0])
    assert (report["bot"]["name"], len(report["battles"])) == ("By hand", 2)


def test_mistakes_are_named_before_any_battle(cli):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        assert "choose one with --port" in cli(*SPAR, "--wait", "--port", busy.getsockname()[1]).error
    assert "either --bot" in cli(*SPAR).error
    assert "nowhere is not a bot folder" in cli(*SPAR, "--bot", "nowhere").error
    assert "cannot record" in cli(*SPAR, "--bot", write_bot(), "--record", Path("no", "such.battle.gz")).error


def test_a_bots_name_stays_text_in_the_report(cli):
    folder = write_bot(entry={"name": "[bold]'\"/..\033[0m"})
    assert r"""against [bold]'"/..\x1b[0m.""" in cli("spar", SIMPLE[0].name, "--rounds", 1, "--bot", folder).out


def test_a_bot_gets_time_to_finish_after_the_game_ends(cli):
    folder = write_bot(code="import atexit\natexit.register(lambda: (time.sleep(0.1), open('saved', 'w')))")
    assert cli("spar", "default", "--rounds", 1, "--bot", folder).status == 0
    assert (folder / "saved").exists()


def test_a_burst_of_intents_is_no_fault(cli, monkeypatch):
    monkeypatch.setattr("soak.spar.guest.MAX_INTENTS_PER_TURN", 2)
    folder = write_bot(code=at_turn(5, "[server.send(ordinary(tick)) for _ in range(60)]"))
    assert cli("spar", "default", "--rounds", 1, "--bot", folder).status == 0


def test_an_endless_flood_of_intents_ends_the_battle(cli, monkeypatch):
    monkeypatch.setattr("soak.spar.guest.MAX_INTENTS_PER_TURN", 2)
    monkeypatch.setattr("soak.spar.guest._MOST_FLOODS_IN_A_ROW", 3)
    folder = write_bot(code=at_turn(5, "[server.send(ordinary(tick)) for _ in range(10**7)]"))
    assert "keeps sending" in cli("spar", "default", "--rounds", 50, "--bot", folder).error
