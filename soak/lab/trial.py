"""A trial is a plan of bouts whose results are kept as they come.

`Trial` answers a bout from the store where it can, and sends only the rest to a pool. So a plan that asks for the same
bouts again resumes by itself, a larger one adds to it, and two plans share the bouts that they have in common.
"""

import hashlib
import json
import secrets
import threading
import time
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from importlib import resources
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from archive_server.trials import Kind, StoredTrial, TrialBattle
from personas.errors import PersonasError
from personas.game.battle import BattleResult
from personas.kernel_cache import digest
from personas.persona import Persona
from soak.lab.progress import Meter, Progress
from soak.lab.stored_results import as_text, from_text
from soak.lab.trial_store import TrialStore
from soak.opponents.bout import Bout, Opponent, entrants_of, version_of
from soak.opponents.conduct import Conduct, remarks
from soak.opponents.folder import BotFolder
from soak.opponents.hosting import HostedResult
from soak.workers import Outcome, Pool, open_pool
from soak.workers.pool import BoutQueue

_MOST_SIZES = 1000
_SECONDS_BETWEEN_REPORTS = 10
_SECONDS_BETWEEN_POSTS = 0.5  # quicker battles share a commit


class Stopped(PersonasError):
    """The user asked a trial to stop."""

    def __init__(self, trial: str) -> None:
        super().__init__(f"trial {trial} was stopped")
        self.trial = trial


@dataclass(frozen=True)
class Lab:
    """Where trials are fought and kept, and who is told how they go."""

    archive: str | Path = "personas.db"
    jobs: int | None = None
    scheduler: str | None = None
    warn: Callable[[str], None] = lambda line: None
    show: Callable[[Progress], None] = lambda progress: None
    stop: threading.Event = field(default_factory=threading.Event)

    @contextmanager
    def trial(
        self,
        kind: Kind,
        title: str,
        sides: Sequence[Opponent],
        conditions: object,
        *,
        seed: int | None,
        size: float = 0,
        create: bool = False,
    ) -> Iterator["Trial"]:
        """`sides` and `conditions` say which plan this is.

        With no seed, the plan's last trial goes on if it is unfinished or was smaller than `size`; else one begins.
        """
        outsiders = [each for each in entrants_of(*sides) if not isinstance(each, Persona)]
        if outsiders and self.scheduler is not None:  # a cluster's own users never named them
            raise PersonasError(f"the bot {outsiders[0].name} can only be fought on this machine, not with --scheduler")
        folders = [each.path for each in outsiders if isinstance(each, BotFolder)]
        plan = digest(kind, [version_of(side) for side in sides], conditions, _code_version())
        with (
            TrialStore.open(self.archive, self.warn, keep_out_of=folders, create=create) as store,
            open_pool(self.jobs, self.scheduler, warn=self.warn) as pool,
        ):
            pool.warns_of_bots = False  # a trial says it all at its end, of recalled battles too
            earlier = store.trials(plan=plan)
            if seed is None:
                goes_on = earlier and (not earlier[0].finished or size > max(earlier[0].sizes, default=0))
                seed = earlier[0].seed if goes_on else secrets.randbelow(10**9)
            new = StoredTrial(id=digest(plan, seed)[:12], kind=kind, plan=plan, seed=seed, title=title[:500], time=0)
            stored = next((each for each in earlier if each.id == new.id), new)
            if stored.battles:
                self.warn(f"Going on with trial {stored.id}, which has {stored.battles:,} battles.")
            with Trial(self, store, pool, stored, size) as trial:
                yield trial


@dataclass(frozen=True)
class _Order:
    bout: Bout
    tag: Any
    key: str
    note: str


