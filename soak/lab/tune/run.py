"""A tune from end to end: opponents of the right strength, the search, and a test on battles that chose nothing."""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import cycle, islice
from pathlib import Path
from statistics import fmean

from personas.errors import PersonasError
from personas.game.setup import DUEL, Game
from personas.persona import Persona
from soak.lab.entrants import listed, rounds_for, told_apart
from soak.lab.gauntlet.even import EvenSearch
from soak.lab.progress import Progress
from soak.lab.sequential import verdict_of
from soak.lab.stats import Interval, bounded, mean_interval
from soak.lab.styles import picked_styles
from soak.lab.trial import Lab, Trial
from soak.lab.tune.report import TuneResult, knobs_of
from soak.lab.tune.search import BATCH, Search
from soak.lab.tune.subject import Subject
from soak.opponents import tuned_file
from soak.opponents.bout import Bout, Entrant, Opponent, version_of
from soak.opponents.folder import BotFolder
from soak.opponents.games import in_game, opposition_in, side_in
from soak.tuner import Values
from soak.workers import Outcome

USUAL_SECONDS = 600
_STYLES = 6
_EVEN_BATTLES = 3  # for each style
_TEST_PART = 0.25  # of all the battles
_TEST_PAIRS = (4, 1000)


@dataclass(frozen=True)
class TuneBudget:
    """For the whole tune, its test included. It ends at whichever comes first."""

    battles: float = math.inf
    seconds: float = math.inf

    @property
    def is_timed(self) -> bool:
        return self.seconds < math.inf

    @classmethod
    def of(cls, battles: int | None, minutes: float | None, hours: float | None) -> "TuneBudget":
        for option, value in ("--battles", battles), ("--minutes", minutes), ("--hours", hours):
            if value is not None and not 0 < value <= 1e9:
                raise PersonasError(f"{option} must be a number above 0, not {value}")
        seconds = 60 * (minutes or 0) + 3600 * (hours or 0)
        return cls(battles or math.inf, seconds or (math.inf if battles else USUAL_SECONDS))


@dataclass(frozen=True)
class Tuned(TuneResult):
    who: Entrant  # with the tuned values
    path: Path | None


def run_tune(
    lab: Lab,
    entrant: Entrant,
    opponents: Sequence[Entrant],
    budget: TuneBudget,
    *,
    game: Game = DUEL,
    genes: Sequence[str] = (),
    rounds: int | None = None,
    seed: int = 0,
    out: Path | None = None,
) -> Tuned:
    """With no `opponents`, it meets several styles, each at the skill that makes an even match."""
    subject, name = Subject.of(entrant, genes, melee=game is not DUEL), told_apart([entrant])[0].name
    styles = [] if opponents else [style.persona for style in picked_styles(lab.archive, _STYLES)]
    rounds = rounds_for([side_in(game, entrant)], opposition_in(game, opponents or styles), rounds)
    title = f"{name} against {listed(opponents) if opponents else 'its equals'}{in_game(game)}"
    conditions = rounds, game, bool(styles), [gene.name for gene in subject.space.genes], subject.space.options
    if isinstance(entrant, BotFolder) and entrant.unread:
        lab.warn(
            f"{name} seems never to read {', '.join(entrant.unread)}: tuning a knob that is not read gains nothing."
        )
    sides, size = [entrant, *opponents, *styles], budget.seconds if budget.is_timed else 0
    with lab.trial("tune", title, sides, conditions, seed=seed, size=size) as trial:
        if out:
            tuned_file.require_free_for(out, trial.id)
        tune = _Tune(lab, trial, subject, name, budget, rounds, game)
        result, tuned = tune.run(opposition_in(game, told_apart(opponents) or tune.even_matches(styles)))
        trial.report(f"{100 * result.difference:+.2f}, {result.verdict}", result, finished=True)
    if out:
        tuned_file.save(tuned, out, trial.id)
    return Tuned(**vars(result), who=tuned, path=out)


def _test_pairs(searched: float, opponents: int, room: float = math.inf) -> int:
    """If they go round, each opponent gets as many, so that each weighs the same. `room` is in battles."""
    least, most = _TEST_PAIRS
    wanted = min(max(searched * _TEST_PART / (1 - _TEST_PART) / 2, least), most)
    step = opponents if wanted > opponents else 1
    return max(step * int(min(round(wanted / step), min(room / 2, most) / step)), least)


