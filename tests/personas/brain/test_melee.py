"""The melee brain: what it believes, held against the world, and what it wins."""

from functools import cache
from math import hypot
from statistics import mean

import pytest

from personas.brain.melee.crossfire import SLOTS
from personas.game.arena.world import BULLET_HIT_BOT, FIRED, HIT_BOT
from personas.game.battle import Battle, fight
from personas.game.setup import Setup
from personas.genome import GENES
from personas.skills import Skill
from soak.opponents.stock import OPPONENTS
from tests.personas.genomes import persona

QUICK = {"gun": "guess-factor", "mover": "orbit", "thrift": "off"}
FIGHTER, DUELLIST = persona(melee="on", **QUICK), persona(**QUICK)
FIELD = [OPPONENTS[name] for name in ("spinner", "wall-follower", "oscillator", "orbiter", "rammer")]


def ticks(battle):
    """Those on which the first bot is alive: the world, its brain and the events."""
    world, brain = battle.arena.array[0], battle.brains[0].array[0]
    while not battle.over:
        battle.advance()
        if world["bots"][0]["energy"] >= 0:
            yield world, brain, world["events"][: world["event_count"]]


def believed(brain):
    return {int(other["bot"]): other for other in brain["others"]["bots"] if other["alive"]}


def test_it_knows_who_is_alive_and_where():
    right, errors = [], []
    for world, brain, _ in ticks(Battle(FIGHTER, *FIELD, rounds=3, seed=1, setup=Setup(800, 800))):
        living = {int(bot["id"]): bot for bot in world["bots"][1:6] if bot["energy"] >= 0}
        others = believed(brain)
        right.append(others.keys() == living.keys())
        errors += [hypot(*(others[i][a] - living[i][a] for a in "xy")) for i in others.keys() & living.keys()]
    assert mean(right) > 0.96 and mean(errors) < 4


def test_it_infers_most_shots_of_several_enemies_to_within_a_few_turns():
    fired, inferred = [], set()
    for world, brain, events in ticks(Battle(FIGHTER, *FIELD[:4], rounds=2, seed=2)):
        if world["bots"][0]["enemy_count"] > 1:
            shooters = events["bot"][events["kind"] == FIRED].tolist()
            fired += [(int(world["round"]), bot + 1, int(world["turn"])) for bot in shooters if bot]
        crossfire = brain["crossfire"]
        for shot in (crossfire["shots"][serial % SLOTS] for serial in range(crossfire["oldest"], crossfire["next"])):
            shooter = int(brain["others"]["bots"][shot["slot"]]["bot"])
            inferred.add((int(world["round"]), shooter, int(shot["wave"]["fire_time"] + 1.5)))
    found = [any((played, bot, turn + off) in inferred for off in range(-3, 4)) for played, bot, turn in fired]
    assert len(fired) > 200 and mean(found) > 0.85 and len(inferred) < 1.1 * len(fired)


def test_the_last_enemy_is_held_in_the_duellists_radar_lock():
    scanned = {True: [], False: []}
    for world, brain, _ in ticks(Battle(FIGHTER, *FIELD[:3], rounds=4, seed=3)):
        scanned[world["bots"][0]["enemy_count"] == 1].append(bool(brain["seen_turn"] == world["turn"]))
    assert mean(scanned[True]) > 0.95 and not any(scanned[False][:50])


def test_it_starts_the_last_duel_with_what_it_has_learnt():
    def hit_rate_in_last_duels(shots):
        fighter, kinds = persona(melee="on", melee_learnt_shots=shots, gun="head-on", mover="orbit"), []
        for world, _, events in ticks(Battle(fighter, *[OPPONENTS["wall-follower"]] * 2, rounds=6, seed=4)):
            if world["bots"][0]["enemy_count"] == 1:
                kinds += events["kind"][events["bot"] == 0].tolist()
        return kinds.count(BULLET_HIT_BOT) / kinds.count(FIRED)

    assert hit_rate_in_last_duels(100) > 2 * hit_rate_in_last_duels(0)


def friendly_harm(member):
    """Bullet hits and collisions between two teammates."""
    battle, harm = Battle((member, member), (DUELLIST, DUELLIST), rounds=12, seed=5, setup=Setup(600, 600)), 0
    for _, _, events in ticks(battle):
        between = (events["bot"] < 2) & (events["victim"] < 2)
        harm += sum(between & ((events["kind"] == BULLET_HIT_BOT) | (events["kind"] == HIT_BOT)))
    return harm


def test_it_spares_its_teammate():
    assert 10 * friendly_harm(FIGHTER) < friendly_harm(DUELLIST)


def test_a_droid_fights_by_its_teammates_scans():
    battle = Battle((FIGHTER, FIGHTER), *FIELD[:2], rounds=2, seed=6, droids=[0])
    hits = sum(sum((events["kind"] == BULLET_HIT_BOT) & (events["bot"] == 0)) for _, _, events in ticks(battle))
    assert hits > 10


def test_it_beats_a_field_of_duellists_and_skill_handicaps_it():
    def share(skill, melee):
        return fight(persona(skill, melee=melee, **QUICK), *[DUELLIST] * 5, rounds=20, seed=7).share

    strong, median, weak = (share(skill, "on") for skill in (Skill.STRONG, Skill.MEDIAN, Skill.WEAK))
    assert strong > 1.4 * share(Skill.STRONG, "off") and strong > median > weak


@cache
def melee_digests(**genes):
    member = persona(**{"melee": "on", **QUICK, **genes})
    sides = [(member, member), *FIELD[:2]], [member, DUELLIST, DUELLIST]
    return [fight(*each, rounds=2, seed=8, setup=Setup(600, 600)).digest for each in sides]


@pytest.mark.parametrize("name", [name for name, gene in GENES.items() if gene.melee])
def test_a_melee_gene_changes_a_melee_and_no_duel(name):
    gene = GENES[name]
    ends = [{name: end} for end in gene.choices or (gene.low, gene.high)]
    assert any(melee_digests(**end) != melee_digests() for end in ends)
    duels = {fight(persona(**{"melee": "on", **QUICK, **end}), FIELD[0], rounds=1).digest for end in ends}
    assert duels == {fight(DUELLIST, FIELD[0], rounds=1).digest}
