import gzip
import json
import os
import signal
import socket
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import psutil
import pytest

from soak.opponents.folder import BotFolder
from soak.opponents.hosted_bot import BotFault
from soak.opponents.hosting import fight_hosted
from soak.opponents.stock import SIMPLE
from soak.opponents.turn_timer import TurnTimer
from tests.personas.bot.transcript import recorded
from tests.processes import python, wait_until
from tests.soak.opponents.bots import PYTHON, at_turn, heard, processes_in, write_bot

SPAR = ["spar", "default", "--rounds", "1"]
KEEP = "--keep-files"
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
    assert cli("spar", "default", "--rounds", 2, "--bot", folder, "--record", "fight.battle.gz", KEEP).status == 0
    told, official = heard(folder), recorded()
    of_other_versions = ("botNames.name", "TickEventForBot.enemyCount")  # after 1.1.0, and up to 0.26.0
    assert_shaped_as(told, official, ("Color", "color", "botId", *of_other_versions))

    def outline(messages):
        return [message["type"] for message in messages if message["type"] != "TickEventForBot"]

    assert outline(told) == outline(official)[: len(outline(told))]
    assert len(outline(told)) >= len(outline(official)) - 2  # the bot may be ended before it notes the last two
    ticks = [message for message in told if message["type"] == "TickEventForBot"]
    assert ticks[1]["botState"]["bodyColor"] == "#00CC00"
    assert {bullet["ownerId"] for tick in ticks for bullet in tick["bulletStates"]} == {2}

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


def api_bot(name, body):
    folder = write_bot(name)
    source = f"from robocode_tank_royale.bot_api import Bot\nclass {name}(Bot):\n{body}\n{name}().start()"
    (folder / f"{name}.py").write_text(source)
    return folder


def test_a_run_method_that_is_a_coroutine_is_a_crash(cli):
    assert "async def run" in cli(*SPAR, "--bot", api_bot("Sleeper", " async def run(self): pass")).error


JAVA_TRACE = (
    "java.lang.IllegalStateException: broken\n\tat Thrower.run(Thrower.java:9)\n"
    "\tat dev.robocode.tankroyale.botapi.internal.BaseBotInternals.lambda$createRunnable$0(BaseBotInternals.java:157)\n"
)


def printing(trace, commands):
    errors = f"{trace!r} if tick['turnNumber'] == 1 else None"
    return f"def answer(tick):\n    return json.dumps(dict(type='BotIntent', stdErr={errors}, {commands}))"


@pytest.mark.parametrize(
    ("trace", "commands", "complaint"),
    [
        (JAVA_TRACE, "targetSpeed=3", "raised an exception from its run method"),
        ("TypeError: broken\n    at Bot.run (bot.js:3:9)\n", "", "printed an exception, and never moved or fired"),
    ],
    ids=["Java", "any other"],
)
def test_a_trace_after_which_the_bot_is_frozen_is_a_crash(cli, trace, commands, complaint):
    ran = cli(*SPAR, "--bot", write_bot(code=printing(trace, commands)))
    assert complaint in ran.error
    assert "broken" in ran.err


def test_a_trace_that_the_bot_survives_is_only_shown(cli):
    ran = cli(*SPAR, "--bot", write_bot(code=printing(JAVA_TRACE, "targetSpeed=tick['turnNumber'] % 8")), "--json")
    assert ran.json["idle_battles"] == 0
    assert "played on after printing errors" in ran.err


def test_a_bot_that_never_moved_or_fired_is_pointed_out(cli):
    ran = cli(*SPAR, "--bot", write_bot(code=printing("", "radarTurnRate=45")), "--json")
    assert ran.json["idle_battles"] == 1
    assert "Circler never moved or fired" in ran.err


def test_the_official_api_hears_of_deaths_and_knows_its_name(cli):
    body = (
        " def on_death(self, event): open('deaths', 'a').write(f'{self.get_bot_name(self.my_id)},')\n"
        " def run(self):\n  while self.running: self.forward(20)"
    )
    folder = api_bot("Mortal", body)
    assert cli("spar", "default", "--rounds", 2, "--bot", folder, KEEP, "--json").json["bot"]["rounds_won"] == 0
    assert (folder / "deaths").read_text() == "Mortal 1,Mortal 1,"