class _Tune:
    def __init__(
        self, lab: Lab, trial: Trial, subject: Subject, name: str, budget: TuneBudget, rounds: int, game: Game
    ) -> None:
        self._lab, self._trial, self._subject, self._name, self._budget = lab, trial, subject, name, budget
        self._rounds, self._game = rounds, game
        self._before = 0  # battles that found the opponents

    def _bout(self, entrant: Entrant, opponent: Opponent, seed: int) -> Bout:
        return Bout(side_in(self._game, entrant), opponent, self._rounds, seed, self._game.setup)

    def _dice(self, *purpose: object) -> random.Random:
        return random.Random(f"{self._trial.id} {purpose}")

    def even_matches(self, styles: Sequence[Persona]) -> list[Persona]:
        """A lost cause tells nothing, and at 50% a change moves the score most. In any game, duels decide it."""
        searches = [EvenSearch(style.name, _EVEN_BATTLES, self._rounds) for style in styles]
        self._trial.follow(lambda: Progress(self._before, _EVEN_BATTLES * len(styles), "battles to find its equals"))
        dice, me = self._dice("even"), self._subject.entrant
        game = self._game if isinstance(me, BotFolder) and me.team else DUEL  # a team's folder cannot duel
        for _ in range(_EVEN_BATTLES):
            rivals = [replace(style, skill=search.skill()) for style, search in zip(styles, searches, strict=True)]
            bouts = [Bout(me, side_in(game, rival), self._rounds, dice.getrandbits(53)) for rival in rivals]
            for search, result in zip(searches, self._trial.fight_all(bouts), strict=True):
                search.tell(search.skill(), result.share)
                self._before += 1
        return [
            replace(style, skill=search.skill(), name=f"{style.name} at skill {search.skill():g}")
            for style, search in zip(styles, searches, strict=True)
        ]

    def run(self, opponents: Sequence[Opponent]) -> tuple[TuneResult, Persona | BotFolder]:
        trial = self._trial
        search = Search(trial, self._subject, opponents, self._bout, self._lab.warn)
        trial.follow(lambda: self._progress(search))
        for _ in search.run(lambda: self._room(search)):
            if trial.is_due_to_report():
                trial.report("", self._result(search, search.tuner.centre, [], finished=False), finished=False)
        if self._planned(search) < self._budget.battles:
            trial.reach_size()  # a clock cannot be read again, and a resumed test must be of the same values
        best, _ = search.tuner.best()
        tuned = self._subject.at(best)
        pairs = [] if version_of(tuned) == version_of(self._subject.entrant) else self._test(search, tuned)
        return self._result(search, best, pairs, finished=True), tuned

    def _planned(self, search: Search) -> int:
        """The battles that the whole budget has room for, at the pace so far."""
        done = self._before + search.fought
        in_time = done * self._budget.seconds / search.seconds if search.probes else math.inf
        return int(min(self._budget.battles, in_time, 1e9))

    def _room(self, search: Search) -> int:
        if self._budget.is_timed and self._trial.has_reached_its_size and search.probes:
            return 0
        planned, begun = self._planned(search), search.probes + search.under_way
        room = planned - 2 * _test_pairs(planned * (1 - _TEST_PART), len(search.opponents)) - self._before - begun
        return room if begun else max(room, BATCH)

    def _progress(self, search: Search) -> Progress:
        done, planned = self._before + search.fought, self._planned(search)
        if planned < self._budget.battles:
            return Progress(
                done, planned if search.probes else None, seconds_left=self._budget.seconds - search.seconds
            )
        return Progress(done, planned)

    def _test(self, search: Search, tuned: Entrant) -> list[tuple[float, float]]:
        """The shares of the tuned values and the starting ones. Its size is fixed before its first battle."""
        dice, opponents = self._dice("test", search.probes), list(search.opponents.values())
        dice.shuffle(opponents)
        searched = self._before + search.probes
        count = _test_pairs(searched, len(opponents), self._budget.battles - searched)
        meetings = [(opponent, dice.getrandbits(53)) for opponent in islice(cycle(opponents), count)]
        bouts = [self._bout(arm, *meeting) for meeting in meetings for arm in (tuned, self._subject.entrant)]
        outcomes: list[Outcome] = []
        self._trial.follow(lambda: Progress(len(outcomes), len(bouts), "battles of the fresh test"))
        for outcome in self._trial.outcomes_of(bouts):
            outcomes.append(outcome)
            if outcome.failure:
                self._lab.warn(f"In the fresh test, {outcome.failure}")
        both = zip(outcomes[::2], outcomes[1::2], strict=True)
        pairs = [(new.result.share, old.result.share) for new, old in both if new.result and old.result]
        if 2 * len(pairs) <= count or len(pairs) < 2:
            raise PersonasError(f"{count - len(pairs)} of the fresh test's {count} pairs of battles failed")
        return pairs

    def _result(
        self, search: Search, best: Values, pairs: Sequence[tuple[float, float]], *, finished: bool
    ) -> TuneResult:
        knobs = knobs_of(search.tuner, self._subject, best)
        gap = bounded(mean_interval(new - old for new, old in pairs), least=-1.0) if pairs else Interval(0, 0, 0, 0)
        return TuneResult(
            name=self._name,
            genes={name: best[name] for name in self._subject.start if any(knob.name == name for knob in knobs)},
            difference=gap.mean,
            low=gap.low,
            high=gap.high,
            verdict=verdict_of(gap.low, gap.high),
            share=fmean(new for new, _ in pairs) if pairs else None,
            battles=self._before + search.probes + 2 * len(pairs),
            test_battles=2 * len(pairs),
            knobs=knobs,
            opponents=[each.name for each in search.opponents.values()],
            rounds=self._rounds,
            seed=self._trial.seed,
            finished=finished,
            trial=self._trial.id,
        )
