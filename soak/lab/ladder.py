"""The mean share over other people's bots, as the rumbles score it. Every WHO meets each opponent on the same seeds."""

import math
import random
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from itertools import combinations
from statistics import fmean

import numpy as np

from archive_server.gauntlets import recordings_folder
from personas.errors import PersonasError
from personas.game.battle import BattleResult, Points
from personas.game.recorder import SUFFIX
from personas.game.setup import DUEL, Game, Setup
from soak.lab.entrants import file_of, listed, rounds_for, told_apart
from soak.lab.progress import Progress
from soak.lab.stats import CONFIDENCE, Interval, bounded, mean_interval, stratified_interval
from soak.lab.trial import Lab, Stopped, Trial
from soak.opponents.bout import Bout, Entrant, Opponent, version_of
from soak.opponents.games import in_game, opposition_in, side_in

MAX_BATTLES = 200_000
_USUAL_BATTLES = 40  # for each WHO, unless the ladder is longer
_MOST_USUAL_BATTLES = 10  # against one opponent
_MOST_FAILED_OPPONENTS = 5  # before a WHO's first result
_RECORDED_OPPONENTS = 3
_RECORDED_ROUNDS = 5


@dataclass(frozen=True)
class LadderRow:
    opponent: str
    file: str | None  # the name of its jar or folder
    share: float
    shares: list[float]
    lost_to: dict[str, float]  # the rest of the score, by what the opponent scored it for
    recording: str | None = None  # of a short fight that does not count, in the trial's `recordings_folder`


@dataclass(frozen=True)
class LadderEntry:
    name: str
    share: float
    low: float
    high: float
    lost_to: dict[str, float]
    rows: list[LadderRow]  # costliest first


@dataclass(frozen=True)
class Difference:
    first: str
    second: str
    difference: float
    low: float
    high: float


@dataclass(frozen=True)
class Failure:
    who: str
    opponent: str
    reason: str


@dataclass(frozen=True)
class LadderResult:
    entries: list[LadderEntry]
    differences: list[Difference]  # their intervals hold together
    interval_over: str  # "battles": against these very opponents; "opponents": with too few battles to tell the noise
    failures: list[Failure]
    battles: int  # that count, for each WHO
    rounds: int
    seed: int
    finished: bool
    trial: str


@dataclass
class _Ladder:
    subjects: Sequence[Opponent]
    opponents: Sequence[Opponent]
    battles: int
    rounds: int
    setup: Setup
    results: dict[tuple[int, int, int], BattleResult] = field(default_factory=dict)  # by WHO, opponent and battle
    failures: list[Failure] = field(default_factory=list)

    @property
    def planned(self) -> int:
        return len(self.subjects) * len(self.opponents) * self.battles

    def fight(self, trial: Trial) -> None:
        trial.follow(lambda: Progress(len(self.results) + len(self.failures), self.planned))
        # In no telling order, so that a part of the ladder is a fair sample of it.
        order = sorted(range(len(self.opponents)), key=lambda at: version_of(self.opponents[at]))
        for battle in range(self.battles):
            for at in order:
                seed = _seed_of(trial, self.opponents[at], battle)
                for who, subject in enumerate(self.subjects):
                    trial.submit(Bout(subject, self.opponents[at], self.rounds, seed, self.setup), (who, at, battle))
        while trial.pending:
            for outcome in trial.collect():
                if outcome.result:
                    self.results[outcome.tag] = outcome.result
                else:
                    self._fail(outcome.tag[0], outcome.bout.second.name, str(outcome.failure))
            if trial.is_due_to_report() and (so_far := self.result(trial, finished=False)):
                _keep(trial, so_far)

    def record_costliest(self, trial: Trial, result: LadderResult) -> LadderResult:
        """The console runs no outside bot, so what it can show must be recorded now."""
        (lead, *others), folder = result.entries, recordings_folder(trial.store.location, trial.id).resolve()
        named, rows = {each.name: each for each in self.opponents}, list(lead.rows)
        rounds = min(self.rounds, _RECORDED_ROUNDS)
        bouts = [
            Bout(
                self.subjects[0],
                each,
                rounds,
                _seed_of(trial, each, 0),
                self.setup,
                folder / (version_of(each) + SUFFIX),
            )
            for each in (named[row.opponent] for row in rows[:_RECORDED_OPPONENTS])
        ]
        trial.follow(lambda: Progress(sum(bool(row.recording) for row in rows), len(bouts), "fights to watch"))
        with suppress(OSError, Stopped):  # the result stands without them
            folder.mkdir(parents=True, exist_ok=True)
            for at, outcome in enumerate(trial.outcomes_of(bouts)):
                if outcome.result and outcome.bout.record:
                    rows[at] = replace(rows[at], recording=outcome.bout.record.name)
        return replace(result, entries=[replace(lead, rows=rows), *others])

    def _fail(self, who: int, opponent: str, reason: str) -> None:
        name = self.subjects[who].name
        self.failures.append(Failure(name, opponent, reason))
        failed = {each.opponent for each in self.failures if each.who == name}
        if len(failed) >= _MOST_FAILED_OPPONENTS and all(key[0] != who for key in self.results):
            raise PersonasError(f"every battle of {name} has failed, against {len(failed)} opponents; {reason}")

    def result(self, trial: Trial, *, finished: bool) -> LadderResult | None:
        """A battle counts once every WHO has fought it, so that their means are over the same battles."""
        everyone = range(len(self.subjects))
        counted = {
            at: battles
            for at in range(len(self.opponents))
            if (battles := [n for n in range(self.battles) if all((who, at, n) in self.results for who in everyone)])
        }
        if not counted:
            return None
        rows = [
            [_row(self.opponents[at], [self.results[who, at, n] for n in counted[at]]) for at in counted]
            for who in everyone
        ]
        entries = [_entry(subject.name, own) for subject, own in zip(self.subjects, rows, strict=True)]
        pairs, differences = list(combinations(everyone, 2)), []
        for one, other in pairs:
            gaps = [list(np.subtract(a.shares, b.shares)) for a, b in zip(rows[one], rows[other], strict=True)]
            gap = _interval(gaps, -1.0, 1 - (1 - CONFIDENCE) / len(pairs))
            names = entries[one].name, entries[other].name
            differences.append(Difference(*names, gap.mean, gap.low, gap.high))
        return LadderResult(
            entries=entries,
            differences=differences,
            interval_over="battles" if _shows_noise(list(counted.values())) else "opponents",
            failures=self.failures,
            battles=sum(map(len, counted.values())),
            rounds=self.rounds,
            seed=trial.seed,
            finished=finished,
            trial=trial.id,
        )


