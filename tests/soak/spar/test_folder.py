import json
import subprocess
from pathlib import Path

import pytest

from personas.errors import PersonasError
from soak.spar.folder import BotFolder

ENTRY = {"name": "My Bot", "version": "1.0", "authors": ["A", "B"], "countryCodes": ["dk"], "license": "MIT"}


def folder_with(files, name="My Bot"):
    folder = Path(name)
    folder.mkdir()
    for file, content in files.items():
        (folder / file).write_bytes(content.encode())
    return folder


def output_of(folder):
    bot = BotFolder.open(folder)
    environment = bot.environment("ws://127.0.0.1:1")
    return subprocess.run(bot.command, cwd=bot.path, env=environment, capture_output=True, text=True).stdout.strip()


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
    ],
    ids=["script", "bash", "saved on Windows", "letter case", "python", "base", "shebang", "renamed folder"],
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


@pytest.mark.parametrize(("file", "program"), [("Bot.java", "java"), ("Bot.jar", "java"), ("Bot.csproj", "dotnet")])
def test_other_platforms_start_with_their_own_runtime(file, program):
    assert BotFolder.open(folder_with({file: ""}, "Bot")).command[0] == program


@pytest.mark.parametrize(
    ("files", "complaint"),
    [
        ({}, "has no My Bot.sh"),
        ({"My Bot.json": "{"}, "My Bot.json does not describe a bot: Invalid JSON"),
        ({"My Bot.json": '{"name": []}'}, "name: Input should be a valid string"),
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
