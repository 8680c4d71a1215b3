"""Where on a wave the enemy's bullet is likely to be.

Several experts each give an opinion: no idea, the simple guns, where we were hit in similar situations, where we went
in them (the flatteners), and a pattern matcher. Each is trusted as far as the bullets that it explains, over those
that it expected us to meet. Dividing by that matters: we only find bullets where we go, which is where we expect none.
"""

from collections.abc import Mapping
from math import sqrt

import numpy as np

from personas.brain.beliefs import BrainView, waves_in_air
from personas.brain.classic import square_covered
from personas.brain.learning.neighbours import SITUATIONS, add_nearest, find, prepare, remember, weights_in
from personas.brain.learning.prediction import extrapolate
from personas.brain.learning.profile import (
    BINS,
    BINS_PER_FACTOR,
    BUMP,
    EDGE,
    PROFILE,
    add_bump,
    add_scaled,
    clear,
    factor_bin,
    normalise,
    shape_bump,
    weight_below,
)
from personas.brain.movers.self_match import SELF_MATCH, add_self_match, log_own_move
from personas.brain.movers.shadows import NO_SPAN, SHADOW_SPANS, SHADOWS, cast_shadows, close_span, track_own_bullets
from personas.brain.movers.viewpoints import VIEWPOINT_COUNT, VIEWPOINTS, add_viewpoints, remember_visit
from personas.brain.tracking.perception import MEMORY, pose_at
from personas.brain.tracking.threats import SLOTS, THREATS, is_noticed, threat
from personas.brain.waves import WAVE, describe, factor_at, factor_scale, launch, radius, weight_genes
from personas.game.rules import BOT_RADIUS, CLASSIC, MAX_SPEED, bullet_speed
from personas.genes import Part, Value, number, toggle, whole
from personas.jit import Array, Record, inlined, kernel, record
from personas.maths import clamp, length

_ANYWHERE, _HEAD_ON, _SIDEWAYS, _LINEAR, _CIRCULAR, _COARSE, _FINE, _RECENT, _FLAT, _TICK_FLAT = range(10)
_SELF_MATCH, _VIEWPOINTS = 10, 11
_EXPERTS = _VIEWPOINTS + VIEWPOINT_COUNT
_BULLETS_KEPT = 1024
_VISITS_KEPT = 2048
_TICKS_KEPT = 4096
_TICK_STRIDE = 2  # waves a turn apart say nearly the same
_DRAWN_SLICES = 48
_NARROWEST = 0.04
_COARSE_WEIGHTS = (2, 2.4, 0.9)
_FINE_WEIGHTS = (7.5, 4.5, 2.6, 2.1, 1.5, 1.5, 3.4, 1.5, 0.9, 1.6)

_ASSESSMENT = record(
    known_serial="i8",  # the wave's serial plus one, so that zeroed memory knows no wave
    stale="?",
    changed_turn="i8",
    bullet_learned="?",
    visit_learned="?",
    low="f8",  # the guess factors that our body has covered so far
    high="f8",
    danger_below=("f8", BINS + 1),
    mixture=PROFILE,
    exposed=PROFILE,
    shadows=SHADOW_SPANS,
    opinions=("f4", (_EXPERTS, BINS)),
)


def _start(danger: Record, genome: Mapping[str, Value]) -> None:
    prepare(danger["coarse"], _BULLETS_KEPT, weights_in(genome, "danger_coarse"))
    weights = weights_in(genome, "danger")
    for memory, capacity in ("fine", _BULLETS_KEPT), ("visits", _VISITS_KEPT), ("ticks", _TICKS_KEPT):
        prepare(danger[memory], capacity, weights)


