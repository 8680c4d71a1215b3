"""An outside bot, from the moment that it joins: booted by us from its folder, or started by hand."""

import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from secrets import token_urlsafe

from personas.bot import SERVER_BEHAVIOR_VERSION
from personas.errors import PersonasError
from soak.arena.messages import Message
from soak.spar import inbound
from soak.spar.folder import BotFolder
from soak.spar.link import POLL_SECONDS, Disconnected, Link, Misbehaved
from soak.spar.process import BotProcess

LOOPBACK = "127.0.0.1"
SERVER_VERSION = "1.1.0"  # the release whose rules and messages the arena reproduces
MAX_INTENTS_PER_TURN = 1000

_OUTPUT_LINES = 30
_MOST_FLOODS_IN_A_ROW = 100
_FAREWELL_SECONDS = 2.0
_OPENING_SECONDS = 5.0
_DYING_SECONDS = 3.0


@dataclass(frozen=True)
class Patience:
    """Seconds that a bot may take. Setting `cancelled` ends every wait."""

    boot: float = 60.0
    turn: float = 10.0
    cancelled: threading.Event = field(default_factory=threading.Event)


class BotFault(PersonasError):
    """The bot hung, crashed or sent nonsense. `output` holds the last lines that it printed."""

    def __init__(self, message: str, output: str = "") -> None:
        self.summary = message
        self.output = output.rstrip().splitlines()[-_OUTPUT_LINES:]
        super().__init__(message + (f". Its output ended: {self.output[-1].strip()[:200]}" if self.output else ""))


class Cancelled(Exception):
    pass


class Guest:
    def __init__(self, name: str, patience: Patience, process: BotProcess | None) -> None:
        self.name = name
        self.patience = patience
        self._floods = 0
        self.errors = ""  # the tail of what its intents have carried as standard error
        self.turn_timeout = patience.turn
        self._process = process
        self._link: Link

    def join(self, listener: socket.socket, seconds: float, exit_stack: ExitStack) -> None:
        """Waits for the bot to connect and introduce itself."""
        deadline = time.monotonic() + seconds
        listener.settimeout(POLL_SECONDS)
        while True:
            self._watch()
            if time.monotonic() > deadline:
                raise Misbehaved(f"did not connect to the address in SERVER_URL within {seconds:g} s")
            try:
                connection, _ = listener.accept()
            except TimeoutError:
                continue
            self._link = Link(connection, self._watch)
            exit_stack.callback(self._link.close)
            if self._link.open(_OPENING_SECONDS):
                break
            self._link.close()  # a script that checks whether the port is up, say
        listener.close()
        self._shake_hands()

    def _shake_hands(self) -> None:
        self.send({
            "sessionId": token_urlsafe(16),
            "name": "Personas",
            "variant": "Tank Royale",
            "version": SERVER_VERSION,
            "behaviorVersion": SERVER_BEHAVIOR_VERSION,
            "gameTypes": ["classic", "1v1"],
            "features": {"debugMode": False, "breakpointMode": False},
            "type": "ServerHandshake",
        })  # fmt: skip
        handshake = self.expect("BotHandshake")
        self.name = handshake["name"]
        if handshake.get("isDroid"):
            raise Misbehaved("is a droid, which cannot fight without a team")
        if handshake.get("debuggerAttached") and self._process is None:
            self.turn_timeout = float("inf")  # it may rest at a breakpoint

    def send(self, *messages: Message) -> None:
        if self.patience.cancelled.is_set():
            raise Cancelled
        self._link.send(*messages)

    def expect(self, kind: str) -> Message:
        """The next message of that kind. Intents left over from the last battle are passed over."""
        deadline = time.monotonic() + self.turn_timeout
        while (left := deadline - time.monotonic()) > 0 and (text := self._link.receive(left)) is not None:
            message = inbound.parse(text)
            if message["type"] == kind:
                return message
            if (kind, message["type"]) != ("BotReady", "BotIntent"):
                raise Misbehaved(f"sent a {message['type']} where a {kind} was due")
        raise Misbehaved(f"sent no {kind} within {self.turn_timeout:g} s")

    def intent(self, timeout: float) -> Message | None:
        """This turn's intent, or None if there was none in time. Further ones override the fields that they set."""
        intent: Message | None = None
        for _ in range(MAX_INTENTS_PER_TURN):
            text = self._link.receive(timeout if intent is None else 0)
            if text is None:
                self._floods = 0
                return intent
            message = inbound.parse(text)
            if message["type"] != "BotIntent":
                raise Misbehaved(f"sent a {message['type']} where a BotIntent was due")
            if "stdErr" in message:
                self._hear(message["stdErr"])
            intent = message if intent is None else intent | message
        # Between rounds, some bots answer in a loop until the next tick comes. Only a flood that goes on is a fault.
        self._floods += 1
        if self._floods >= _MOST_FLOODS_IN_A_ROW:
            raise Misbehaved(f"keeps sending over {MAX_INTENTS_PER_TURN:,} intents a turn")
        return intent

    def _hear(self, text: str) -> None:
        self.errors = (self.errors + text)[-8192:]
        # The official Python API prints what `run` raised and plays on, idle: a win over that would mean nothing.
        if ", in runnable\n    bot.run()" in text:
            raise Misbehaved("raised an exception from its run method")

    def _watch(self) -> None:
        if self.patience.cancelled.is_set():
            raise Cancelled
        if self._process and (status := self._process.exit_status()) is not None:
            raise Misbehaved(f"exited with status {status}")

    @contextmanager
    def blamed(self, when: Callable[[], str]) -> Iterator[None]:
        """Turns misbehaviour into the error that the user sees."""
        try:
            yield
        except Misbehaved as misbehaviour:
            what, output = str(misbehaviour), self.errors
            if self._process:
                if isinstance(misbehaviour, Disconnected):
                    self._link.close()  # a crashing bot waits for this before it prints why
                    if (status := self._process.exit_status(_DYING_SECONDS)) is not None:
                        what = f"exited with status {status}"
                self._process.stop()
                output = self._process.output
            raise BotFault(f"{when()}, the bot {self.name} {what}", output) from None


@contextmanager
def booted(folder: BotFolder, patience: Patience) -> Iterator[Guest]:
    """Starts the folder's bot, and leaves no process of it behind."""
    with ExitStack() as stack:
        listener = stack.enter_context(socket.create_server((LOOPBACK, 0)))
        process = BotProcess(folder, f"ws://{LOOPBACK}:{listener.getsockname()[1]}")
        stack.callback(process.stop)
        guest = Guest(folder.name, patience, process)
        with ExitStack() as connection:
            with guest.blamed(lambda: "before the battle"):
                guest.join(listener, patience.boot, connection)
            yield guest
        # A bot may save what it learned when the game ends, so let it leave by itself.
        process.exit_status(_FAREWELL_SECONDS)


@contextmanager
def awaited(port: int, patience: Patience, announce: Callable[[str], None]) -> Iterator[Guest]:
    """Waits, for as long as it takes, for a bot that is started by hand. `announce` is given the address."""
    with ExitStack() as stack:
        try:
            listener = stack.enter_context(socket.create_server((LOOPBACK, port)))
        except OSError as error:
            raise PersonasError(f"cannot listen on port {port} ({error.strerror}); choose one with --port") from None
        announce(f"ws://{LOOPBACK}:{listener.getsockname()[1]}")
        guest = Guest("that connected", patience, None)
        with guest.blamed(lambda: "before the battle"):
            guest.join(listener, float("inf"), stack)
        yield guest
