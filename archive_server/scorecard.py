"""Running sums of a persona's samples, and the standing that they give it."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import stdev
from typing import Any, NamedTuple

from archive_server.epoch_spec import EpochSpec
from archive_server.models import Sample, Score, Standing
from personas.roles import Behaviour, Role, role_of
from personas.skills import Skill

ASSUMED_SPREAD = 0.08  # one battle's standard deviation, until an opponent has been met twice
LEAST_PAIRS = 20  # of battles, before their differences tell their own spread
_Z_95 = 1.959964


@dataclass(slots=True)
class Scores:
    """Running sums of one persona's scores against one opponent."""

    samples: int = 0
    score: float = 0.0
    spread: float = 0.0  # squared deviations from the mean

    def add_score(self, score: float) -> None:
        if self.samples:
            self.spread += (score - self.score / self.samples) ** 2 * self.samples / (self.samples + 1)
        self.samples += 1
        self.score += score

    def without(self, part: "Scores") -> "Scores":
        if (samples := self.samples - part.samples) <= 0:
            return Scores()
        score = self.score - part.score
        between = (score / samples - part.score / part.samples) ** 2 * samples * part.samples / self.samples
        return Scores(samples, score, max(self.spread - part.spread - between, 0.0))


ByOpponent = Mapping[Any, Scores]


@dataclass(slots=True)
class Sums(Scores):
    """Selecting or held out: a row of the `tallies` table."""

    tiebreak: float = 0.0
    distance: float = 0.0
    power: float = 0.0
    tank: int = 0
    support: int = 0
    damage: int = 0
    utility: int = 0

    def add(self, score: float, tiebreak: float, taken: Behaviour, role: Role) -> None:
        self.add_score(score)
        self.tiebreak += tiebreak
        self.distance += taken.distance
        self.power += taken.power
        setattr(self, role, getattr(self, role) + 1)


def objective_first(spec: EpochSpec, share: float, survival: float) -> tuple[float, float]:
    """The score and its tiebreak. The swap is its own inverse."""
    return (share, survival) if spec.objective == "share" else (survival, share)


class Scorecard:
    """An opponent counts for its weight on the panel, however many samples it has."""

    def __init__(self, spec: EpochSpec, skill: Skill, target: Role) -> None:
        self.spec, self.skill, self.target = spec, skill, target
        self.selecting: dict[int, Sums] = {}
        self.held_out: dict[int, Sums] = {}
        self.unsaved: set[tuple[int, bool]] = set()  # each an opponent, and whether held out

    def part(self, held_out: bool) -> dict[int, Sums]:
        return self.held_out if held_out else self.selecting

    def blocks(self, held_out: bool) -> int:
        part = self._in_block(held_out)
        return min(sums.samples for sums in part.values()) if len(part) == len(self.spec.block) else 0

    def add(self, sample: Sample | Any) -> bool:
        """Takes anything with a sample's fields, and returns whether it completed a block or met a ladder's bot."""
        before = self.blocks(sample.held_out)
        taken = Behaviour(sample.distance, sample.power)
        role = role_of(taken.minus(self.spec.panel[sample.opponent].offered[self.skill]), self.target)
        sums = self.part(sample.held_out).setdefault(sample.opponent, Sums())
        sums.add(*objective_first(self.spec, sample.share, sample.survival), taken, role)
        self.unsaved.add((sample.opponent, sample.held_out))
        return self.blocks(sample.held_out) > before or sample.opponent in self.spec.ladder

    def opponents(self) -> list[int]:
        return sorted(self.selecting.keys() | self.held_out.keys())

    def pooled(self, opponent: int, field: str) -> float:
        """The mean of one of `Sums`' fields over all samples against an opponent."""
        both = self.both(opponent)
        return sum(getattr(sums, field) for sums in both) / sum(sums.samples for sums in both)

    def samples_against(self, opponent: int) -> int:
        return sum(sums.samples for sums in self.both(opponent))

    def standing(self) -> Standing:
        everyone = self.opponents()
        met = [opponent for opponent in everyone if self.spec.panel[opponent].tells_role] or everyone
        offered = [self.spec.panel[opponent].offered[self.skill] for opponent in met]
        preference = Behaviour(
            _mean(self.pooled(opponent, "distance") for opponent in met) - _mean(each.distance for each in offered),
            _mean(self.pooled(opponent, "power") for opponent in met) - _mean(each.power for each in offered),
        )
        role = role_of(preference, self.target)
        in_role = _mean(self.pooled(opponent, role) for opponent in met)
        role_samples = sum(map(self.samples_against, met))
        selecting, weights = self._in_block(False), self.spec.weights
        means = {opponent: sums.score / sums.samples for opponent, sums in selecting.items()}
        return Standing(
            role=role,
            samples=sum(self.samples_against(opponent) for opponent in everyone if opponent in self.spec.block),
            blocks=self.blocks(False),
            held_out_blocks=self.blocks(True),
            mean=mean_score(selecting, weights),
            error=_error(selecting, [selecting], weights)[0],
            tiebreak=_mean(sums.tiebreak / sums.samples for sums in selecting.values()),
            shown=shown_score(selecting, self._in_block(True), weights) if self.blocks(True) else None,
            distance=preference.distance,
            power=preference.power,
            in_role=in_role,
            settled=self.spec.rules.is_settled(preference.depth_in(role), in_role, role_samples),
            by_opponent=[means.get(opponent) for opponent in self.spec.block],
            ladder={at: (e.samples, e.score, e.spread) for at, e in self.selecting.items() if at not in selecting},
        )

    def _in_block(self, held_out: bool) -> dict[int, Sums]:
        part, block = self.part(held_out), self.spec.block
        return {at: sums for at, sums in part.items() if at in block} if self.spec.ladder else part

    def both(self, opponent: int) -> list[Sums]:
        return [part[opponent] for part in (self.selecting, self.held_out) if opponent in part]