def _draw(brain: Record, view: BrainView) -> None:
    for wave, drawn in zip(waves_in_air(brain), view.waves, strict=True):
        assessed = brain["danger"]["waves"][wave["serial"] % SLOTS]
        if assessed["known_serial"] == wave["serial"] + 1:
            slices = np.diff(assessed["danger_below"][:: BINS // _DRAWN_SLICES])[:: int(wave["way"])]
            drawn.danger = (slices / max(slices.max(), 1e-12)).round(3).tolist()
            sines = np.linspace(-EDGE, EDGE, _DRAWN_SLICES + 1) * MAX_SPEED / wave["speed"]
            drawn.edges = (drawn.bearing + np.degrees(np.arcsin(sines))).round(2).tolist()


DANGER = Part(
    name="danger",
    help="Learns where on a wave the enemy shoots, from its hits and from bullet collisions.",
    genes=(
        number("danger_floor", 0.2, 0.01, 1, "", "Trust at first that a bullet could be anywhere."),
        number("danger_simple_guns", 0.05, 0.01, 1, "", "Trust at first in head-on, linear and circular aim."),
        number("danger_coarse", 0.3, 0.01, 1, "", "Trust at first in past bullets, by range and speed alone."),
        number("danger_fine", 0.5, 0.01, 1, "", "Trust at first in past bullets, by the whole situation."),
        number("danger_recent", 0.052, 0.01, 1, "", "Trust at first in the latest few bullets."),
        number("danger_prior", 1.1, 0.1, 20, "bullets", "How much evidence it takes to move that trust."),
        number("danger_memory", 1800, 30, 3000, "waves", "How long evidence about the experts lasts."),
        number("danger_width", 0.07, _NARROWEST, 0.4, "", "How far each guess spreads, in guess factors."),
        number("danger_sharpness", 1, 1, 8, "", "How much less the simple guns' and the coarse guesses spread."),
        whole("danger_neighbours", 25, 2, 60, "", "How many past bullets vote."),
        number("danger_half_life", 150, 3, 400, "bullets", "The age at which a past bullet counts half."),
        toggle("flattener", "on", "Avoid where we have been, which is where a learning gun fires."),
        number("flattener_gate", 0.01, 0, 0.2, "", "Flatten only above this enemy hit rate.", flattener="on"),
        number("flattener_waves", 0.21, 0.01, 1, "", "Trust at first in our visits on real waves.", flattener="on"),
        number("flattener_ticks", 0.16, 0.01, 1, "", "Trust at first in our visits on every turn.", flattener="on"),
        whole("flattener_neighbours", 85, 3, 120, "", "How many past visits vote.", flattener="on"),
        number("flattener_half_life", 600, 10, 1500, "waves", "The age at which a visit counts half.", flattener="on"),
        *weight_genes("danger_coarse", _COARSE_WEIGHTS),
        *weight_genes("danger", _FINE_WEIGHTS),
    ),
    state=record(
        explained=("f8", _EXPERTS),
        expected=("f8", _EXPERTS),
        trust=("f8", _EXPERTS),
        next_tick="i8",
        bump=BUMP,
        sharp_bump=BUMP,
        tick_wave=WAVE,
        waves=(_ASSESSMENT, SLOTS),
        coarse=SITUATIONS,
        fine=SITUATIONS,
        visits=SITUATIONS,
        ticks=SITUATIONS,
    ),
    uses=(THREATS, SHADOWS, SELF_MATCH, VIEWPOINTS),
    start=_start,
    draw=_draw,
)


@kernel
def _experts(brain: Record) -> int:
    return _EXPERTS if brain.genes.viewpoints else _VIEWPOINTS


@kernel
def assessment(brain: Record, wave: Record) -> Record:
    return brain.danger.waves[wave.serial & (SLOTS - 1)]


@kernel
def covered(wave: Record, x: float, y: float, near: float, far: float) -> tuple[float, float]:
    """The guess factors on which a bullet between two radii touches a bot at (x, y). Low is above high if none does."""
    dx, dy = x - wave.x, y - wave.y
    if CLASSIC:
        return square_covered(wave, dx, dy, near, far, NO_SPAN, -NO_SPAN)
    distance = max(length(dx, dy), sqrt(BOT_RADIUS * BOT_RADIUS + 1.0))
    tangent = sqrt(max(dx * dx + dy * dy - BOT_RADIUS * BOT_RADIUS, 1.0))
    if far < distance - BOT_RADIUS or near > distance + BOT_RADIUS:
        return NO_SPAN, -NO_SPAN
    inverse = 1.0 / distance
    half_cos, half_sin = tangent * inverse, BOT_RADIUS * inverse
    if not near <= tangent <= far:
        reach = clamp(tangent, near, far)
        half_cos = min(1.0, (reach * reach + tangent * tangent) * 0.5 * inverse / reach)
        half_sin = sqrt(1.0 - half_cos * half_cos)
    scale = factor_scale(wave) * inverse
    middle = (wave.sight_x * dy - wave.sight_y * dx) * scale * half_cos
    half = abs((wave.sight_x * dx + wave.sight_y * dy) * scale) * half_sin
    return middle - half, middle + half


@inlined
def covered_in_wait(wave: Record, dx: float, dy: float, inverse: float) -> tuple[float, float]:
    """`covered`, by a bot that waits for the whole wave at (dx, dy) from its origin, 1 / `inverse` away."""
    half_sin, scale = min(BOT_RADIUS * inverse, 1.0), factor_scale(wave) * inverse
    half_cos = 1.0 - half_sin * half_sin * (0.5 + 0.15 * half_sin * half_sin)
    middle = (wave.sight_x * dy - wave.sight_y * dx) * scale * half_cos
    half = abs((wave.sight_x * dx + wave.sight_y * dy) * scale) * half_sin
    return middle - half, middle + half


@inlined
def danger_between(assessed: Record, low: float, high: float) -> float:
    """The chance that the wave's bullet lies between two guess factors."""
    return max(0.0, weight_below(assessed.danger_below, high) - weight_below(assessed.danger_below, low))


@kernel
def _poll(
    brain: Record, opinion: Array, bump: Array, memory: Record, wanted: int, half_life: float, sharpen: bool
) -> None:
    add_nearest(opinion, bump, brain.search, memory, wanted, half_life)
    normalise(opinion, sharpen)


@kernel
def _recall_bullets(brain: Record, wave: Record, opinions: Array) -> None:
    coarse, fine, genes, sharp = brain.danger.coarse, brain.danger.fine, brain.genes, brain.danger.sharp_bump
    for expert in (_COARSE, _FINE, _RECENT):
        clear(opinions[expert])
    find(brain.search, coarse, wave, _BULLETS_KEPT)
    _poll(brain, opinions[_COARSE], sharp, coarse, genes.danger_neighbours, genes.danger_half_life, False)
    _poll(brain, opinions[_RECENT], sharp, coarse, 2 * genes.danger_neighbours, 2.0, False)
    find(brain.search, fine, wave, _BULLETS_KEPT)
    _poll(brain, opinions[_FINE], brain.danger.bump, fine, genes.danger_neighbours, genes.danger_half_life, False)


@kernel
def _form_opinions(brain: Record, wave: Record, opinions: Array) -> None:
    danger, genes, bump = brain.danger, brain.genes, brain.danger.sharp_bump
    for expert in range(_experts(brain)):
        clear(opinions[expert])
    for index in range(factor_bin(-1.0), factor_bin(1.0)):
        opinions[_ANYWHERE, index] = 0.5 / BINS_PER_FACTOR
    aimed_turn = int(wave.fire_time - 0.5)
    me = pose_at(brain.my_track, aimed_turn)
    add_bump(opinions[_HEAD_ON], bump, 0.0, 1.0)
    add_bump(opinions[_SIDEWAYS], bump, abs(wave.lateral) / MAX_SPEED, 1.0)
    add_bump(opinions[_LINEAR], bump, extrapolate(wave, me, aimed_turn, 0.0, brain.setup), 1.0)
    add_bump(opinions[_CIRCULAR], bump, extrapolate(wave, me, aimed_turn, me.spin, brain.setup), 1.0)
    if genes.self_match:
        add_self_match(brain, opinions[_SELF_MATCH], bump, wave, me, aimed_turn)
    if genes.flattener and (brain.threats.hits + 1.0) / (brain.threats.shots + 30.0) > genes.flattener_gate:
        visits, ticks, wanted = danger.visits, danger.ticks, genes.flattener_neighbours
        find(brain.search, visits, wave, _VISITS_KEPT)
        _poll(brain, opinions[_FLAT], danger.bump, visits, wanted, genes.flattener_half_life, True)
        find(brain.search, ticks, wave, _TICKS_KEPT)
        _poll(brain, opinions[_TICK_FLAT], danger.bump, ticks, wanted, 7.0 * genes.flattener_half_life, True)
        if genes.viewpoints:
            add_viewpoints(brain, opinions[_VIEWPOINTS:], wave)


@kernel
def _weigh_experts(brain: Record) -> None:
    danger, genes, simple = brain.danger, brain.genes, brain.genes.danger_simple_guns
    priors = (
        genes.danger_floor,
        3.0 * simple,
        0.5 * simple,
        0.5 * simple,
        0.5 * simple,
        genes.danger_coarse,
        genes.danger_fine,
        genes.danger_recent,
        genes.flattener_waves,
        genes.flattener_ticks,
        genes.self_match_trust,
    )
    for expert in range(_experts(brain)):
        prior = priors[expert] if expert < _VIEWPOINTS else genes.viewpoints_trust
        evidence = danger.explained[expert] + genes.danger_prior * prior
        danger.trust[expert] = evidence / (danger.expected[expert] + genes.danger_prior)


@kernel
def _mix(brain: Record, assessed: Record) -> None:
    clear(assessed.mixture)
    for expert in range(_experts(brain)):
        add_scaled(assessed.mixture, assessed.opinions[expert], brain.danger.trust[expert])


@kernel
def _sum_exposed(assessed: Record) -> None:
    total = 0.0
    for index in range(BINS):
        total += assessed.mixture[index] * assessed.exposed[index]
        assessed.danger_below[index + 1] = total


@kernel
def _count_evidence(brain: Record, wave: Record, assessed: Record) -> None:
    """Once a wave is over: each expert is charged what it put where we would have found a bullet."""
    danger = brain.danger
    close_span(assessed.exposed, assessed.low, assessed.high, 1.0)
    kept = 1.0 - 1.0 / brain.genes.danger_memory
    for expert in range(_experts(brain)):
        danger.expected[expert] *= kept
        danger.explained[expert] *= kept
    for index in range(BINS):
        if assessed.exposed[index] < 1.0:
            for expert in range(_experts(brain)):
                danger.expected[expert] += assessed.opinions[expert, index] * (1.0 - assessed.exposed[index])
    if wave.bullet_found:
        index, total = factor_bin(wave.bullet_factor), 1e-20
        for expert in range(_experts(brain)):
            total += danger.trust[expert] * assessed.opinions[expert, index]
        for expert in range(_experts(brain)):
            danger.explained[expert] += danger.trust[expert] * assessed.opinions[expert, index] / total
    _weigh_experts(brain)


@kernel
def _learn_ticks(brain: Record) -> None:
    """Many guns learn from a wave on every turn, so follow those too."""
    danger, me, wave = brain.danger, brain.me, brain.danger.tick_wave
    danger.next_tick = max(danger.next_tick, brain.turn - MEMORY + 26)
    while danger.next_tick < brain.turn:
        origin, power = pose_at(brain.enemy_track, danger.next_tick), brain.threats.last_power
        if (brain.turn + 1 - danger.next_tick) * bullet_speed(power) < length(me.x - origin.x, me.y - origin.y):
            return
        launch(wave, origin.x, origin.y, danger.next_tick - 0.5, power, pose_at(brain.my_track, danger.next_tick - 1))
        describe(wave, brain.my_track, danger.next_tick - 1, brain.setup)
        factor = factor_at(wave, me.x, me.y)
        remember(danger.ticks, wave, factor)
        if brain.genes.viewpoints:
            remember_visit(brain, wave, factor)
        danger.next_tick += _TICK_STRIDE


@kernel
def _learn(brain: Record, wave: Record, assessed: Record) -> bool:
    """Says whether a bullet was found."""
    danger = brain.danger
    low, high = covered(wave, brain.me.x, brain.me.y, radius(wave, brain.turn - 0.5), radius(wave, brain.turn + 0.5))
    assessed.low, assessed.high = min(assessed.low, low), max(assessed.high, high)
    if wave.crossed and not assessed.visit_learned:
        assessed.visit_learned = True
        remember(danger.visits, wave, wave.factor)
    if not wave.spent or assessed.bullet_learned:
        return False
    assessed.bullet_learned = True
    _count_evidence(brain, wave, assessed)
    if wave.bullet_found:
        remember(danger.coarse, wave, wave.bullet_factor)
        remember(danger.fine, wave, wave.bullet_factor)
    return wave.bullet_found


@kernel
def assess_waves(brain: Record) -> None:
    """Brings every noticed wave's danger up to date."""
    danger, threats = brain.danger, brain.threats
    if brain.first_sight:
        danger.next_tick = brain.turn + 1
        shape_bump(danger.bump, brain.genes.danger_width)
        shape_bump(danger.sharp_bump, max(_NARROWEST, brain.genes.danger_width / brain.genes.danger_sharpness))
        _weigh_experts(brain)
    if brain.genes.self_match:
        log_own_move(brain)
    if brain.genes.flattener:
        _learn_ticks(brain)
    shadows_moved = track_own_bullets(brain)
    bullet_found = False
    for serial in range(threats.oldest, threats.next):
        wave = threat(brain, serial)
        assessed = assessment(brain, wave)
        if assessed.known_serial != serial + 1 and (wave.bullet_found or is_noticed(brain, wave)):
            assessed.known_serial, assessed.stale = serial + 1, True
            assessed.bullet_learned = assessed.visit_learned = False
            assessed.low, assessed.high = NO_SPAN, -NO_SPAN
            _form_opinions(brain, wave, assessed.opinions)
            cast_shadows(brain, wave, assessed.shadows, assessed.exposed, True)
        if assessed.known_serial == serial + 1 and wave.real:
            bullet_found |= _learn(brain, wave, assessed)
    for serial in range(threats.oldest, threats.next):
        wave = threat(brain, serial)
        assessed = assessment(brain, wave)
        if assessed.known_serial == serial + 1 and not wave.spent and not wave.crossed:
            changed = shadows_moved and cast_shadows(brain, wave, assessed.shadows, assessed.exposed, False)
            if assessed.stale or bullet_found:
                _recall_bullets(brain, wave, assessed.opinions)
                _mix(brain, assessed)
            if assessed.stale or bullet_found or changed:
                _sum_exposed(assessed)
                assessed.changed_turn = brain.turn
            assessed.stale = False
