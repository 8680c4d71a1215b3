"""Bots as people have them: on old APIs, short of a library, slow, or in want of a variable."""

import json
import subprocess
import sys

import pytest

from soak.opponents.conduct import Conduct, warnings
from soak.opponents.folder import BotFolder
from soak.opponents.hosting import fight_hosted
from soak.opponents.stock import OPPONENTS
from tests.personas.bot.java.jdk import needs_jdk
from tests.personas.bot.transcript import recorded
from tests.soak.opponents.bots import PYTHON, write_bot
from tests.soak.opponents.test_folder import folder_with, output_of

BATTLE = ["battle", "--rounds", 1]


def test_an_api_up_to_0_26_finds_the_enemy_count_in_the_tick(cli):
    code = (
        "def answer(tick):\n    assert tick['enemyCount'] == tick['botState']['enemyCount']\n    return ordinary(tick)"
    )
    assert cli(*BATTLE, write_bot(code=code), "default").status == 0


def test_an_api_that_does_not_know_the_end_of_a_round_is_named_as_the_cause(cli):
    folder = write_bot()
    source = (folder / "Circler.py").read_text()
    dying = source.replace("message = json.loads(text)", "message = json.loads(text); assert 'RoundEnded' not in text")
    (folder / "Circler.py").write_text(dying)
    assert "APIs before 0.19" in cli("battle", folder, "default", "--rounds", 2).error


@needs_jdk
def test_a_missing_api_jar_is_named_with_its_place(cli):
    handlers = "".join(f"@Override public void on{n}(HitWallEvent e) {{ back({n}); }}\n" for n in range(60))
    source = f"import dev.robocode.tankroyale.botapi.*;\npublic class Lone extends Bot {{\n{handlers}}}"
    folder = folder_with({"Lone.java": source}, "bots/Lone")
    error = cli(*BATTLE, folder, "default").error
    assert "robocode-tankroyale-bot-api" in error
    assert str(folder.resolve().with_name("lib")) in error


def test_a_withheld_variable_that_the_bot_reads_is_named_and_can_be_passed(cli, monkeypatch):
    monkeypatch.setenv("ADVISER_API_KEY", "hush")
    monkeypatch.setenv("OTHER_TOKEN", "hush")
    folder = write_bot(code="assert os.environ.get('ADVISER_API_KEY') == os.environ.get('EXPECTED')")
    ran = cli(*BATTLE, folder, "default")
    assert ran.status == 0
    assert "set PERSONAS_PASS=ADVISER_API_KEY" in ran.err
    assert "OTHER_TOKEN" not in ran.err
    assert "hush" not in ran.err + ran.out
    monkeypatch.setenv("EXPECTED", "hush")
    assert "set PERSONAS_PASS=ADVISER_API_KEY" in cli(*BATTLE, folder, "default").error
    monkeypatch.setenv("PERSONAS_PASS", "UNSET, ADVISER_API_KEY")
    ran = cli(*BATTLE, folder, "default")
    assert (ran.status, "PERSONAS_PASS" in ran.err) == (0, False)


def test_a_harmless_variable_is_no_secret(monkeypatch):
    harmless = {"MAX_TOKENS": "500", "SEG_KEY_LEN": "3", "TOKEN_RATE": "0.5", "USE_KEY_CACHE": "on", "TOKENIZER": "bpe"}
    secret = {"GH_TOKENS": "abc,def", "API_KEY_2": "1234567890", "DB_PASSWORD_1": "1234", "MY_KEY": "1"}
    for name, value in (harmless | secret).items():
        monkeypatch.setenv(name, value)
    seen = {line.partition("=")[0] for line in output_of(folder_with({"My Bot.sh": "env"})).splitlines()}
    assert seen & (harmless | secret).keys() == harmless.keys()


SLOW = "def answer(tick):\n    time.sleep(0.04 * (tick['turnNumber'] < 25))\n    return ordinary(tick)"


@pytest.mark.parametrize(
    "command",
    [
        [*BATTLE, "default", "Circler"],
        ["spar", "default", "--bot", "Circler", "--rounds", 1],
        ["new-epoch", "--panel", "Circler", "orbiter", "--rounds", 1, "--jobs", 1],
    ],
    ids=lambda command: command[0],
)
def test_a_command_that_scores_a_slow_bot_says_so_once(cli, monkeypatch, command):
    monkeypatch.setenv("PERSONAS_STATE", "state")
    write_bot(code=SLOW)
    ran = cli(*command)
    assert (ran.status, ran.err.count("official server waits only 30 ms")) == (0, 1), ran.err


def test_a_few_slow_turns_are_no_cause_for_a_warning():
    assert warnings("Bot", [Conduct("Bot", 0, slow_turns=5, idle=False, errors="", turns=1000)]) == []


def test_the_quickened_api_reads_and_writes_what_the_official_one_does():
    source = """
import hashlib, json
from robocode_tank_royale.bot_api.internal import json_util
written = [json.loads(json_util.to_json(json_util.from_json(each))) for each in json.load(open("messages"))]
print(hasattr(json_util.to_snake_case, "cache_info"), hashlib.sha256(json.dumps(written).encode()).hexdigest())
"""
    folder = folder_with({"My Bot.py": source, "messages": json.dumps(recorded())})
    official = subprocess.run([sys.executable, "My Bot.py"], cwd=folder, capture_output=True, text=True, check=True)
    quickened, digest = official.stdout.split()
    assert (quickened, output_of(folder)) == ("False", f"True {digest}")


def test_a_bot_fights_the_same_battle_on_the_quickened_api():
    source = """
from robocode_tank_royale.bot_api import Bot

class Steady(Bot):
    def run(self):
        while self.running:
            self.radar_turn_rate, self.target_speed, self.turn_rate = 45, 6, 4
            print("long " * 50_000 * (self.turn_number == 9), end="")
            self.go()

    def on_scanned_bot(self, event):
        self.gun_turn_rate = self.gun_bearing_to(event.x, event.y)
        self.set_fire(3)

Steady().start()
"""
    quick = folder_with({"Steady.py": source}, "quick/Steady")
    official = folder_with({"Steady.py": source, "Steady.sh": f"exec {PYTHON} Steady.py"}, "official/Steady")
    first, second = (fight_hosted(BotFolder.open(each), OPPONENTS["rammer"], rounds=1) for each in (quick, official))
    assert first.sides[0].shots > 3
    assert first.digest == second.digest


@needs_jdk
def test_java_source_is_compiled_once_for_each_version(monkeypatch, tmp_path):
    monkeypatch.setattr("soak.opponents.workspace.cache_folder", lambda: tmp_path / "cache")
    source = """package my.bots;
    public class Bot {
        public static void main(String[] words) { System.out.println(System.getProperty("a") + words[0] + 1); }
    }"""
    folder = folder_with({"src/Bot.java": source, "Bot.sh": 'exec java -Da=x -cp "../lib/*" src/Bot.java y'}, "Bot")
    assert output_of(folder) == "xy1"
    (compiled,) = tmp_path.glob("cache/java/*/my/bots/Bot.class")
    compiled.write_bytes(compiled.read_bytes().replace(b"\1\0011", b"\1\0017"))  # shows which of the two runs
    assert output_of(folder) == "xy7"
    (folder / "src/Bot.java").write_text(source.replace("+ 1", "+ 2"))
    assert output_of(folder) == "xy2"
