"""Fights a gauntlet's battles, and sums up whatever has been fought."""

import random
import re
import time
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from statistics import fmean

from archive_server.gauntlets import Gauntlet, GauntletRow, recordings_folder
from personas.errors import PersonasError
from personas.game.battle import BattleResult
from personas.game.measures import in_words, mean_measures
from personas.game.recorder import SUFFIX
from personas.game.setup import Setup
from personas.persona import Persona
from personas.version import GOLDEN_DIGEST
from soak.formats import ROLE_GENES
from soak.lab.entrants import told_apart
from soak.lab.gauntlet import scores
from soak.lab.gauntlet.changes import Changes, changes, last_version
from soak.lab.gauntlet.cures import cure_command
from soak.lab.gauntlet.diagnosis import diagnose
from soak.lab.gauntlet.even import EvenSearch
from soak.lab.gauntlet.evidence import StudiedBout, StudiedResult, studied
from soak.lab.gauntlet.matchup import Exchange, stand_ins
from soak.lab.progress import Progress
from soak.lab.styles import picked_styles
from soak.lab.trial import Lab, Stopped, Trial
from soak.opponents.bout import Bout, Entrant, version_of
from soak.opponents.stock import opponent
from soak.roster import starters
from soak.who import starter
from soak.workers.pool import BoutQueue

# An opponent's strength is its share against these, one of each way to play.
_YARDSTICKS = [opponent(name) for name in ("rammer", "oscillator", "surfer", "matcher", "sentry", "veteran")]
_ROUNDS = 5
_EVEN_ROUNDS = 10  # as `battle` and `spar` have it, since both sides may learn
_EVEN_AT_ONCE = 2  # whatever the cores, so that a seed fixes a persona's gauntlet
_EVEN_PER_BATTLE = 4
_EVEN_TURNS_PER_BATTLE = 70_000  # two bots that can hardly hit each other take five times as long
_LEAST_EVEN_BATTLES = 6
_MOST_EVEN_BATTLES = 100
_MOST_STAND_IN_BATTLES = 10  # of each, against each opponent

_Job = tuple[Bout, Callable[[BattleResult], None]]


def lineup(location: str | Path, styles: int) -> list[Persona]:
    picked = [style.persona for style in picked_styles(location, styles)] if styles else []
    everyone = [*picked, *(starter(cell).persona for cell in starters())]
    everyone = [replace(each, genome=each.genome.replace(ROLE_GENES)) for each in everyone]
    return list({persona.identity: persona for persona in everyone}.values())


@dataclass(frozen=True)
class GauntletResult:
    report: Gauntlet
    changes: Changes | None
    folder: Path  # of its recordings
    failure: PersonasError | None  # what ended it early, unless that was the user
    commands: dict[str, str]  # that would test a cure, by the finding's topic


@dataclass
class _Row:
    opponent: Persona
    recording: str
    results: dict[int, BattleResult] = field(default_factory=dict)  # by battle; the first is the recorded one
    strengths: list[float] = field(default_factory=list)
    stand_ins: dict[str, dict[int, BattleResult]] = field(default_factory=dict)  # by name, and by battle

    @property
    def fought(self) -> list[BattleResult]:
        return _in_order(self.results)


