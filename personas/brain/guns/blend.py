"""The blend: several guns' opinions in one forecast, and the shot that is worth most by it.

A clue's weight may turn negative, which is how it learns that a surfer goes anywhere but where a gun would fire.
"""

import numpy as np

from personas.brain.guns.members import MEMBERS, aim_with, gun_of_guns, opine_with, show_members, teach_members
from personas.brain.guns.scatter import SCATTER
from personas.brain.learning.forecast import (
    chance_within,
    correct,
    forecast_of,
    forecaster_of,
    likeliest_factor,
    predict,
)
from personas.brain.learning.profile import (
    BINS,
    BUMP,
    PROFILE,
    add_bump,
    add_scaled,
    bin_factor,
    clear,
    shape_bump,
)
from personas.brain.movers.cover import shelter_from, survey_cover
from personas.brain.policy import policy_genes
from personas.brain.shots import SHOTS, turns_to_cool
from personas.brain.user_parts import GUN_SLOTS, SINGLE_GUNS
from personas.brain.waves import ROOM_AHEAD, ROOM_BEHIND, direction_of, factor_scale, half_width_at, lead_for
from personas.dice import roll
from personas.game.rules import MAX_GUN_TURN, MAX_SPEED, bullet_damage
from personas.genes import number, toggle, whole
from personas.jit import Array, Record, kernel, record
from personas.maths import RADIANS, rough_atan2, rough_cos_sin, wrap

_BLENDABLE = [gun for gun in SINGLE_GUNS if gun is not SCATTER]  # whose aim is no clue
_KEPT = 16  # a power of two
_FACTORS = np.array([bin_factor(index) for index in range(BINS)], np.float32)

# The clues: five fixed hills for a liking of any place, these, and then each gun's aim and its whole profile.
_HILLS = np.maximum(1 - 2 * np.abs(_FACTORS - np.array([[-1], [-0.5], [0], [0.5], [1]], np.float32)), 0)
_OUT_OF_REACH, _FAR_AHEAD, _FAR_BEHIND, _HITS, _VISITS, _FIRST_GUN = range(len(_HILLS), len(_HILLS) + 6)
_MOST_CLUES = _FIRST_GUN + 2 * GUN_SLOTS
_SHELTERING = {"mover": "surf", "bullet_shadows": "on"}


@kernel
def _begin(brain: Record) -> None:
    forecaster, count = brain.blend.forecaster, brain.blend.members.count
    forecaster.clues = _FIRST_GUN + 2 * count
    for clue in range(forecaster.clues):
        forecaster.doubt[clue, clue] = brain.genes.blend_doubt
    forecaster.weights[_OUT_OF_REACH] = -2.0
    for member in range(count):
        forecaster.weights[_FIRST_GUN + 2 * member + 1] = brain.genes.blend_faith / count
    for slot in range(_KEPT):
        for hill in range(_OUT_OF_REACH):
            add_scaled(brain.blend.shots[slot].forecast.clues[hill], _HILLS[hill], 1.0)


@kernel
def _scale_to_one(profile: Array) -> None:
    one = other = np.float32(1e-12)
    for index in range(0, BINS, 2):
        one, other = max(one, profile[index]), max(other, profile[index + 1])
    scale = np.float32(1.0) / max(one, other)
    for index in range(BINS):
        profile[index] *= scale


@kernel
def _factor_for(wave: Record, lead: float) -> float:
    return rough_cos_sin(lead)[1] * factor_scale(wave)


@kernel
def _gather_clues(brain: Record, wave: Record, clues: Array) -> None:
    """Each is about 1 at its highest."""
    blend, members = brain.blend, brain.blend.members
    for clue in range(_FAR_AHEAD, blend.forecaster.clues):
        clear(clues[clue])
    shape_bump(blend.bump, brain.genes.blend_width * half_width_at(wave, wave.distance))
    unit, ahead, behind = 1.0 / blend.bump[BINS], wave.features[ROOM_AHEAD], -wave.features[ROOM_BEHIND]
    for index in range(BINS):
        beyond = max(_FACTORS[index] - ahead, behind - _FACTORS[index]) * np.float32(8.0) + np.float32(0.5)
        clues[_OUT_OF_REACH, index] = min(max(beyond, np.float32(0.0)), np.float32(3.0))
    add_bump(clues[_FAR_AHEAD], blend.bump, ahead - 0.1, unit)
    add_bump(clues[_FAR_BEHIND], blend.bump, behind + 0.2, unit)
    add_scaled(clues[_HITS], blend.hits, 1.0)
    add_scaled(clues[_VISITS], blend.visits, 1.0)
    for member in range(members.count):
        gun, clue = members.guns[member], _FIRST_GUN + 2 * member
        add_bump(clues[clue], blend.bump, _factor_for(wave, aim_with(gun, brain, wave)), unit)
        opine_with(gun, brain, clues[clue + 1])
        _scale_to_one(clues[clue + 1])


@kernel
def _within_swing(brain: Record, wave: Record) -> tuple[float, float]:
    """The guess factors that the gun can turn to in time."""
    lead = wrap(brain.senses.gun_direction * RADIANS - rough_atan2(wave.sight_y, wave.sight_x))
    one, other = _factor_for(wave, lead - MAX_GUN_TURN * RADIANS), _factor_for(wave, lead + MAX_GUN_TURN * RADIANS)
    return min(one, other), max(one, other)


