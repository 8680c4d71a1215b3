import json
import os
import shutil
import sys
import zipfile
from importlib.metadata import version
from pathlib import Path

import pytest

from personas.errors import PersonasError
from soak.opponents.folder import BotFolder
from soak.opponents.process import BotProcess

ENTRY = {"name": "My Bot", "version": "1.0", "authors": ["A", "B"], "countryCodes": ["dk"], "license": "MIT"}


def folder_with(files, name="My Bot"):
    folder = Path(name)
    folder.mkdir(parents=True)
    for file, content in files.items():
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        (folder / file).write_bytes(content.encode())
    return folder


def output_of(folder):
    bot = folder if isinstance(folder, BotFolder) else BotFolder.open(folder)
    process = BotProcess(bot, {"SERVER_URL": "ws://127.0.0.1:1"})
    process.exit_status(120)
    process.stop()
    return process.output.strip()


@pytest.mark.parametrize(
    "files",
    [
        {"My Bot.sh": "#!/bin/sh\necho started\n", "My Bot.py": "print('the script comes first')"},
        {"My Bot.sh": "words=(started)\necho ${words[0]}\n"},
        {
            "My Bot.sh": '\ufeff#!/usr/bin/env bash\r\ncd "$(dirname "${BASH_SOURCE[0]:-$0}")"\r\ncat word\r\n',
            "word": "started",
        },
        {"my bot.SH": "echo started"},
        {"My Bot.py": "import robocode_tank_royale; print('started')"},
        {"My Bot.json": json.dumps(ENTRY | {"base": "main"}), "main.py": "print('started')"},
        {"My Bot.pl": "#!/bin/sh\necho started"},
        {"Renamed.json": json.dumps(ENTRY), "Renamed.sh": "echo started", "settings.json": "{}"},
        {"Old.json": json.dumps(ENTRY), "Old.sh": "echo started", "bot.json": '{"name": "x"}', "bot.py": ""},
        {"Old.json": json.dumps(ENTRY | {"base": "main"}), "main.py": "print('started')", "My Bot.txt": "notes"},
        {"My.py": "print('started')", "genes.json": "{}", "genes.py": ""},
        {
            "My Bot.sh": '#!/usr/bin/env bash\r\nset -eu\r\nme=$(realpath "${BASH_SOURCE[0]}")\r\n"${me%.sh}-2"\r\n',
            "My Bot-2": "\ufeff#!/bin/sh\r\n. ./words.env\r\n./$NEXT\r\n",
            "words.env": "NEXT=last.sh\r\n",
            "last.sh": "echo \\\r\n started\r\n",
        },
    ],
    ids=[
        *["script", "bash", "saved on Windows", "letter case", "python", "base", "shebang", "renamed folder"],
        *["a second pair", "renamed with a base", "renamed with no entry", "Windows scripts that find each other"],
    ],
)
def test_a_folder_starts_as_it_comes_with_no_file_executable(files):
    assert output_of(folder_with(files)) == "started"


def test_the_bot_gets_the_booters_settings_and_none_of_our_secrets(monkeypatch):
    monkeypatch.setenv("PERSONAS_KEY", "the archive's")
    monkeypatch.setenv("SERVER_SECRET", "another server's")
    entry = "\ufeff" + json.dumps(ENTRY | {"name": "a'\"$(touch x)/"}, indent=1).replace("\n", "\r\n")
    script = 'echo "$BOT_NAME|$BOT_AUTHORS|$BOT_COUNTRY_CODES|$SERVER_URL|$PERSONAS_KEY$SERVER_SECRET"'
    folder = folder_with({"My Bot.json": entry, "My Bot.sh": script})
    assert output_of(folder) == "a'\"$(touch x)/|A, B|dk|ws://127.0.0.1:1|"
    assert not (folder / "x").exists()


def test_no_secret_of_any_kind_is_inherited(monkeypatch):
    for name in ("PERSONAS_KEY", "SERVER_SECRET", "CONTROLLER_SECRET", "GH_TOKEN", "DB_PASSWORD", "Some_Api_Key"):
        monkeypatch.setenv(name, "hush")
    monkeypatch.setenv("PERSONAS_ARCHIVE", "http://hush@127.0.0.1:1")
    monkeypatch.setenv("MY_ARCHIVE", "http://127.0.0.1:1/?key=hush")
    monkeypatch.setenv("MY_BOTS_GUN", "knn")
    seen = output_of(folder_with({"My Bot.sh": "env | grep -e hush -e MY_BOTS"}))
    assert seen == "MY_BOTS_GUN=knn"