def mean_score(part: ByOpponent, weights: Sequence[int] = ()) -> float:
    """`weights` are by place on the panel. Without them, all count once."""
    means = {opponent: sums.score / sums.samples for opponent, sums in part.items()}
    return _mean(mean for opponent, mean in means.items() for _ in range(weights[opponent] if weights else 1))


def shown_score(selecting: ByOpponent, held_out: ByOpponent, weights: Sequence[int] = ()) -> Score:
    mean = mean_score(held_out, weights)
    # One held-out block has no spread of its own, so the selecting samples lend theirs; never the other way round.
    error, freedom = _error(held_out, [selecting, held_out], weights)
    margin = _student_95(freedom) * error
    samples = sum(sums.samples for sums in held_out.values())
    return Score(mean=mean, low=max(mean - margin, 0), high=min(mean + margin, 1), samples=samples)


class Lead(NamedTuple):
    lead: float
    error: float
    freedom: float
    battles: int

    @property
    def score(self) -> Score:
        margin = _student_95(self.freedom) * self.error
        return Score(mean=self.lead, low=self.lead - margin, high=self.lead + margin, samples=self.battles)


def paired_lead(own: ByOpponent, theirs: ByOpponent) -> Lead | None:
    """On the opponents that both have met; None while those battles are too few.

    Until each has been met twice they count as a sample of opponents, so their differences widen the error too.
    """
    both = sorted(own.keys() & theirs.keys())
    parts = [{opponent: part[opponent] for opponent in both} for part in (own, theirs)]
    repeats = [min(own[each].samples, theirs[each].samples) for each in both]
    leads = [own[each].score / own[each].samples - theirs[each].score / theirs[each].samples for each in both]
    if sum(repeats) >= LEAST_PAIRS and min(repeats) > 1:
        errors, freedoms = zip(*(_error(part, [part]) for part in parts), strict=True)
        return Lead(_mean(leads), math.hypot(*errors), min(freedoms), sum(repeats))
    if len(both) >= LEAST_PAIRS:
        return Lead(_mean(leads), stdev(leads) / math.sqrt(len(both)), len(both) - 1, sum(repeats))
    return None


def _error(part: ByOpponent, spread_from: list[ByOpponent], weights: Sequence[int] = ()) -> tuple[float, float]:
    """The standard error of a part's mean, and its degrees of freedom (Welch-Satterthwaite)."""
    variance = doubt = counted = 0.0
    for opponent, own in sorted(part.items()):
        sources = [each[opponent] for each in spread_from if opponent in each]
        freedom = sum(sums.samples - 1 for sums in sources)
        weight = weights[opponent] if weights else 1
        one_battle = sum(sums.spread for sums in sources) / freedom if freedom else ASSUMED_SPREAD**2
        term = weight**2 * one_battle / own.samples
        variance += term
        counted += weight
        doubt += term**2 / freedom if freedom else 0
    return math.sqrt(variance) / max(counted, 1), variance**2 / doubt if doubt else math.inf


def _mean(values: Iterable[float]) -> float:
    """Exactly rounded, so that the order in which opponents were met cannot decide a tie."""
    listed = list(values)
    return math.fsum(listed) / len(listed) if listed else 0.0


def _student_95(freedom: float) -> float:
    """Student's t by its Cornish-Fisher series: within 3% from two degrees of freedom."""
    z = _Z_95
    terms = ((z**3 + z) / 4, (5 * z**5 + 16 * z**3 + 3 * z) / 96, (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384)
    return z + sum(term * (1 / freedom) ** power for power, term in enumerate(terms, 1))