@kernel
def _best_factor(brain: Record, wave: Record) -> float:
    forecaster, genes = brain.blend.forecaster, brain.genes
    half_width, (low, high) = 0.9 * half_width_at(wave, wave.distance), _within_swing(brain, wave)
    likeliest = likeliest_factor(forecaster, half_width, low, high, genes.blend_late_shot)
    if not (brain.uses.surf and genes.bullet_shadows) or brain.shield.up:
        return likeliest
    if genes.blend_replan:
        survey_cover(brain)
    best, most, jitter = likeliest, -1.0, roll(brain.dice)
    for attempt in range(genes.blend_tries + 1):
        factor = 2.0 * (attempt - jitter) / genes.blend_tries - 1.0 if attempt else likeliest
        cos, sin = direction_of(wave, factor)
        worth = chance_within(forecaster, factor, half_width) * bullet_damage(wave.power)
        worth += brain.policy.shelter * shelter_from(brain, wave, cos, sin, genes.blend_replan != 0)
        worth *= 1.0 if low < factor < high else genes.blend_late_shot
        if worth > most:
            best, most = factor, worth
    return best


@kernel
def _is_a_lesson(brain: Record, wave: Record) -> bool:
    """It learns from aims that could be fired, while it has room for them. The ruler asks for many others."""
    has_room = brain.blend.shots[(brain.blend.kept + 1) & (_KEPT - 1)].awaited <= brain.shots.oldest
    return bool(turns_to_cool(brain) <= 1.0 and has_room and wave.serial < brain.shots.next)


@kernel
def _aim(brain: Record, wave: Record) -> float:
    blend = brain.blend
    if not wave.aimed:  # from half the linear lead, one turn's swing reaches most of the likely factors
        return 0.5 * lead_for(wave, abs(wave.lateral) / MAX_SPEED)
    if blend.forecaster.clues == 0:
        _begin(brain)
    shot = blend.shots[blend.kept & (_KEPT - 1)]
    _gather_clues(brain, wave, shot.forecast.clues)
    predict(blend.forecaster, shot.forecast)
    shot.awaited, shot.factor = 0, _best_factor(brain, wave)
    if _is_a_lesson(brain, wave):
        shot.awaited = wave.serial + 1
        blend.kept += 1
    return lead_for(wave, shot.factor)


@kernel
def _note(brain: Record, latest: Array, factor: float) -> None:
    bump, kept = brain.blend.bump, np.float32(1.0 - 1.0 / brain.genes.blend_memory)
    for index in range(BINS):
        latest[index] *= kept
    add_bump(latest, bump, factor, 0.5 / bump[BINS])


@kernel
def _learn(brain: Record, wave: Record) -> None:
    blend = brain.blend
    for slot in range(_KEPT if wave.aimed else 0):
        shot = blend.shots[slot]
        if shot.awaited == wave.serial + 1:
            correct(blend.forecaster, shot.forecast, wave.factor, brain.genes.blend_doubt, brain.genes.blend_drift)
            _note(brain, blend.visits, wave.factor)
            if abs(shot.factor - wave.factor) < wave.half_width:
                _note(brain, blend.hits, shot.factor)
    teach_members(brain, blend.members, wave)


@kernel
def _watch(brain: Record, enemy: Record) -> None:
    show_members(brain, brain.blend.members, enemy)


BLEND = gun_of_guns(
    name="blend",
    help="Runs several guns, learns how far to believe or disbelieve each, and weighs a hit against a shot's shelter.",
    guns=_BLENDABLE,
    on=("anti-surfer", "head-on"),
    genes=(
        number("blend_faith", 1.2, 0, 5, "", "How far it believes its guns at first."),
        number("blend_doubt", 0.5, 0.05, 5, "", "How readily it changes its mind about a clue."),
        number("blend_drift", 0.0007, 0.0001, 0.05, "", "How much of that readiness comes back with each shot."),
        number("blend_width", 2, 0.5, 5, "half-widths", "How far a clue at one place spreads."),
        number("blend_memory", 5, 1, 30, "shots", "How long our latest hits and the enemy's latest visits are clues."),
        number("blend_late_shot", 0.8, 0, 1, "", "What a shot is worth if the gun needs another turn to swing to it."),
        number("blend_shelter", 3.5, 0, 10, "", "What damage spared is worth, beside damage dealt.", **_SHELTERING),
        *policy_genes("shelter", "Value shelter more", "dodging", **_SHELTERING),
        whole("blend_tries", 12, 1, 48, "", "How many angles it compares for shelter. Each costs time.", **_SHELTERING),
        toggle("blend_replan", "off", "Also count shelter that takes another dodge. It costs time.", **_SHELTERING),
    ),
    state=record(
        members=MEMBERS,
        kept="i8",
        bump=BUMP,
        hits=PROFILE,
        visits=PROFILE,
        forecaster=forecaster_of(_MOST_CLUES),
        # `awaited` is the wave's serial plus one, so that zeroed memory awaits none.
        shots=(record(awaited="i8", factor="f8", forecast=forecast_of(_MOST_CLUES)), _KEPT),
    ),
    uses=(SHOTS,),
    costly=("blend_knn", "blend_pattern", "blend_tries", "blend_replan"),
    aim=_aim,
    learn=_learn,
    watch=_watch,
)
