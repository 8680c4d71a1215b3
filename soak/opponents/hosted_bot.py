"""An outside bot, from the moment that it joins: booted by us from its folder, or started by hand."""

import select
import socket
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from secrets import token_urlsafe

from personas.bot import SERVER_BEHAVIOR_VERSION
from personas.errors import PersonasError
from personas.game.arena.messages import Message
from soak.opponents import inbound
from soak.opponents.causes import causes
from soak.opponents.conduct import Conduct, CrashDetector
from soak.opponents.connection import POLL_SECONDS, BotConnection, Disconnected, Misbehaved
from soak.opponents.folder import BotFolder
from soak.opponents.process import BotProcess
from soak.opponents.turn_timer import TurnTimer

LOOPBACK = "127.0.0.1"
SERVER_VERSION = "1.4.0"  # whose messages we speak: that of the bot API that we depend on
MAX_INTENTS_PER_TURN = 1000

_OUTPUT_LINES = 30
_MOST_FLOODS_IN_A_ROW = 100
_FAREWELL_SECONDS = 2.0
_OPENING_SECONDS = 5.0
_DYING_SECONDS = 3.0
# Some clients answer a round's last tick, and the official APIs do unless they died. Waiting for that answer keeps it
# from being taken for the next round's first; a bot that has once stayed silent is waited for only briefly.
_LAST_TICK_SECONDS = 0.5
_SILENT_LAST_TICK_SECONDS = 0.05
_STRAGGLER_SECONDS = 0.005
_GAME_OVER = 4000  # a close code of our own: after an ordinary one, the official Python API waits for ever


@dataclass(frozen=True)
class Timeouts:
    """Seconds that a bot may take. Setting `cancelled` ends every wait."""

    boot: float = 60.0
    turn: float = 10.0
    cancelled: threading.Event = field(default_factory=threading.Event)


class BotFault(PersonasError):
    """The bot hung, crashed or sent nonsense. `output` holds the last lines that it printed."""

    def __init__(self, message: str, output: str = "") -> None:
        self.summary = message
        self.output = output.rstrip().splitlines()[-_OUTPUT_LINES:]
        said = [
            line.strip() for line in self.output if not line.lstrip().startswith(("at ", "... "))
        ]  # no stack frames
        super().__init__(message + (f". Its output ended: {said[-1][:200]}" if said else ""))


class Cancelled(Exception):
    pass