def test_a_bot_is_told_its_name_by_a_server_of_our_apis_version(cli):
    folder = write_bot()
    assert cli(*SPAR, "--bot", folder, KEEP).status == 0
    handshake, started, *_ = heard(folder)
    assert started.get("botNames") == [{"botId": started["myId"], "name": "Circler"}]
    assert handshake["version"].split(".")[:2] == version("robocode-tank-royale").split(".")[:2]


def test_a_skipped_turn_is_announced_and_counted_and_the_last_intent_stands(cli):
    folder = write_bot("Blinker", at_turn(5, "return None"))
    report = cli(*SPAR, "--json", "--bot", folder, KEEP).json
    assert report["skipped_turns"] == 1
    assert report["battles"] == cli(*SPAR, "--json", "--bot", write_bot()).json["battles"]
    told = [(message["type"], message.get("turnNumber")) for message in heard(folder)]
    at = told.index(("SkippedTurnEvent", 5))
    assert [told[at - 1], told[at + 1]] == [("TickEventForBot", 5), ("TickEventForBot", 6)]


def test_a_bot_that_wakes_with_each_round_has_not_gone(cli):
    folder = write_bot(code="def answer(tick):\n    return ordinary(tick) if tick['turnNumber'] < 9 else None")
    report = cli("spar", "default", "--rounds", 2, "--bot", folder, "--turn-timeout", 1.5, "--json").json
    assert report["skipped_turns"] >= report["turns"] - 2 * 9


def test_a_bot_that_a_new_round_does_not_wake_has_gone(cli):
    folder = write_bot(code=at_turn(5, "globals().update(answer=lambda tick: None); return None"))
    ran = cli("spar", "default", "--rounds", 1000, "--bot", folder, KEEP, "--turn-timeout", 1.5)
    assert "sent no intent within 1.5 s" in ran.error
    assert heard(folder)[-1]["roundNumber"] < 5


def test_frequent_skips_soon_cost_what_they_do_on_the_official_server():
    timer, waits = TurnTimer(10), []
    for turn in range(1, 1000):
        timer.start(1, turn)
        if turn % 10:
            timer.answered()
        else:
            waits.append(timer.seconds_left())
            timer.skipped()
    assert max(waits) <= 1
    assert max(waits[7:]) < 0.035


def test_two_folders_of_one_name_fight_from_copies_and_keep_nothing():
    folder = write_bot(code="open('learned', 'x')")  # fails if another run's file is there
    bot = BotFolder.open(folder)
    first, again = (fight_hosted(bot, bot, rounds=1, seed=3) for _ in range(2))
    assert first.digest == again.digest
    assert all(side.shots for side in first.sides)
    assert [each.name for each in first.conduct] == ["Circler", "Circler"]
    assert BotFolder.open(folder) == bot


def test_the_bot_at_fault_is_named_on_either_side():
    sound, faulty = BotFolder.open(write_bot()), BotFolder.open(write_bot("Quitter", at_turn(5, "sys.exit(3)")))
    for sides in (sound, faulty), (faulty, SIMPLE[0]):
        with pytest.raises(BotFault, match="the bot Quitter exited with status 3"):
            fight_hosted(*sides, rounds=1)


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
    folder = write_bot(code=STRAYS + at_turn(5, f"open({str(Path.cwd() / 'stuck')!r}, 'w'); time.sleep(600)"))
    with start_spar("--bot", folder, "--turn-timeout", 600) as spar:
        wait_until(Path("stuck").exists, "the bot to get stuck")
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
    assert cli("spar", "default", "--rounds", 1, "--bot", folder, KEEP).status == 0
    assert (folder / "saved").exists()


def test_a_burst_of_intents_is_no_fault(cli, monkeypatch):
    monkeypatch.setattr("soak.opponents.hosted_bot.MAX_INTENTS_PER_TURN", 2)
    folder = write_bot(code=at_turn(5, "[server.send(ordinary(tick)) for _ in range(60)]"))
    assert cli("spar", "default", "--rounds", 1, "--bot", folder).status == 0


def test_an_endless_flood_of_intents_ends_the_battle(cli, monkeypatch):
    monkeypatch.setattr("soak.opponents.hosted_bot.MAX_INTENTS_PER_TURN", 2)
    monkeypatch.setattr("soak.opponents.hosted_bot._MOST_FLOODS_IN_A_ROW", 3)
    folder = write_bot(code=at_turn(5, "[server.send(ordinary(tick)) for _ in range(10**7)]"))
    assert "keeps sending" in cli("spar", "default", "--rounds", 50, "--bot", folder).error
