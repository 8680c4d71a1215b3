"""One turn of a melee brain, and how it hands the last enemy to the duel parts."""

from math import degrees

from personas.brain.beliefs import BrainView, point, wave_view
from personas.brain.melee.crossfire import CROSSFIRE, SLOTS, note_own_pose, track_crossfire
from personas.brain.melee.film import FILMS, film_enemies
from personas.brain.melee.gun import MELEE_GUN, choose_aim, work_melee_gun
from personas.brain.melee.mover import MELEE_MOVER, drive_in_melee
from personas.brain.melee.others import OTHERS, begin_turn, track_others
from personas.brain.melee.radar import MELEE_RADAR, sweep_for_stalest
from personas.brain.melee.team import TEAM, hear_plans, hear_scans, tell_team
from personas.brain.movers.steering import avoid_walls
from personas.brain.tracking.perception import perceive
from personas.brain.tracking.radar import patrol
from personas.game.rules import MAX_GUN_TURN
from personas.genes import Part, toggle, whole
from personas.jit import Record, kernel, record
from personas.maths import DEGREES, RADIANS, clamp, wrap

_SEARCH_AFTER = 30  # turns without a sight of any enemy


def _draw(brain: Record, view: BrainView) -> None:
    crossfire, gun = brain["crossfire"], brain["melee_gun"]
    if brain["others"]["enemies"]:
        waves = [crossfire["shots"][serial % SLOTS]["wave"] for serial in range(crossfire["oldest"], crossfire["next"])]
        view.waves = [wave_view(brain, wave) for wave in waves if not wave["spent"]]
        view.enemy, view.aim = point(brain["others"]["bots"][gun["target"]]), degrees(gun["aim"]) % 360


MELEE = Part(
    name="melee",
    help="Fights many enemies at once, or beside a teammate, until one enemy is left for the duel parts.",
    melee=True,
    genes=(
        whole(
            "melee_learnt_shots", 30, 0, 100, "shots", "For so long the last duel is aimed by what the melee taught."
        ),
    ),
    state=record(duel_round="i8", duel_shots="i8"),
    uses=(OTHERS, FILMS, CROSSFIRE, MELEE_MOVER, MELEE_GUN, MELEE_RADAR, TEAM),
    draw=_draw,
)
CROWD = Part(
    name="crowd",
    help="How to fight a battle of more than two.",
    melee=True,
    genes=(toggle("melee", "off", "Use the melee parts. Without them it duels whichever enemy is nearest."),),
    may_use={"melee": MELEE},
)


@kernel
def _is_last_duel(brain: Record) -> bool:
    """It begins on a turn when the radar has the last enemy, so that the lock can take over at once."""
    melee, senses, others = brain.melee, brain.senses, brain.others
    if senses.enemy_count > 1 or others.friends > 0:
        melee.duel_round = 0
    elif melee.duel_round != senses.round and senses.sighting_count > 0:
        melee.duel_round, melee.duel_shots = senses.round, 0
    return melee.duel_round == senses.round


@kernel
def fight_melee(brain: Record) -> bool:
    """False if the turn is left to the duel parts."""
    senses, others = brain.senses, brain.others
    begin_turn(brain)
    hear_scans(brain)
    track_others(brain)
    film_enemies(brain)
    if senses.teammate_count > 0:
        tell_team(brain)
    if _is_last_duel(brain):
        return False
    senses.scanned, brain.seen_turn = False, 0
    perceive(brain)
    note_own_pose(brain)
    hear_plans(brain)
    track_crossfire(brain)
    if brain.turn - others.enemy_seen_turn > _SEARCH_AFTER:
        patrol(brain)
    else:
        drive_in_melee(brain)
    brain.intent.turn_rate = clamp(brain.intent.turn_rate, -10.0, 10.0)
    avoid_walls(brain)
    work_melee_gun(brain)
    sweep_for_stalest(brain)
    return True


@kernel
def aim_last_duel(brain: Record) -> None:
    """The duel's gun starts out knowing nothing of this enemy, so its first shots take the melee gun's aim."""
    melee, gunnery = brain.melee, brain.gunnery
    melee.duel_shots += brain.senses.fired
    is_due = gunnery.aimed_turn == brain.turn and melee.duel_shots < brain.genes.melee_learnt_shots
    if is_due and choose_aim(brain, gunnery.power, 9.0):
        gunnery.aim = brain.melee_gun.aim + gunnery.noise
        turn = wrap(gunnery.aim - brain.senses.gun_direction * RADIANS) * DEGREES
        brain.intent.gun_turn_rate = clamp(turn, -MAX_GUN_TURN, MAX_GUN_TURN)