class GauntletRun:
    def __init__(
        self,
        trial: Trial,
        subject: Entrant,
        opponents: list[Persona],
        *,
        even: Persona,
        rounds: int | None,
        battles: int,
    ) -> None:
        self.id = trial.id
        self.folder = recordings_folder(trial.store.location, self.id)
        self._subject, self._rival, self._battles, self._seed = subject, even, battles, trial.seed
        self._recorded_before = {each.name for each in self.folder.glob(f"*{SUFFIX}")}
        self._rounds = rounds or _ROUNDS
        self._waiting: deque[_Job] = deque()
        self._rows = [_Row(each, _file_name(number, each.name)) for number, each in enumerate(opponents, 1)]
        most = min(_LEAST_EVEN_BATTLES + _EVEN_PER_BATTLE * battles, _MOST_EVEN_BATTLES)
        self._even = EvenSearch(even.name[:200], most, rounds or _EVEN_ROUNDS)
        self._even_turns_left = _EVEN_TURNS_PER_BATTLE * battles
        self._even_step: list[tuple[float, float]] | None = None  # the results so far of the battles under way

    @property
    def results(self) -> list[BattleResult]:
        """Against the lineup."""
        return [result for row in self._rows for result in row.fought]

    @property
    def progress(self) -> Progress:
        """The subject's rounds so far, and in all."""
        even = self._even
        done = len(self.results) * self._rounds + len(even.fought) * even.rounds
        even_battles = len(even.fought) if even.is_done else even.most_battles
        return Progress(done, len(self._rows) * self._battles * self._rounds + even_battles * even.rounds, "rounds")

    def fight(self, pool: BoutQueue) -> None:
        """A battle that fails raises, and those before it are kept."""
        self.folder.mkdir(parents=True, exist_ok=True)
        waiting = self._waiting
        waiting.extend(self._row_jobs())
        while waiting or pool.pending or not self._even.is_done:
            # Each of its steps waits for the last, so the search runs beside the rows, once they have all been met.
            if self._even_step is None and not self._even.is_done and all(row.results for row in self._rows):
                waiting.extendleft(self._even_jobs())
            while waiting and pool.pending <= pool.workers:
                pool.submit(*waiting.popleft())
            outcomes = pool.collect()
            for outcome in outcomes:
                if outcome.result:
                    outcome.tag(outcome.result)
            if failure := next((outcome.failure for outcome in outcomes if outcome.failure), None):
                raise PersonasError(failure)

    def _row_jobs(self) -> Iterator[_Job]:
        for battle in range(self._battles):
            for row in self._rows:
                sides = (
                    self._subject,
                    row.opponent,
                    self._rounds,
                    self._seed_for(row.opponent.identity, battle),
                    Setup(),
                )
                bout = Bout(*sides) if battle else StudiedBout(*sides, record=self.folder.resolve() / row.recording)
                yield bout, partial(self._note_result, row, battle, bout)
                for yardstick in [] if battle else _YARDSTICKS:
                    yield Bout(row.opponent, yardstick, min(self._rounds, 10)), partial(_note_strength, row)

    def _note_result(self, row: _Row, battle: int, bout: Bout, result: BattleResult) -> None:
        """What a recording shows is not stored, so a battle that was recalled has it read again."""
        if bout.record and not isinstance(result, StudiedResult):
            result = studied(result, bout.record)
        row.results[battle] = result
        for name, persona in stand_ins(result).items() if battle < _MOST_STAND_IN_BATTLES else ():
            note = partial(row.stand_ins.setdefault(name, {}).__setitem__, battle)
            self._waiting.appendleft((Bout(persona, row.opponent, min(bout.rounds, 35), bout.seed), note))

    def _even_jobs(self) -> list[_Job]:
        skill, fought = self._even.skill(), len(self._even.fought)
        step = self._even_step = []

        def take(result: BattleResult) -> None:
            step.append((skill, result.share))
            self._even_turns_left -= result.turns
            if len(step) == _EVEN_AT_ONCE:
                for each in sorted(step):
                    self._even.tell(*each)
                if self._even_turns_left <= 0:
                    self._even.most_battles = min(self._even.most_battles, _LEAST_EVEN_BATTLES)
                self._even_step = None

        rival, seeds = replace(self._rival, skill=skill), [self._seed_for(fought, at) for at in range(_EVEN_AT_ONCE)]
        return [(Bout(self._subject, rival, self._even.rounds, seed, Setup()), take) for seed in seeds]

    def _seed_for(self, *purpose: object) -> int:
        """It follows the opponent, not its place, so that two versions meet it from the same starts."""
        return random.Random(f"{self._seed} {purpose}").getrandbits(53)

    def report(self) -> Gauntlet | None:
        """None before the first battle has ended."""
        met = [row for row in self._rows if row.results]
        if not met:
            return None
        shares = [[result.share for result in row.fought] for row in met]
        rated = {at: fmean(row.strengths) for at, row in enumerate(met) if len(row.strengths) == len(_YARDSTICKS)}
        line = scores.predicted_shares([fmean(shares[at]) for at in rated], list(rated.values()))
        predicted = dict(zip(rated, line or [], strict=False))
        rows = [
            GauntletRow(
                opponent=row.opponent.name[:200],
                identity=" ".join(map(str, row.opponent.identity)),
                description=in_words(mean_measures(result.sides[1].measures for result in row.fought)),
                share=interval.mean,
                low=interval.low,
                high=interval.high,
                shares=shares[at],
                predicted=predicted.get(at),
                recording=row.recording if 0 in row.results else None,
            )
            for at, (row, interval) in enumerate(zip(met, scores.row_intervals(shares), strict=True))
        ]
        matchups = [
            Exchange(shown, row.opponent, row.fought, {n: _in_order(each) for n, each in row.stand_ins.items() if each})
            for shown, row in zip(rows, met, strict=True)
        ]
        rows.sort(key=lambda row: row.share)
        subject, results, total = self._subject, self.results, scores.overall(shares)
        return Gauntlet(
            id=self.id,
            name=subject.name[:200] or "unnamed",
            content_hash=version_of(subject),
            is_bot=not isinstance(subject, Persona),
            time=time.time(),
            golden_digest=GOLDEN_DIGEST,
            rounds=self._rounds,
            seed=self._seed,
            finished=self._even.is_done and len(results) == len(self._rows) * self._battles,
            share=total.mean,
            low=total.low,
            high=total.high,
            rows=rows,
            even=self._even.result() if self._even.fought else None,
            findings=diagnose(matchups),
            measures=mean_measures(result.sides[0].measures for result in results),
        )

    def commands(self, report: Gauntlet) -> dict[str, str]:
        opponents, folder = {row.recording: row.opponent for row in self._rows}, self.folder.parent / "personas"
        return {each.topic: cure_command(each, self._subject, opponents, folder) for each in report.leads}

    def drop_unfinished_recordings(self) -> None:
        """For once the pool is closed."""
        for row in self._rows:
            if 0 not in row.results and row.recording not in self._recorded_before:
                (self.folder / row.recording).unlink(missing_ok=True)
        for folder in self.folder, self.folder.parent:
            if folder.is_dir() and not any(folder.iterdir()):
                folder.rmdir()


