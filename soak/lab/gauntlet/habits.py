"""Habits that a bot's recordings show, each called weak past a fixed mark."""

from collections import Counter
from collections.abc import Sequence

from archive_server.gauntlets import Finding, GauntletRow
from personas.game.battle import BattleResult
from personas.game.rules import BAND_NAMES
from soak.lab.gauntlet.evidence import GUNS, LONGEST_REFLEX, RANDOM_GUN, Evidence

_ENOUGH = 30  # reversals or shots, for a habit
_ENOUGH_AIMS = 2000  # in a band; a tick has four, and neighbouring ticks are much alike
_LEAST_SHORTFALL = 0.05
_READABLE = 2.5  # times the hits of a random aim
_REGULAR = 0.5  # of the reversals, within three turns
_REFLEX = 0.6
_HEAD_ON = 0.8
_WILD = 0.2
_WALL_HITS = 1.0  # a round
_DISABLED = 0.25  # of the rounds


def styles(rows: Sequence[GauntletRow]) -> Finding | None:
    shortfalls = [(row.predicted - row.share, row) for row in rows if row.predicted is not None]
    if not shortfalls:
        return None
    # The prediction errs too, so a row must be half as far again from it as its interval reaches.
    marked = [(gap, row) for gap, row in shortfalls if gap >= max(_LEAST_SHORTFALL, 1.5 * (row.high - row.share))]
    worst = sorted(marked, key=lambda each: -each[0])[:3]
    named = "; ".join(
        f"{row.opponent} ({row.description}) holds it to {row.share:.0%}, not {row.predicted:.0%}" for _, row in worst
    )
    text = f"Some styles do better than their strength predicts: {named}."
    return Finding(
        topic="styles",
        weak=bool(worst),
        text=text if worst else "No style does clearly better against it than its strength predicts.",
        figures={row.opponent: gap for gap, row in worst},
    )


def _commonest(counts: Counter[int], longest: float = float("inf")) -> tuple[int, int]:
    """The middle of the three neighbouring values that hold the most, and how many they hold."""
    windows = [(counts[at - 1] + counts[at] + counts[at + 1], counts[at], at) for at in counts if at <= longest]
    held, _, middle = max(windows, default=(0, 0, 0))
    return middle, held


def reversals(evidence: Evidence) -> Finding | None:
    kinds = [runs for runs in (evidence.gear_runs, evidence.sideways_runs) if runs.total() >= _ENOUGH]
    if not kinds:
        return None
    runs = max(kinds, key=lambda runs: _commonest(runs)[1] / runs.total())
    turns, held = _commonest(runs)
    part = held / runs.total()
    verdict = "Its reversals are predictable" if part >= _REGULAR else "Its reversals keep no fixed beat"
    return Finding(
        topic="reversals",
        weak=part >= _REGULAR,
        text=f"{verdict}: {part:.0%} of {runs.total():,} come {turns} turns after the last, give or take one.",
        figures={"part": part, "turns": turns, "reversals": runs.total()},
    )


def reflex(evidence: Evidence) -> Finding | None:
    turns, held = _commonest(evidence.reversal_delays, LONGEST_REFLEX)
    if evidence.shots_faced < _ENOUGH or (part := held / evidence.shots_faced) < _REFLEX:
        return None
    return Finding(
        topic="reflex",
        weak=True,
        text=f"Its dodge is predictable: it reverses about {turns} turns after {part:.0%} of the enemy's "
        f"{evidence.shots_faced:,} shots.",
        figures={"part": part, "turns": turns, "shots": evidence.shots_faced},
    )


def movement(evidence: Evidence) -> Finding | None:
    def rate(gun: str, *bands: str) -> float:
        hits, aims = (sum(each[gun, band] for band in bands) for each in (evidence.aims_on_target, evidence.aims))
        return hits / aims

    bands = [band for band in BAND_NAMES if evidence.aims[RANDOM_GUN, band] >= _ENOUGH_AIMS]
    if not bands:
        return None
    gun = max((each for each in GUNS if each != RANDOM_GUN), key=lambda each: rate(each, *bands))
    band = max(bands, key=lambda each: rate(gun, each) - rate(RANDOM_GUN, each))
    best, chance = rate(gun, *bands), rate(RANDOM_GUN, *bands)
    return Finding(
        topic="movement",
        weak=best >= _READABLE * chance,
        text=f"The {gun} gun reads its movement best: {best:.0%} of its aims are on target, where a random aim has "
        f"{chance:.0%}. It gains most at {band} px: {rate(gun, band):.0%} against {rate(RANDOM_GUN, band):.0%}.",
        figures={each: rate(each, *bands) for each in GUNS},
    )


def aim(evidence: Evidence) -> Finding | None:
    if evidence.shots_at_crossers < _ENOUGH:
        return None
    head_on, wild = evidence.head_on_shots / evidence.shots_at_crossers, evidence.wild_shots / evidence.shots
    straight = f"{head_on:.0%} of {evidence.shots_at_crossers:,} shots at a crossing target go straight at it"
    if head_on >= _HEAD_ON:
        text = f"Its gun aims head-on: {straight}, with no lead."
    elif wild >= _WILD:
        text = f"Its gun fires wide: {wild:.0%} of {evidence.shots:,} shots go where the target cannot get to."
    else:
        text = f"Its gun leads its target: {straight}."
    weak = head_on >= _HEAD_ON or wild >= _WILD
    return Finding(topic="aim", weak=weak, text=text, figures={"head_on": head_on, "wild": wild})


def hit_rate(results: Sequence[BattleResult]) -> Finding:
    sides, figures, parts = [result.sides[0] for result in results], {}, []
    for index, band in enumerate(BAND_NAMES):
        if shots := sum(side.shots_by_band[index] for side in sides):
            figures[band] = sum(side.hits_by_band[index] for side in sides) / shots
            parts.append(f"{figures[band]:.0%} of {shots:,} at {band} px")
    text = f"Its hit rate is {', '.join(parts)}." if parts else "It never fires."
    return Finding(topic="hit_rate", weak=not parts, text=text, figures=figures)


def walls(results: Sequence[BattleResult], evidence: Evidence) -> Finding:
    hits = sum(result.sides[0].wall_hits for result in results) / sum(result.rounds for result in results)
    energy = evidence.wall_energy / max(evidence.rounds, 1)
    verdict = "It drives into walls" if hits >= _WALL_HITS else "It keeps clear of the walls"
    return Finding(
        topic="walls",
        weak=hits >= _WALL_HITS,
        text=f"{verdict}: {hits:.1f} wall hits a round, which cost it {energy:.1f} energy.",
        figures={"hits": hits, "energy": energy},
    )


def energy(results: Sequence[BattleResult], evidence: Evidence) -> Finding:
    sides, rounds = [result.sides[0] for result in results], sum(result.rounds for result in results)
    spent, dealt = sum(side.mean_power * side.shots for side in sides) / rounds, sum(e.damage for e in sides) / rounds
    disabled = evidence.rounds_disabled / max(evidence.rounds, 1)
    return Finding(
        topic="energy",
        weak=disabled >= _DISABLED,
        text=f"It spends {spent:.0f} energy a round on shots that deal {dealt:.0f}, "
        f"and runs itself dry in {disabled:.0%} of the rounds.",
        figures={"spent": spent, "dealt": dealt, "disabled": disabled},
    )
