"""The official server's recorded frames, and a server on loopback that plays them to a bot."""

import gzip
import json
import socket
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

PATIENCE = 60


@cache
def _lines(name):
    return gzip.decompress((Path(__file__).parents[2] / "fixtures" / "protocol" / f"{name}.jsonl.gz").read_bytes())


def recorded(name="bot"):
    """Crazy against Ram Fire over two rounds: all that Crazy heard, or a selection of what an observer did."""
    return [json.loads(line) for line in _lines(name).splitlines()]


def short_game(turns=3):
    """The recorded game from its start to its end, with only each round's first few ticks."""
    return [each for each in recorded()[1:] if each["type"] != "TickEventForBot" or each["turnNumber"] <= turns]


@dataclass
class Replay:
    """A step is a message for the bot, or a function of the bot's connection."""

    steps: list
    greeting: dict = field(default_factory=dict)
    bot_secret: str | None = None
    controller_secret: str | None = None
    url: str = ""
    handshake: dict = field(default_factory=dict)
    answers: list = field(default_factory=list)  # (tick, intent)
    observed: threading.Event = field(default_factory=threading.Event)

    def handle(self, connection):
        with suppress(ConnectionClosed):
            connection.send(json.dumps(recorded()[0] | self.greeting))
            handshake = json.loads(connection.recv(PATIENCE))
            is_bot = handshake["type"] == "BotHandshake"
            if (self.bot_secret if is_bot else self.controller_secret) not in (None, handshake.get("secret")):
                connection.close(1008, "Invalid secret")
                self.observed.set()
            elif is_bot:
                self.handshake = handshake
                self._play(connection)
            else:
                for message in recorded("observer")[1:]:
                    connection.send(json.dumps(message))
                self.observed.set()
                connection.recv(PATIENCE)

    def _play(self, connection):
        for step in self.steps:
            if callable(step):
                step(connection)
                continue
            connection.send(json.dumps(step))
            if step["type"] == "GameStartedEventForBot":
                assert json.loads(connection.recv(PATIENCE)) == {"type": "BotReady"}
            elif step["type"] == "TickEventForBot":
                self.answers.append((step, json.loads(connection.recv(PATIENCE))))


def vanish(connection):
    connection.socket.shutdown(socket.SHUT_RDWR)


@contextmanager
def replaying(steps, **options):
    replay = Replay(steps, **options)
    with serve(replay.handle, "127.0.0.1", 0, compression=None) as server:
        replay.url = f"ws://127.0.0.1:{server.socket.getsockname()[1]}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield replay