def run_gauntlet(
    lab: Lab, subject: Entrant, *, even: Persona, styles: int, rounds: int | None, battles: int, seed: int
) -> GauntletResult:
    opponents, failure = lineup(lab.archive, styles), None
    title, sides = told_apart([subject])[0].name, [subject, even, *opponents]
    with lab.trial("gauntlet", title, sides, rounds, seed=seed, create=True) as trial:
        run = GauntletRun(trial, subject, opponents, even=even, rounds=rounds, battles=battles)
        trial.follow(lambda: run.progress)
        try:
            run.fight(trial)
        except PersonasError as error:
            failure = error
        finally:
            trial.stop_fighting()
            run.drop_unfinished_recordings()
        if (report := run.report()) is None:
            assert failure, "a gauntlet has opponents"
            raise failure
        failure, earlier = None if isinstance(failure, Stopped) else failure, None
        try:
            stored = trial.store.read(lambda archive: archive.gauntlets(report.name))
            earlier = last_version(report, sorted(stored, key=lambda each: -each.time))
            trial.store.write(lambda archive: archive.post_gauntlet(report))
        except PersonasError as error:
            failure = PersonasError(f"{f'{failure}; and ' if failure else ''}the gauntlet was not stored: {error}")
        trial.report(f"{report.share:.1%}", finished=report.finished)
    changed = changes(earlier, report) if earlier else None
    return GauntletResult(report, changed, run.folder, failure, run.commands(report))


def _in_order(results: dict[int, BattleResult]) -> list[BattleResult]:
    return [results[battle] for battle in sorted(results)]


def _note_strength(row: _Row, result: BattleResult) -> None:
    row.strengths.append(result.share)


def _file_name(number: int, name: str) -> str:
    return "-".join([f"{number:02}", *re.findall("[a-z0-9]+", name.lower())])[:80] + SUFFIX
