"""An export of the starter plays a melee and a twin duel on an official server that you have started. Use idle cores.

    python -m tests.benchmarks.official_server ws://localhost:7654 [--api-jar JAR] [--rounds 10] [--turn-ms 30]

Start it with `--tps -1`, or a round takes minutes.
With the Java API's jar the export is the Java one, and else the plain one. The other bots drive in circles and fire.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from websockets.sync.client import connect

from console.cli.app import run
from personas.game.protocol import game_setup
from personas.game.setup import MELEE, TWIN_DUEL
from tests.soak.opponents.bots import PROGRAM

# The official server wants more of a handshake than our host does.
CIRCLER = (PROGRAM % "").replace(
    '"name": name}',
    '"name": name, "version": "1", "authors": ["Personas"], '
    '**({"teamId": 2, "teamName": "Circlers", "teamVersion": "1"} if "TEAM_ID" in os.environ else {})}',
)


def until(server, kind, wanted=lambda message: True):
    for text in server:
        if f'"{kind}"' in text and (message := json.loads(text))["type"] == kind and wanted(message):
            return message
    raise SystemExit("the server has closed the connection")


def play(game, options, folder):
    kind = ["--java"] * bool(options.api_jar) + ["--team", "booter"] * (game is TWIN_DUEL)
    assert run(["export", "starter", str(folder), "--name", "Ours", *kind]) == 0
    environment = os.environ | {
        "SERVER_URL": options.url,
        "CLASSPATH": str(options.api_jar.resolve() if options.api_jar else ""),
    }
    environment |= {"TEAM_ID": "1", "TEAM_NAME": "Ours-Team", "TEAM_VERSION": "1"} if game is TWIN_DUEL else {}
    commands = [[folder / "Ours" / "Ours.sh"]] * game.team_size
    commands += [[sys.executable, "-c", CIRCLER]] * (game.team_size * (game.sides - 1))
    with ExitStack() as stack, (folder / "printed").open("w") as printed:
        server = stack.enter_context(connect(options.url, proxy=None, max_size=None, open_timeout=120))
        handshake = {"type": "ControllerHandshake", "name": "Personas", "version": "1"}
        server.send(json.dumps(handshake | {"sessionId": until(server, "ServerHandshake")["sessionId"]}))
        for command in commands:
            bot = stack.enter_context(
                subprocess.Popen(command, env=environment, cwd=folder, stdout=printed, stderr=printed)
            )
            stack.callback(bot.terminate)
        bots = until(server, "BotListUpdate", lambda message: len(message["bots"]) == len(commands))["bots"]
        setup = game_setup(game.setup, options.rounds, [game.team_size] * game.sides)
        setup["turnTimeout"] = 1000 * options.turn_ms
        addresses = [{"host": each["host"], "port": each["port"]} for each in bots]
        server.send(json.dumps({"type": "StartGame", "gameSetup": setup, "botAddresses": addresses}))
        rows = until(server, "GameEndedEventForObserver")["results"]
    text = (folder / "printed").read_text()
    if "Exception" in text or "Traceback" in text:
        raise SystemExit(f"a bot failed in the {game.name}:\n{text[:2000]}")
    skipped = text.count("skipped turn ") + sum(map(int, re.findall(r"skipped turns: (\d+)", text)))
    share = sum(row["totalScore"] for row in rows if row["name"].startswith("Ours")) / sum(
        e["totalScore"] for e in rows
    )
    print(f"{game.name}: {share:.1%} of the score among {len(rows)} sides, and {skipped} skipped turns", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("url")
    parser.add_argument("--api-jar", type=Path)
    parser.add_argument("--rounds", type=int, default=10)
    parser.add_argument("--turn-ms", type=int, default=30)
    for each in MELEE, TWIN_DUEL:
        with tempfile.TemporaryDirectory() as work:
            play(each, parser.parse_args(), Path(work))