def test_a_start_script_that_installs_another_api_changes_only_its_own_python(monkeypatch):
    monkeypatch.setenv("PATH", os.pathsep.join([str(Path(sys.executable).parent), os.defpath]))  # ours is activated
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(sys.path))  # as in a worker
    show = "python -c \"import importlib.metadata as m; print(m.version('robocode-tank-royale'))\""
    wheel = "robocode_tank_royale-0.0.1-py3-none-any.whl"
    # The script checks whose pip it has, so that a failure of this test cannot harm the Python that runs it.
    install = f"[[ $(command -v pip) == */personas-bot-* ]] && pip install -q --no-index {wheel} >/dev/null 2>&1"
    folder = folder_with({"My Bot.sh": f"{show}; {install}; {show}"})
    with zipfile.ZipFile(folder / wheel, "w") as files:
        about = "robocode_tank_royale-0.0.1.dist-info"
        files.writestr(f"{about}/METADATA", "Metadata-Version: 2.1\nName: robocode-tank-royale\nVersion: 0.0.1\n")
        files.writestr(f"{about}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        files.writestr(f"{about}/RECORD", "")
    ours = version("robocode-tank-royale")
    assert output_of(folder).split() == [ours, "0.0.1"]
    assert version("robocode-tank-royale") == ours


def test_a_copy_finds_what_lies_around_the_folder_and_leaves_nothing():
    Path("bots/lib").mkdir(parents=True)
    Path("bots/lib/near").write_text("near ")
    Path("far").write_text("far ")
    script = "cat ../lib/near ../../far; echo x > data/kept; echo x > linked/too; pwd"
    folder = folder_with({"Bot.sh": script}, "bots/Bot")
    (folder / "data").mkdir()
    (folder / "linked").symlink_to("data")
    near, far, copy = output_of(folder).split(maxsplit=2)
    assert (near, far) == ("near", "far")
    assert not Path(copy).exists()
    assert list((folder / "data").iterdir()) == []
    assert Path("bots/lib/near").exists()


def test_the_hash_follows_the_content_and_not_the_place(monkeypatch):
    folder = folder_with({"My Bot.py": "one"})
    twin = Path(shutil.copytree(folder, "elsewhere/My Bot"))
    (twin / "__pycache__").mkdir()
    (twin / "__pycache__" / "stale.pyc").touch()
    hashes = [BotFolder.open(each).content_hash for each in (folder, twin)]
    (twin / "My Bot.py").write_text("two")
    assert hashes[0] == hashes[1] != BotFolder.open(twin).content_hash
    monkeypatch.setattr("soak.opponents.bot_files.MAX_BYTES", 2)
    with pytest.raises(PersonasError, match="limit"):
        BotFolder.open(folder)


@pytest.mark.parametrize(("file", "program"), [("Bot.java", "java"), ("Bot.jar", "java"), ("Bot.csproj", "dotnet")])
def test_other_platforms_start_with_their_own_runtime(file, program):
    assert BotFolder.open(folder_with({file: ""}, "Bot")).command[0] == program


@pytest.mark.parametrize(
    ("files", "complaint"),
    [
        ({}, "has no My Bot.sh"),
        ({"My Bot.json": "{"}, "My Bot.json does not describe a bot: Invalid JSON"),
        ({"My Bot.json": '{"name": []}'}, "name: Input should be a valid string"),
        (
            {"A.json": json.dumps(ENTRY), "A.py": "", "B.json": json.dumps(ENTRY), "B.py": ""},
            "holds the files of A and B; name the folder after",
        ),
        ({"My Bot.json": '{"teamMembers": ["A", "B"]}'}, "is a team"),
    ],
)
def test_a_folder_that_cannot_start_says_why(files, complaint):
    with pytest.raises(PersonasError, match=complaint):
        BotFolder.open(folder_with(files))


def test_a_near_miss_points_at_the_bot():
    folder = folder_with({"My Bot.json": "{}", "My Bot.sh": ""})
    with pytest.raises(PersonasError, match="such as My Bot"):
        BotFolder.open(".")
    with pytest.raises(PersonasError, match="give its folder"):
        BotFolder.open(folder / "My Bot.sh")
