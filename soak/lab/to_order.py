"""Opponents to order: personas that play differently, each at the skill at which it takes a given share from a bot."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import chain

from personas.errors import PersonasError
from personas.game.measures import in_words, mean_measures
from personas.persona import Persona
from soak.lab.entrants import rounds_for
from soak.lab.gauntlet.even import EvenSearch
from soak.lab.portrait import fresh_measures
from soak.lab.progress import Progress
from soak.lab.stats import Interval, share_interval
from soak.lab.styles import picked_styles, shipped_styles
from soak.lab.trial import Lab, Trial
from soak.lab.variety import gaps_between
from soak.opponents.bout import Bout, Entrant
from soak.opponents.stock import OPPONENTS

_STYLES_FOR_EACH = 3  # that are looked at


@dataclass(frozen=True)
class _Effort:
    """Battles for one opponent."""

    at_once: int  # whatever the cores, so that a seed fixes the result
    least: int
    most: int
    fresh: int
    doubt: float  # the standard error of its share at which the search ends


_AGAINST_A_PERSONA = _Effort(at_once=6, least=24, most=120, fresh=30, doubt=0.012)
_AGAINST_A_BOT = _Effort(at_once=2, least=10, most=24, fresh=6, doubt=0.025)


@dataclass(frozen=True)
class Ordered:
    name: str
    skill: float
    share: Interval  # that it took, in battles that played no part in setting its skill
    measures: dict[str, float]  # in those battles

    @property
    def description(self) -> str:
        return in_words(self.measures)


@dataclass(eq=False)
class _Candidate:
    persona: Persona
    search: EvenSearch
    is_style: bool  # else a stock opponent, which is tried when the styles run out
    measures: dict[str, float] = field(default_factory=dict)

    @property
    def at_its_skill(self) -> Persona:
        return replace(self.persona, skill=self.search.skill())


class _Order:
    def __init__(self, trial: Trial, against: Entrant, share: float, count: int, rounds: int) -> None:
        self._trial, self._against, self._share, self._count, self._rounds = trial, against, share, count, rounds
        self._effort = _AGAINST_A_PERSONA if isinstance(against, Persona) else _AGAINST_A_BOT
        self._chosen: list[_Candidate] = []
        self._fought = self._tested = 0
        trial.follow(self._progress)

    def _progress(self) -> Progress:
        effort, unfinished = self._effort, [each for each in self._chosen if not self._is_set(each)]
        usual = (effort.least + effort.most) // 2
        left = sum(max(usual - len(each.search.fought), effort.at_once) for each in unfinished)
        left += usual * (self._count - len(self._chosen)) + effort.fresh * (self._count - self._tested)
        return Progress(self._fought, self._fought + left)

    def _bouts(self, candidate: _Candidate, purpose: object, count: int) -> list[Bout]:
        dice = random.Random(f"{self._trial.seed} {candidate.persona.genome.hash} {purpose}")
        return [Bout(candidate.at_its_skill, self._against, self._rounds, dice.getrandbits(53)) for _ in range(count)]

    def _is_set(self, candidate: _Candidate) -> bool:
        search = candidate.search
        return search.is_done or (len(search.fought) >= self._effort.least and search.doubt() <= self._effort.doubt)

    def _step(self, candidates: Sequence[_Candidate]) -> None:
        plan = [
            (each, bout)
            for each in candidates
            for bout in self._bouts(each, len(each.search.fought), self._effort.at_once)
        ]
        skills = {each: each.search.skill() for each in candidates}
        for (each, _), result in zip(plan, self._trial.fight_all(bout for _, bout in plan), strict=True):
            each.search.tell(skills[each], 1 - result.share)
            self._fought += 1

    def choose(self, styles: Sequence[Persona]) -> None:
        """A handicap changes how a persona moves, so the first one's skill is found before the others are compared."""
        first, *waiting = (
            _Candidate(each, EvenSearch(each.name, self._effort.most, self._rounds, 1 - self._share), each in styles)
            for each in {each.genome.hash: each for each in (*styles, *OPPONENTS.values())}.values()
        )
        self._chosen = [first]
        while not self._is_set(first):
            self._step([first])
        while True:
            self._chosen = [each for each in self._chosen if not (self._is_set(each) and each.search.is_off_the_dial())]
            while waiting and len(self._chosen) < self._count:
                self._chosen.append(self._least_like_the_chosen(waiting, first.search.skill()))
                waiting.remove(self._chosen[-1])
            if not (unset := [each for each in self._chosen if not self._is_set(each)]):
                return
            self._step(unset)

    def _least_like_the_chosen(self, waiting: list[_Candidate], skill: float) -> _Candidate:
        offered = [each for each in waiting if each.is_style] or waiting
        both = [*self._chosen, *offered]
        for each in both:
            each.measures = each.measures or fresh_measures(replace(each.persona, skill=skill))
        gaps = gaps_between([each.measures for each in both], [str(each.persona.genome["mover"]) for each in both])
        return offered[int(gaps[len(self._chosen) :, : len(self._chosen)].min(axis=1, initial=2).argmax())]

    def test(self) -> dict[Persona, Ordered]:
        self._count, ordered = len(self._chosen), {}
        bouts = chain.from_iterable(self._bouts(each, "fresh", self._effort.fresh) for each in self._chosen)
        results = self._trial.fight_all(bouts)
        for candidate in self._chosen:
            own = [next(results) for _ in range(self._effort.fresh)]
            self._fought, self._tested = self._fought + len(own), self._tested + 1
            share = share_interval(result.share for result in own)
            measures = mean_measures(result.sides[0].measures for result in own)
            ordered[candidate.at_its_skill] = Ordered(candidate.persona.name, candidate.search.skill(), share, measures)
        return ordered


def order_opponents(
    lab: Lab, against: Entrant, count: int, share: float, *, rounds: int | None = None, seed: int = 0
) -> dict[Persona, Ordered]:
    """Each persona is at its skill. They are fewer than `count` if no skill of the others gives that share."""
    if not 0.05 <= share <= 0.95:
        raise PersonasError(f"--share is a fraction from 0.05 to 0.95, such as 0.5, not {share:g}")
    styles = [each.persona for each in (*picked_styles(lab.archive, _STYLES_FOR_EACH * count), *shipped_styles())]
    rounds = rounds_for(styles, [against], rounds)
    title = f"{count} opponents that take {share:.0%} from {against.name}"
    with lab.trial("order", title, [against, *styles], (count, share, rounds), seed=seed) as trial:
        order = _Order(trial, against, share, count, rounds)
        order.choose(styles)
        ordered = order.test()
        trial.report(f"{len(ordered)} found", list(ordered.values()), finished=True)
    if not ordered:
        raise PersonasError(f"no persona takes about {share:.0%} from {against.name} at any skill; try another --share")
    return ordered