class HostedBot:
    """It has a folder and a process unless it was started by hand."""

    def __init__(self, timeouts: Timeouts, folder: BotFolder | None = None, process: BotProcess | None = None) -> None:
        self.name = folder.name if folder else "that connected"
        self.version = ""
        self.is_droid = False
        self.colours: Mapping[str, str] = {}  # of its latest intent
        self._timeouts = timeouts
        self._floods = 0
        self._turn_timeout = timeouts.turn
        self._timer = TurnTimer(timeouts.turn)
        self._crashes = CrashDetector()
        self._tick: Message = {}
        self._last_tick_seconds = dict.fromkeys((True, False), _LAST_TICK_SECONDS)
        self._blame = _Blame(self._fault)
        self._folder, self._process = folder, process
        self._recent_api = False
        self._asked_too_much = False  # it has yet to answer after a message that the oldest APIs do not know
        self._connection: BotConnection

    @property
    def full_name(self) -> str:
        return f"{self.name} {self.version}".rstrip()

    @property
    def is_alive(self) -> bool:
        return bool(self._tick["botState"]["energy"] >= 0)

    def join(
        self, listener: socket.socket, seconds: float, exit_stack: ExitStack, waiting: Sequence["HostedBot"] = ()
    ) -> None:
        """Waits for the bot to connect and introduce itself. Those `waiting` have done so already."""
        deadline = time.monotonic() + seconds
        listener.settimeout(POLL_SECONDS)
        while True:
            self._watch()
            for other in waiting:
                other.keep_alive()
            if time.monotonic() > deadline:
                raise Misbehaved(f"did not connect to the address in SERVER_URL within {seconds:g} s")
            try:
                connection, _ = listener.accept()
            except TimeoutError:
                continue
            self._connection = BotConnection(connection, self._watch)
            exit_stack.callback(self._close)
            if self._connection.open(_OPENING_SECONDS):
                break
            self._connection.close()  # a script that checks whether the port is up, say
        listener.close()
        self._shake_hands()

    def _close(self) -> None:
        if self._recent_api:
            self._connection.close(_GAME_OVER)
        else:
            self._connection.close()

    def _shake_hands(self) -> None:
        self._send({
            "sessionId": token_urlsafe(16),
            "name": "Personas",
            "variant": "Tank Royale",
            "version": SERVER_VERSION,
            "behaviorVersion": SERVER_BEHAVIOR_VERSION,
            "gameTypes": ["classic", "1v1", "melee", "twinduel"],
            "features": {"debugMode": False, "breakpointMode": False},
            "type": "ServerHandshake",
        })  # fmt: skip
        self._asked_too_much = True
        handshake = self._expect("BotHandshake")
        self._asked_too_much = False
        self.name, self.version = handshake["name"], handshake.get("version") or ""
        self._recent_api = "isDroid" in handshake  # as the official ones say, from 0.20 on
        if self._recent_api:
            self._last_tick_seconds[False] = _STRAGGLER_SECONDS
        self.is_droid = bool(handshake.get("isDroid"))
        if handshake.get("debuggerAttached") and self._process is None:
            self._turn_timeout = float("inf")  # it may rest at a breakpoint

    def start_game(self, message: Message) -> None:
        self._timer, self._crashes = TurnTimer(self._turn_timeout), CrashDetector()
        self._send(message)
        self._expect("BotReady")

    def send_tick(self, tick: Message) -> None:
        turn = tick["turnNumber"]
        if turn == 1:
            self._send({"roundNumber": tick["roundNumber"], "type": "RoundStartedEvent"})
        elif self._timer.silent_turns:
            self._send({"turnNumber": turn - 1, "type": "SkippedTurnEvent"})
        # The official APIs now and then answer twice. Taken for this tick's answer, that would put the bot a turn late.
        if self._intent(_STRAGGLER_SECONDS if turn == 1 else 0) is not None and self._timer.silent_turns:
            self._timer.answered()
        self._tick = tick
        tick["enemyCount"] = tick["botState"]["enemyCount"]  # where the APIs up to 0.26.0 read it
        self._timer.start(tick["roundNumber"], turn)
        self._send(tick)

    def answer(self) -> Message | None:
        """Its intent for the last tick, or None if it skipped the turn."""
        intent = self._intent(self._timer.seconds_left())
        if intent is None:
            self._timer.skipped()
            return None
        if self._timer.silent_turns:  # this may be the late answer to an earlier tick, with the right one behind it
            intent = inbound.merged(intent, self._intent(_STRAGGLER_SECONDS) or {})
        self._timer.answered()
        self._asked_too_much = False
        if self._tick["botState"]["energy"] > 0:
            self._crashes.read_intent(intent)
        self.colours = inbound.colours(*map(intent.get, inbound.COLOUR_FIELDS))
        return intent

    def keep_alive(self) -> None:
        """For a bot that has nothing to answer. Its library would hang up if its pings went unanswered."""
        with self.blamed():
            self._intent(0)

    def end_round(self, clock: Message, results: Message, *, last: bool) -> None:
        alive = self.is_alive
        if last and (seconds := self._timer.seconds_to_prove_alive()) is not None and self._intent(seconds) is None:
            raise self._timer.gone()
        if self._tick["turnNumber"] == clock["turnNumber"] and self._intent(self._last_tick_seconds[alive]) is None:
            self._last_tick_seconds[alive] = min(self._last_tick_seconds[alive], _SILENT_LAST_TICK_SECONDS)
        self._crashes.end_round()
        self.colours = {}
        ending = [clock | {"results": results, "type": "RoundEndedEventForBot"}]
        if last:
            self._crashes.end_battle(self._process.output if self._process else "")
            ending.append({"numberOfRounds": clock["roundNumber"], "results": results, "type": "GameEndedEventForBot"})
        self._asked_too_much = clock["roundNumber"] == 1
        self._send(*ending)

    def conduct(self) -> Conduct:
        timer, crashes = self._timer, self._crashes
        variables = (self._folder.withheld, self._folder.unread, tuple(self._folder.knobs)) if self._folder else ()
        counts = timer.skipped_turns, timer.slow_turns
        return Conduct(self.name, *counts, crashes.idle, crashes.errors, timer.turns, *variables)

    def _send(self, *messages: Message) -> None:
        if self._timeouts.cancelled.is_set():
            raise Cancelled
        for message in messages:
            self._connection.send(message)

    def _expect(self, kind: str) -> Message:
        """The next message of that kind. Intents left over from the last battle are passed over."""
        deadline = time.monotonic() + self._turn_timeout
        while (left := deadline - time.monotonic()) > 0 and (text := self._connection.receive(left)) is not None:
            message = inbound.parse(text)
            if message["type"] == kind:
                return message
            if (kind, message["type"]) != ("BotReady", "BotIntent"):
                raise Misbehaved(f"sent a {message['type']} where a {kind} was due")
        raise Misbehaved(f"sent no {kind} within {self._turn_timeout:g} s")

    def _intent(self, timeout: float) -> Message | None:
        """This turn's intent, or None if there was none in time. Further ones override the fields that they set."""
        intent: Message | None = None
        for _ in range(MAX_INTENTS_PER_TURN):
            text = self._connection.receive(timeout if intent is None else 0)
            if text is None:
                self._floods = 0
                return intent
            message = inbound.parse(text)
            if message["type"] != "BotIntent":
                raise Misbehaved(f"sent a {message['type']} where a BotIntent was due")
            if message.get("stdErr"):
                self._crashes.read_errors(message["stdErr"])
            intent = message if intent is None else inbound.merged(intent, message)
            if timeout and not self._connection.has_message:
                return intent  # any more are read before the next tick
        # Between rounds, some bots answer in a loop until the next tick comes. Only a flood that goes on is a fault.
        self._floods += 1
        if self._floods >= _MOST_FLOODS_IN_A_ROW:
            raise Misbehaved(f"keeps sending over {MAX_INTENTS_PER_TURN:,} intents a turn")
        return intent

    def _watch(self) -> None:
        if self._timeouts.cancelled.is_set():
            raise Cancelled
        if self._process and (status := self._process.exit_status()) is not None:
            raise Misbehaved(f"exited with status {status}")

    def blamed(self) -> AbstractContextManager[None]:
        """Turns misbehaviour into the error that the user sees."""
        return self._blame

    def _fault(self, misbehaviour: Misbehaved) -> BotFault:
        what, output = str(misbehaviour), self._crashes.errors
        reasons = []
        if self._process and self._folder:
            if isinstance(misbehaviour, Disconnected):
                self._connection.close()  # a crashing bot waits for this before it prints why
                if (status := self._process.exit_status(_DYING_SECONDS)) is not None:
                    what = f"exited with status {status}"
            self._process.stop()
            output = self._process.output or output
            reasons = causes(self._folder, "\n".join([self._process.first_output, output, self._crashes.errors]))
        round_number, turn = self._timer.unanswered
        when = f"in round {round_number}, turn {turn}" if turn else "before the battle"
        if not self._recent_api and self._asked_too_much:
            reasons.append("Bot APIs before 0.19 fail at this point, and cannot be hosted; if it has one, upgrade it")
        return BotFault(". ".join([f"{when}, the bot {self.name} {what}", *reasons]), output)


