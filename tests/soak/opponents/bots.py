"""Small bots that speak the protocol themselves, written into folders as a user would have them."""

import json
import shlex
import sys
from pathlib import Path

import psutil

# `answer` gives the text to send for a tick, and may be replaced by the code that is put in.
PROGRAM = """
import json, os, subprocess, sys, time
from websockets.sync.client import connect

def answer(tick):
    return json.dumps({"type": "BotIntent", "turnRate": 5, "targetSpeed": 5, "radarTurnRate": 45, "firepower": 1,
                       "bodyColor": "#0c0", "bulletColor": "#ffff64"})

ordinary = answer
%s
with connect(os.environ["SERVER_URL"]) as server, open("heard.jsonl", "w", buffering=1) as heard:
    for text in server:
        heard.write(text + "\\n")
        message = json.loads(text)
        if message["type"] == "ServerHandshake":
            name = os.environ.get("BOT_NAME", "By hand")
            server.send(json.dumps({"type": "BotHandshake", "sessionId": message["sessionId"], "name": name}))
        elif message["type"] == "GameStartedEventForBot":
            server.send('{"type": "BotReady"}')
        elif message["type"] == "TickEventForBot" and (reply := answer(message)) is not None:
            server.send(reply)
"""
PYTHON = shlex.quote(sys.executable)


def write_bot(name="Circler", code="", *, script=None, entry=None):
    folder = Path.cwd() / name
    folder.mkdir()
    (folder / f"{name}.py").write_text(PROGRAM % code)
    (folder / f"{name}.json").write_text(json.dumps(entry or {"name": name, "version": "1", "authors": ["A test"]}))
    if script:
        (folder / f"{name}.sh").write_bytes(script.encode())
    return folder


def at_turn(turn, statement):
    """Code for a bot that behaves until that turn."""
    return f"def answer(tick):\n    if tick['turnNumber'] == {turn}:\n        {statement}\n    return ordinary(tick)\n"


def heard(folder):
    return [json.loads(line) for line in (folder / "heard.jsonl").read_text().splitlines()]


def processes_in(folder):
    """Those in any copy of it, and their watchdogs."""
    tail = str(Path(*folder.parts[-3:]))
    found = psutil.process_iter(["cwd", "cmdline"])
    return [
        each for each in found if any(is_copy(path, tail) for path in [each.info["cwd"], *(each.info["cmdline"] or [])])
    ]


def is_copy(path, tail):
    return "personas-bot-" in (path or "") and tail in path