class Trial(BoutQueue):
    def __init__(self, lab: Lab, store: TrialStore, pool: Pool, stored: StoredTrial, size: float) -> None:
        super().__init__()
        self.id, self.seed, self.store = stored.id, stored.seed, store
        self.looks = 1 + sum(each < size for each in stored.sizes)  # how often a result will have been given
        self._meter: Meter | None = None
        self._progress: Progress | None = None
        self._fought = 0  # in this run
        self._lab, self._pool, self._stored, self._size = lab, pool, stored, size
        self._asked: Counter[str] = Counter()
        self._waiting: deque[_Order] = deque()
        self._recalled: list[Outcome] = []
        self._unposted: list[TrialBattle] = []
        self._conduct: defaultdict[str, list[Conduct]] = defaultdict(list)
        self._started = self._posted = time.monotonic()
        self._seconds_before, self._delivered = stored.seconds, 0
        self._reported = stored.seconds
        self._is_kept, self._is_stopping = True, False

    @property
    def workers(self) -> int:
        return self._pool.workers

    @property
    def depth(self) -> int:
        return self._pool.depth

    @property
    def seconds(self) -> float:
        """Over all its runs."""
        return self._seconds_before + time.monotonic() - self._started

    def follow(self, progress: Callable[[], Progress]) -> None:
        """From now on, this says how far the plan has come."""
        self._meter = Meter(progress, self._fought)

    def submit(self, bout: Bout, tag: Any = None, note: object = None) -> None:
        """A `note` is kept with the result, as JSON, for a plan that cannot be worked out again from the seed."""
        sides = [[version_of(entrant) for entrant in side] for side in bout.sides]
        key = digest(sides, bout.rounds, bout.seed, bout.setup, bout.record, _code_version())
        self._asked[key] += 1  # a bot with dice of its own must fight again, as in a test of it against itself
        key = digest(key, self._asked[key])
        self.pending += 1
        if (bout.record is None or bout.record.exists()) and (stored := self.store.battle(key)):
            self._recalled.append(Outcome(bout, tag, from_text(stored.result), None))
        else:
            if bout.record:
                bout.record.unlink(missing_ok=True)  # a kill may have left half of it
            self._waiting.append(_Order(bout, tag, key, "" if note is None else json.dumps(note)))
            self._feed()

    def collect(self, timeout: float = 1.0) -> list[Outcome]:
        """Once the user has asked for a stop, it gives what is done, and the next call raises `Stopped`."""
        if self._meter:
            self._progress = self._meter.read(self._fought)
            self._lab.show(self._progress)
        outcomes, self._recalled = self._recalled, []
        for outcome in self._pool.collect(0 if outcomes or self._is_stopping else timeout):
            order: _Order = outcome.tag
            if outcome.result:
                self._unposted.append(TrialBattle(bout=order.key, result=as_text(outcome.result), note=order.note))
            self._fought += 1
            outcomes.append(Outcome(order.bout, order.tag, outcome.result, outcome.failure))
        if self._lab.stop.is_set():
            outcomes = [each for each in outcomes if each.result]  # a signal to the process group fails battles
            if self._is_stopping:
                raise Stopped(self.id)
            self._is_stopping = True
        self._feed()
        self.pending -= len(outcomes)
        for outcome in outcomes:
            self._count(outcome)
        if self._unposted and time.monotonic() - self._posted > _SECONDS_BETWEEN_POSTS:
            self._post(finished=False)
        return outcomes

    def noted(self) -> list[tuple[Any, BattleResult]]:
        """The notes and results of the stored battles that have a note, in the order in which they ended."""
        battles = [each for each in self.store.battles(self.id) if each.note]
        self._delivered += len(battles)
        return [(json.loads(each.note), from_text(each.result)) for each in battles]

    @property
    def has_reached_its_size(self) -> bool:
        return self._size <= max(self._stored.sizes, default=0)

    def reach_size(self) -> None:
        self._post(sizes=sorted({*self._stored.sizes, self._size})[-_MOST_SIZES:])

    def is_due_to_report(self) -> bool:
        """True once in a while, so that the console can follow a long trial."""
        if due := self.seconds > self._reported + _SECONDS_BETWEEN_REPORTS:
            self._reported = self.seconds
        return due

    def report(self, summary: str, report: object = None, *, finished: bool) -> None:
        """Keeps what the trial has to say so far."""
        text = to_json(report, inf_nan_mode="null").decode() if report else ""
        self._post(summary=summary[:500], finished=finished, report=text)

    def stop_fighting(self) -> None:
        """Battles under way are dropped, and write no more."""
        self._pool.close()

    def close(self) -> None:
        self._progress = None
        if self._unposted or self._stored.progress:
            self._post()
        for name, conduct in self._conduct.items():
            for line in remarks(name, conduct):
                self._lab.warn(line)

    def _feed(self) -> None:
        while self._waiting and self._pool.room:
            order = self._waiting.popleft()
            self._pool.submit(order.bout, order)

    def _count(self, outcome: Outcome) -> None:
        self._delivered += outcome.result is not None
        if isinstance(outcome.result, HostedResult):
            for entrant, conduct in zip(outcome.bout.entrants, outcome.result.conduct, strict=False):
                if conduct:
                    self._conduct[entrant.name].append(conduct)

    def _post(self, **changes: Any) -> None:
        """A full disk costs the trial its memory; it must not cost this run its result."""
        battles = max(self._stored.battles, self._delivered)
        about = {"time": time.time(), "seconds": self.seconds, "battles": battles, "report": ""}
        about |= {"progress": str(self._progress or ""), "part_done": self._progress.part if self._progress else 0}
        self._stored = self._stored.model_copy(update=about | changes)
        try:
            if self._is_kept:
                self.store.post(self._stored, self._unposted)
        except (PersonasError, OSError) as error:
            self._is_kept = False
            self._lab.warn(f"This trial cannot be stored, so it will not resume: {error}")
        self._unposted, self._posted = [], time.monotonic()


@cache
def _code_version() -> str:
    """Of the brain and the engines. The golden battle is not enough: it runs a few parts, and in the arena alone."""
    folders = [Path(str(resources.files(package))) for package in ("personas", "soak.opponents")]
    files = [file for folder in folders for kind in ("*.py", "*.java") for file in sorted(folder.rglob(kind))]
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