def run_ladder(
    lab: Lab,
    who: Sequence[Entrant],
    against: Sequence[Entrant],
    *,
    game: Game = DUEL,
    rounds: int | None = None,
    battles: int | None = None,
    seed: int = 0,
) -> LadderResult:
    """`battles` are against each opponent. If it is stopped, the result is of what was fought."""
    subjects, opponents = [side_in(game, each) for each in told_apart(who)], opposition_in(game, told_apart(against))
    rounds = rounds_for(subjects, opponents, rounds)
    battles = battles or min(math.ceil(_USUAL_BATTLES / len(opponents)), _MOST_USUAL_BATTLES)
    ladder = _Ladder(subjects, opponents, battles, rounds, game.setup)
    if ladder.planned > MAX_BATTLES:
        raise PersonasError(f"a ladder fights at most {MAX_BATTLES:,} battles, and this one has {ladder.planned:,}")
    title, conditions = (
        f"{listed(subjects)} against {listed(against)}{in_game(game)}",
        (len(subjects), rounds, ladder.setup),
    )
    with lab.trial("ladder", title, [*subjects, *opponents], conditions, seed=seed) as trial:
        stopped = None
        try:
            ladder.fight(trial)
        except Stopped as error:
            stopped = error
        if (result := ladder.result(trial, finished=not stopped)) is None:
            raise stopped or PersonasError(ladder.failures[0].reason)
        if result.finished:
            result = ladder.record_costliest(trial, result)
        _keep(trial, result)
    return result


def _seed_of(trial: Trial, opponent: Opponent, battle: int) -> int:
    return random.Random(f"{trial.seed} {version_of(opponent)} {battle}").getrandbits(53)


def _keep(trial: Trial, result: LadderResult) -> None:
    kept = replace(result, failures=[replace(each, reason="") for each in result.failures])  # it may name a folder
    trial.report(", ".join(f"{each.share:.1%}" for each in result.entries), kept, finished=result.finished)


def _row(opponent: Opponent, results: Sequence[BattleResult]) -> LadderRow:
    shares = [result.share for result in results]
    return LadderRow(
        opponent.name, file_of(opponent), fmean(shares), shares, _mean_by_kind([_lost_to(result) for result in results])
    )


def _lost_to(result: BattleResult) -> dict[str, float]:
    theirs = [asdict(side.points) for side in result.sides[1:]]
    points = {kind: sum(side[kind] for side in theirs) for kind in asdict(Points())}
    return {kind: (1 - result.share) * each / (sum(points.values()) or 1) for kind, each in points.items()}


def _mean_by_kind(losses: Sequence[dict[str, float]]) -> dict[str, float]:
    return {kind: fmean(each[kind] for each in losses) for kind in losses[0]}


def _entry(name: str, rows: Sequence[LadderRow]) -> LadderEntry:
    share, lost_to = _interval([row.shares for row in rows]), _mean_by_kind([row.lost_to for row in rows])
    costliest_first = sorted(rows, key=lambda row: row.share)
    return LadderEntry(name, share.mean, share.low, share.high, lost_to, costliest_first)


def _shows_noise(rows: Sequence[Sequence[object]]) -> bool:
    return 2 * sum(len(row) > 1 for row in rows) > len(rows)


def _interval(rows: Sequence[Sequence[float]], least: float = 0.0, confidence: float = CONFIDENCE) -> Interval:
    """With one battle each, noise cannot be told from how the opponents differ, so the interval takes in both."""
    found = stratified_interval(rows, confidence) if _shows_noise(rows) else mean_interval(map(fmean, rows), confidence)
    return bounded(found, least, confidence)
