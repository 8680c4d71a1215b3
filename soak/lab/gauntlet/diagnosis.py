"""Says where a bot is weak, what that may cost, and where it shows. A finding gives its figures, weak or not."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from statistics import fmean, stdev

from archive_server.gauntlets import Finding, Moment
from soak.lab.gauntlet import habits
from soak.lab.gauntlet.evidence import Evidence
from soak.lab.gauntlet.matchup import BEST, PLAIN, PLAIN_FROM_AFAR, Exchange

Gain = Callable[[Exchange], float]  # the share that a cure would add against one opponent

_LEAST_POINTS = 2.0  # for a shortfall to be called a weakness
_POWERS = (0.2, 0.5, 1.0, 1.5, 2.0, 2.5, 3.0)
_CLOSE = 300  # px
_FARTHER = 40  # px
_LEVEL = 0.05  # times chance: two hit rates that differ by less are alike
_WORST = 3


def diagnose(matchups: Sequence[Exchange]) -> list[Finding]:
    """The weaknesses first, and a habit before the shortfalls that follow from it; within those, the costliest."""
    seen, measured = _habits(matchups), [check(matchups) for check in (_gun, _dodging, _range, _power, _trigger)]
    ranked = [*sorted(seen, key=_by_cost), *sorted(filter(None, measured), key=_by_cost), _conceded(matchups)]
    return sorted(ranked, key=lambda finding: not finding.weak)


def _by_cost(finding: Finding) -> float:
    return -(finding.points or 0)


def _costed(finding: Finding, matchups: Sequence[Exchange], gain: Gain, *scenes: str) -> Finding:
    """With its cost, and the first of these scenes that was recorded, against the opponent where it costs most."""
    gains = sorted(((gain(each), each) for each in matchups), key=lambda pair: -pair[0])
    recorded = [(each.row.recording, each.evidence.scenes) for _, each in gains if each.row.recording]
    moments = (
        Moment(recording=recording, round=scene.round, turn=scene.turn, text=scene.text)
        for name in scenes
        for recording, shown in recorded
        if (scene := shown.get(name))
    )
    worst = [recording for recording, _ in recorded[:_WORST]]
    points = max(100 * fmean(each for each, _ in gains), 0)
    return finding.model_copy(update={"points": points, "moment": next(moments, None), "worst": worst})


def _habits(matchups: Sequence[Exchange]) -> list[Finding]:
    """A bad habit is costed by what a plain bot without it achieves."""
    results = [result for each in matchups for result in each.results]
    evidence = sum((each.evidence for each in matchups), Evidence())
    aim, styles = habits.aim(evidence), habits.styles([each.row for each in matchups])
    lighter = _best_power(matchups, [power for power in _POWERS if power <= _mean_power(matchups)] or _POWERS[:1])

    def plain_gun(matchup: Exchange) -> float:
        return matchup.gain_by_gun_of(PLAIN)

    def plain_movement(matchup: Exchange) -> float:
        return matchup.gain_by_movement_of(PLAIN)

    def no_crashes(matchup: Exchange) -> float:
        return matchup.fought.gain(replace(matchup.fought.own, crashes=0))

    def as_predicted(matchup: Exchange) -> float:
        return styles.figures.get(matchup.row.opponent, 0) if styles else 0

    cures: list[tuple[Finding | None, Gain, str]] = [
        (habits.walls(results, evidence), no_crashes, "crash"),
        (habits.reversals(evidence), plain_movement, "beat"),
        (habits.reflex(evidence), plain_movement, "reflex"),
        (aim, plain_gun, "head-on" if aim and aim.figures["head_on"] > aim.figures["wild"] else "wild"),
        (habits.movement(evidence), plain_movement, "beating"),
        (styles, as_predicted, "beating"),
        (habits.hit_rate(results), plain_gun, "beating"),
        (habits.energy(results, evidence), _at_power(lighter), "dry"),
    ]
    return [
        _costed(finding, matchups, gain, scene, "beating", "misses") if finding.weak else finding
        for finding, gain, scene in cures
        if finding
    ]


def _is_sure(gains: Sequence[float]) -> bool:
    """Whether they are above zero by more than their spread over the opponents explains."""
    return len(gains) > 2 and fmean(gains) > 2 * stdev(gains) / len(gains) ** 0.5


def _shortfall(
    topic: str, text: str, figures: dict[str, float], matchups: Sequence[Exchange], gain: Gain, scene: str
) -> Finding:
    finding = _costed(Finding(topic=topic, weak=False, text=text, figures=figures), matchups, gain, scene, "beating")
    weak = (finding.points or 0) >= _LEAST_POINTS and _is_sure([each for each in map(gain, matchups) if each])
    return finding.model_copy(update={"weak": weak})


def _beside_the_best(
    kinds: dict[str, list[Exchange]], gain: Gain, shooting: bool
) -> tuple[str, dict[str, float], Gain]:
    """How often the bot and the best stand-in hit, or are hit, by kind of opponent; and the gain where it trails."""
    figures: dict[str, float] = {}
    words, trailing = [], []
    for kind, members in filter(lambda pair: pair[1], kinds.items()):
        both = [each.fought for each in members], [each.stand_in(BEST) for each in members]
        own, best = (fmean((each.own if shooting else each.enemy).over_chance for each in fights) for fights in both)
        words.append(f"{own:.2f} times as often as chance {kind} (our best starter: {best:.2f})")
        figures |= {kind: own, f"{kind}, best": best}
        trailing += members if (best - own if shooting else own - best) > _LEVEL else []
    return ", and ".join(words), figures, lambda matchup: gain(matchup) if matchup in trailing else 0


def _gun(matchups: Sequence[Exchange]) -> Finding | None:
    compared = [each for each in matchups if BEST in each.stand_ins and each.fought.own.shots]
    surfers = [each for each in compared if each.opponent.genome["mover"] == "surf"]
    kinds = {"against surfers": surfers, "against other movers": [each for each in compared if each not in surfers]}
    words, figures, gain = _beside_the_best(kinds, lambda matchup: matchup.gain_by_gun_of(BEST), shooting=True)
    return _shortfall("gun", f"Its gun hits {words}.", figures, matchups, gain, "misses") if words else None


def _dodging(matchups: Sequence[Exchange]) -> Finding | None:
    compared = [each for each in matchups if BEST in each.stand_ins and each.fought.enemy.shots]
    close = [each for each in compared if each.distance < _CLOSE]
    kinds = {"in close fights": close, "at range": [each for each in compared if each not in close]}
    words, figures, gain = _beside_the_best(kinds, lambda matchup: matchup.gain_by_movement_of(BEST), shooting=False)
    return _shortfall("dodging", f"It is hit {words}.", figures, matchups, gain, "beating") if words else None


def _range(matchups: Sequence[Exchange]) -> Finding | None:
    compared = [each for each in matchups if each.stand_ins.keys() >= {PLAIN, PLAIN_FROM_AFAR}]
    if not compared:
        return None
    own = fmean(each.distance for each in compared)
    far = fmean(result.sides[0].mean_distance for each in compared for result in each.stand_ins[PLAIN_FROM_AFAR])
    if far < own + _FARTHER:
        return None
    text = f"It fights at {own:.0f} px on average, where a bot that keeps its distance gets {far:.0f}."

    def gain(matchup: Exchange) -> float:
        return matchup.gain_from_afar() if matchup in compared else 0

    return _shortfall("range", text, {"distance": own, "far": far}, matchups, gain, "close")


def _mean_power(matchups: Sequence[Exchange]) -> float:
    return fmean(each.fought.own.power for each in matchups)


def _at_power(power: float) -> Gain:
    return lambda matchup: matchup.fought.gain(matchup.fought.own.at_power(power))


def _best_power(matchups: Sequence[Exchange], powers: Sequence[float]) -> float:
    return max(powers, key=lambda power: sum(map(_at_power(power), matchups)))


def _power(matchups: Sequence[Exchange]) -> Finding | None:
    if not all(each.fought.own.shots for each in matchups):
        return None
    own, best = _mean_power(matchups), _best_power(matchups, _POWERS)
    text = f"It fires power {own:.1f} on average. At its hit rates, the best steady power would be about {best:g}."
    scene = "misses" if best < own else "hits"
    return _shortfall("power", text, {"power": own, "best": best}, matchups, _at_power(best), scene)


def _trigger(matchups: Sequence[Exchange]) -> Finding | None:
    evidence = sum((each.evidence for each in matchups), Evidence())
    if not evidence.turns_between_shots:
        return None
    idle = evidence.turns_unfired / evidence.turns_between_shots
    text = f"Its gun is cool but silent for {idle:.0%} of the time in which it has energy to spare."

    def gain(matchup: Exchange) -> float:
        return matchup.fought.gain(replace(matchup.fought.own, shots=matchup.fought.own.shots / (1 - idle)))

    return _shortfall("trigger", text, {"idle": idle}, matchups, gain, "wait")


def _conceded(matchups: Sequence[Exchange]) -> Finding:
    """Each battle's lost share, split as the enemy's score is."""
    parts = dict.fromkeys(["bullets", "survival", "ramming"], 0.0)
    for matchup in matchups:
        for result in matchup.results:
            won = result.sides[1].points
            kinds = (
                won.bullet_damage + won.bullet_kill_bonus,
                won.survival + won.last_survivor_bonus,
                won.ram_damage + won.ram_kill_bonus,
            )
            for name, points in zip(parts, kinds, strict=True):
                parts[name] += (1 - result.share) * points / (sum(kinds) or 1) / len(matchup.results) / len(matchups)
    text = "It concedes {:.1f} points to bullets, {:.1f} to rounds lost and {:.1f} to ramming."
    return Finding(
        topic="conceded", weak=False, text=text.format(*(100 * each for each in parts.values())), figures=parts
    )
