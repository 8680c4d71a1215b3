import json
import pickle
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from archive_server.epoch_spec import PanelMember
from personas.errors import PersonasError
from soak.opponents import named
from soak.opponents.conduct import Conduct, warnings
from soak.opponents.folder import BotFolder
from soak.opponents.knobs import as_text
from tests.soak.opponents.test_folder import folder_with, output_of

KNOBS = {
    "POWER": {"default": 1.9, "low": 0.1, "high": 3},
    "SEG_KEY_LEN": {"default": 31, "low": 11, "high": 61, "whole": True},
    "Gun": {"default": "Head_On", "choices": ["GF", "gf", "Head_On"]},
    "MAX_TOKENS": {"default": True, "choices": [False, True]},
}


def bot_with(knobs=KNOBS, script='echo "$POWER $SEG_KEY_LEN $Gun $MAX_TOKENS $OTHER_SECRET"'):
    text = knobs if isinstance(knobs, str) else json.dumps(knobs)
    return BotFolder.open(folder_with({"My Bot.sh": script, "genes.json": text}))


def test_a_bot_gets_its_knobs_and_settings_whatever_their_names_and_not_the_shells(monkeypatch):
    monkeypatch.setenv("POWER", "2.5")
    bot = bot_with()
    assert output_of(bot) == "1.9 31 Head_On true"
    changed = bot.adjusted([" power = 3.0", "GUN=gf", "MAX_TOKENS=False", "OTHER_SECRET=a=$b"])
    assert output_of(pickle.loads(pickle.dumps(changed))) == "3 31 gf false a=$b"


def test_each_setting_is_a_version_of_its_own():
    bot = bot_with()
    versions = [bot.adjusted(each) for each in ([], ["POWER=2"], ["POWER=2.1"], ["X=2"], ["POWER=2", "X=2"])]
    assert len({each.content_hash for each in versions}) == len(set(versions)) == 5
    assert bot.adjusted(["X=2", "POWER=2.0"]).content_hash == versions[-1].content_hash
    assert versions[1].adjusted(["POWER=1.90"]).content_hash == bot.content_hash


def test_any_values_are_made_legal_and_survive_being_typed():
    bot = bot_with()

    @given(st.floats(-1e9, 1e9), st.floats(-100, 100))
    def check(power, bins):
        changed = bot.with_values({"POWER": power, "SEG_KEY_LEN": bins})
        assert 0.1 <= float(as_text(changed.values["POWER"])) <= 3
        assert 11 <= int(as_text(changed.values["SEG_KEY_LEN"])) <= 61
        assert bot.adjusted(changed.typed_settings) == changed

    check()


@pytest.mark.parametrize(
    ("file", "code"),
    [
        ("bot.py", b'float(os.environ.get("KB_POWER", 2))'),
        ("bot.py", b'def knob(name): return os.environ["KB_" + name.upper()]\nknob("power")'),
        ("bot.js", b"const power = process.env.KB_POWER"),
        ("bot.js", b"const { KB_POWER = 2 } = process.env"),
        ("run.sh", b"java -Dpower=${KB_POWER:-2}"),
        ("Bot.dll", "KB_POWER".encode("utf-16-le")),
        ("Bot.jar", b"\x01\x00\x08KB_POWER"),
    ],
)
def test_a_knob_that_no_code_asks_for_is_named(file, code):
    files = {"My Bot.sh": "KB_RANGE=3; echo 'KB_'", "README.md": 'Set "KB_RANGE".'}
    folder = folder_with(files | {"genes.json": json.dumps(dict.fromkeys(["KB_POWER", "KB_RANGE"], KNOBS["POWER"]))})
    if file.endswith(".jar"):
        with zipfile.ZipFile(folder / file, "w", zipfile.ZIP_DEFLATED) as jar:
            jar.writestr("Bot.class", code * 9)
    else:
        (folder / file).write_bytes(code)
    assert BotFolder.open(folder).adjusted(["KB_PWOER=1"]).unread == ("KB_PWOER", "KB_RANGE")


@pytest.mark.parametrize(("unread", "ending"), [("POWR", "asks; did you mean 'POWER'?"), ("POWER_2", "asks.")])
def test_a_mistyped_setting_is_told_from_a_knob_that_is_not_read(unread, ending):
    conduct = Conduct("Knob", 0, 0, False, "", unread=[unread], knobs=["POWER", "POWER_2"])
    assert warnings("Knob", [conduct])[0].endswith(ending)


