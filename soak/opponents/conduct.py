"""Whether a hosted bot is really playing. The official APIs print what its code raised, and play on without it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from personas.errors import suggestion
from personas.game.arena.messages import Message
from personas.words import counted
from soak.opponents.connection import Misbehaved
from soak.opponents.variables import withholding

_RUN_RAISED = "raised an exception from its run method"
_CERTAIN_CRASHES = {
    re.compile(r", in runnable\n    bot\.run\(\)"): _RUN_RAISED,
    re.compile(r"coroutine '[^']*\.run' was never awaited"): "has an `async def run`, which the API never runs",
}
# Java and .NET show the same frames for an exception that the bot caught and printed, so these prove nothing alone.
_TRACE_THROUGH_RUN = re.compile(r"\.[Rr]un\(.*\n\s+at .*BaseBotInternals")
_ANY_TRACE = re.compile(r"^Traceback \(most recent call last\)|^\s+at \S.*[:(]", re.MULTILINE)
_COMMANDS = ("targetSpeed", "turnRate", "gunTurnRate", "radarTurnRate")
_FROZEN_TURNS = 30
_KEPT_CHARACTERS = 8192
_ERROR_LINES = 10
_SLOW_SHARE, _SLOW_TURNS = 0.01, 3  # any bot has a slow turn now and then, as when it starts


@dataclass(frozen=True)
class Conduct:
    """What a score does not show of a bot's battle."""

    name: str
    skipped_turns: int
    slow_turns: int  # answers that the official server would not have waited for
    idle: bool  # it never moved or fired
    errors: str  # the tail of what its intents carried as standard error
    turns: int = 0
    withheld: Sequence[str] = ()  # secrets that it would have read
    unread: Sequence[str] = ()  # its knobs and settings
    knobs: Sequence[str] = ()


def warnings(name: str, conduct: Sequence[Conduct]) -> list[str]:
    """Why it may be another bot than its author thinks. The lines are the same however many battles show it."""
    secrets = sorted({variable for each in conduct for variable in each.withheld})
    lines = [f"{name} reads a variable that it did not get. {withholding(each)}." for each in secrets]
    if unread := sorted({knob for each in conduct for knob in each.unread}):
        knobs = {knob for each in conduct for knob in each.knobs}
        hint = next(filter(None, (suggestion(each, knobs) for each in unread if each not in knobs)), ".")
        names = ", ".join(unread)
        lines.append(f"{name} seems never to read {names} from its environment: none of its code asks{hint}")
    if any(each.slow_turns > max(_SLOW_SHARE * each.turns, _SLOW_TURNS) for each in conduct):
        lines.append(
            f"{name} often took over 30 ms for a turn, and was waited for. The official server waits only 30 ms, so "
            "there it would skip those turns and may score less. A busy machine has the same effect."
        )
    return lines


def remarks(name: str, conduct: Sequence[Conduct]) -> list[str]:
    """Lines on what makes a bot's score doubtful, from its conduct in each battle."""
    lines = warnings(name, conduct)
    if errors := next((each.errors for each in conduct if each.errors.strip()), ""):
        lines.append(f"{name} played on after printing errors:")
        lines += [f"  | {line.expandtabs()}" for line in errors.rstrip().splitlines()[-_ERROR_LINES:]]
    if idle := sum(each.idle for each in conduct):
        where = f" in {idle} of {len(conduct)} battles" if len(conduct) > 1 else ""
        lines.append(f"{name} never moved or fired{where}. Unless it means to sit still, its code is not running.")
    if skipped := sum(each.skipped_turns for each in conduct):
        lines.append(f"{name} skipped {counted(skipped, 'turn')}, on which its last intent stood.")
    return lines


class CrashDetector:
    def __init__(self) -> None:
        self.errors = ""
        self.idle = True
        self._suspect = False
        self._commands: list[float] = []
        self._unchanged_turns = 0

    def read_errors(self, text: str) -> None:
        self.errors = (self.errors + text)[-_KEPT_CHARACTERS:]
        for sign, cause in _CERTAIN_CRASHES.items():
            if sign.search(text):
                raise Misbehaved(cause)
        self._suspect |= bool(_TRACE_THROUGH_RUN.search(text))

    def read_intent(self, intent: Message) -> None:
        """For each turn on which the bot had the energy to act."""
        if self.idle:
            self.idle = not (intent.get("targetSpeed") or intent.get("firepower"))
        if self._suspect:
            commands = [intent.get(name) or 0.0 for name in _COMMANDS]
            same = commands == self._commands and not intent.get("firepower")
            self._commands, self._unchanged_turns = commands, self._unchanged_turns + 1 if same else 0

    def end_round(self) -> None:
        if self._unchanged_turns >= _FROZEN_TURNS:
            raise Misbehaved(_RUN_RAISED)
        self._suspect, self._unchanged_turns = False, 0

    def end_battle(self, output: str) -> None:
        if self.idle and _ANY_TRACE.search(f"{self.errors}\n{output}"):
            raise Misbehaved("printed an exception, and never moved or fired")