@dataclass(frozen=True)
class _Blame(AbstractContextManager[None]):
    """A class, as it is entered twice a turn and a generator would cost ten times as much."""

    fault: Callable[[Misbehaved], BotFault]

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        if isinstance(error, Misbehaved):
            raise self.fault(error) from None


def note_prompt_answers(bots: Iterable[HostedBot]) -> None:
    """Waits as long as the official server would, so that no bot is called slow for the time spent on another."""
    silent = {bot._connection: bot._timer for bot in bots}
    while silent and (left := max(timer.official_seconds_left() for timer in silent.values())) > 0:
        for connection in select.select(list(silent), [], [], left)[0]:
            silent.pop(connection).arrived()


@contextmanager
def booted(
    folder: BotFolder,
    timeouts: Timeouts,
    copy: Path | None = None,
    variables: Mapping[str, str] = {},
    waiting: Sequence[HostedBot] = (),
) -> Iterator[HostedBot]:
    """Starts the folder's bot, from a fresh copy unless it is given one, and leaves no process of it behind."""
    with ExitStack() as stack:
        listener = stack.enter_context(socket.create_server((LOOPBACK, 0)))
        process = BotProcess(folder, {**variables, "SERVER_URL": f"ws://{LOOPBACK}:{listener.getsockname()[1]}"}, copy)
        stack.callback(process.stop)
        bot = HostedBot(timeouts, folder, process)
        with ExitStack() as connection:
            with bot.blamed():
                bot.join(listener, timeouts.boot, connection, waiting)
            yield bot
        # A bot may save what it learned when the game ends, so let it leave by itself.
        process.exit_status(_FAREWELL_SECONDS)


@contextmanager
def awaited(port: int, timeouts: Timeouts, announce: Callable[[str], None]) -> Iterator[HostedBot]:
    """Waits, for as long as it takes, for a bot that is started by hand. `announce` is given the address."""
    with ExitStack() as stack:
        try:
            listener = stack.enter_context(socket.create_server((LOOPBACK, port)))
        except OSError as error:
            raise PersonasError(f"cannot listen on port {port} ({error.strerror}); choose one with --port") from None
        announce(f"ws://{LOOPBACK}:{listener.getsockname()[1]}")
        bot = HostedBot(timeouts)
        with bot.blamed():
            bot.join(listener, float("inf"), stack)
        yield bot