def test_a_variable_that_the_bot_takes_from_the_shell_makes_another_version(monkeypatch):
    folder = bot_with(script='echo "$BOT_RANGE $POWER $HOME $MY_API_KEY"').path
    versions = []
    for name, value in [
        ("", ""),
        ("HOME", "/"),
        ("POWER", "1"),
        ("MY_API_KEY", "a"),
        ("BOT_RANGE", "1"),
        ("BOT_RANGE", "2"),
    ]:
        monkeypatch.setenv(name or "UNRELATED", value)
        versions.append(BotFolder.open(folder).content_hash)
    monkeypatch.setenv("PERSONAS_PASS", "MY_API_KEY")
    versions.append(BotFolder.open(folder).content_hash)
    monkeypatch.setenv("MY_API_KEY", "b")
    versions.append(BotFolder.open(folder).content_hash)
    assert [versions.index(each) for each in versions] == [0, 0, 0, 0, 4, 5, 6, 7]


def test_a_label_shows_the_settings_but_no_secret_or_path():
    settings = ["SEG_KEY_LEN=11", "MY_TOKEN=hush", "LOG=/home/me/log"]
    assert bot_with().adjusted(settings).label == "My Bot (LOG=..., MY_TOKEN=..., SEG_KEY_LEN=11)"


def test_a_panel_finds_a_bot_again_with_its_settings(monkeypatch, tmp_path):
    monkeypatch.setenv("PERSONAS_STATE", str(tmp_path / "state"))
    bot = bot_with().adjusted(["POWER=2", "X=a b"])
    named.remember(bot)
    assert named.folder_of(PanelMember.model_construct(name=bot.name, content_hash=bot.content_hash)) == bot


def test_a_file_saved_on_windows_reads_the_same():
    typed = '\ufeff{\r\n " POWER ": {"Default": "1.9", "LOW": 0.1, "high ": 3}\r\n}\r\n'
    knob = bot_with(typed).knobs["POWER"]
    assert (knob.default, knob.low, knob.high) == (1.9, 0.1, 3)


@pytest.mark.parametrize(
    ("declaration", "complaint"),
    [
        ("2", "must look like"),
        ('{"low": 0, "high": 1}', 'needs a valid "default"'),
        ('{"default": 2, "low": 0, "high": 1}', "needs a default that is a number from 0 to 1, not 2"),
        ('{"default": 0.5, "low": 0, "high": 1, "whole": true}', "needs a default that is a whole number"),
        ('{"default": 1, "low": 0.5, "high": 2, "whole": true}', "is whole, so its range must be too"),
        ('{"default": 1, "low": 1, "high": 1}', 'needs "low" below "high"'),
        ('{"default": 1, "low": NaN, "high": 1}', 'needs a valid "low"'),
        ('{"default": 1, "low": 0}', 'needs both "low" and "high"'),
        ('{"default": 1, "low": 0, "hihg": 2}', "has the unknown key 'hihg'; did you mean 'high'"),
        ('{"default": "c", "choices": ["a", "b"]}', "needs a default that is one of a, b"),
        ('{"default": "a", "choices": ["a", "a"]}', "needs two or more choices"),
        ('{"default": "a", "choices": ["a", "b"], "low": 0}', "has both"),
        ('{"default": 1, "low": 0, "low": 1, "high": 2}', "gives 'low' twice"),
    ],
)
def test_a_bad_knob_is_refused_by_its_name(declaration, complaint):
    with pytest.raises(PersonasError, match=f"genes.json: knob KB_X {complaint}"):
        bot_with(f'{{"KB_X": {declaration}}}')


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("[]", "must give each knob by name"),
        ('{"A": {', "is not JSON: .* line 1"),
        ("[" * 100_000, "is not JSON"),
        (" " * 2**21, "at most"),
        (json.dumps({"gun power": KNOBS["POWER"]}), "'gun power' cannot name a variable"),
        (json.dumps({"SERVER_URL": KNOBS["POWER"]}), "SERVER_URL cannot be set"),
        (json.dumps({"A": KNOBS["POWER"], "a": KNOBS["POWER"]}), "knob a is declared twice"),
    ],
    ids=range(7),
)
def test_a_bad_file_is_refused(text, complaint):
    with pytest.raises(PersonasError, match=complaint):
        bot_with(text)


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [(["POWER=9"], "knob POWER must be a number from 0.1 to 3"), (["POWER"], "NAME=VALUE"), (["X=1", "X=2"], "twice")],
)
def test_a_bad_setting_is_refused(settings, complaint):
    with pytest.raises(PersonasError, match=complaint):
        bot_with().adjusted(settings)
