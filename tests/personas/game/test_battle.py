import hashlib
from dataclasses import astuple, replace

import numpy as np
import pytest

from personas.brain.state import PARTS, active_parts
from personas.game.battle import Battle, fight
from personas.genome import Genome
from personas.version import GOLDEN_DIGEST, replays
from soak.opponents.bout import Bout
from soak.opponents.stock import OPPONENTS, PANEL
from soak.workers import open_pool
from soak.workers.golden import GOLDEN_OPPONENTS, golden_digest
from tests.personas.genomes import persona


def timeless(result):
    return replace(result, cpu_seconds=0)


def test_the_golden_battle_is_pinned():
    """If this fails, battles come out differently: raise BEHAVIOUR_VERSION and pin the new digest."""
    assert golden_digest() == GOLDEN_DIGEST


def test_battles_of_version_4_replay_unless_a_side_has_a_shield():
    """The digest was taken with version 4."""
    plain = [each for each in GOLDEN_OPPONENTS if "on" not in (each.genome["shield"], each.genome["evade"])]
    digests = [fight(persona(), enemy, rounds=2, seed=seed).digest for seed, enemy in enumerate(plain)]
    assert hashlib.sha256(" ".join(digests).encode()).hexdigest()[:16] == "1bf2f83a26ab5ec0"
    genomes = [each.genome.to_json() for each in plain]
    assert replays(4, genomes) and not replays(3, genomes)
    assert not replays(4, [*genomes, Genome({"shield": "on"}).to_json()])


def test_the_golden_battle_uses_every_part_of_a_duel():
    genomes = [Genome(), *(each.genome for each in GOLDEN_OPPONENTS)]
    assert {part for genome in genomes for part in active_parts(genome)} >= {part for part in PARTS if not part.melee}


def test_a_battle_played_turn_by_turn_is_the_same_battle():
    pair = persona(), OPPONENTS["matcher"]
    battle = Battle(*pair, rounds=2, seed=5)
    while not battle.over:
        battle.advance()
    assert timeless(battle.result()) == timeless(fight(*pair, rounds=2, seed=5))
    assert battle.result().digest != fight(*pair, rounds=2, seed=6).digest


def test_one_worker_and_two_give_the_same_results():
    bouts = [Bout(persona(), each, 2, seed) for seed, each in enumerate(PANEL)]
    here = [timeless(fight(bout.first, bout.second, rounds=2, seed=bout.seed)) for bout in bouts]
    for jobs in 1, 2:
        with open_pool(jobs) as pool:
            assert [timeless(result) for result in pool.fight_all(bouts)] == here


def told_next_turn(turn, tamper):
    """Side 0's senses and intent a turn after the world was tampered with, and whether anything hit anything."""
    battle = Battle(persona(), OPPONENTS["sentry"], rounds=1, seed=3)
    battle.advance(turn)
    battle.release(1)
    battle.arena.intent(1).firepower = 0
    tamper(battle.arena.array[0])
    battle.advance()
    brain = battle.brains[0].array[0]
    return brain["senses"].tobytes() + brain["intent"].tobytes(), brain["senses"]["impact_count"] > 0


def hide_differently(world):
    enemy = world["bots"][1]
    enemy["gun_heat"] += 0.7
    enemy["gun_direction"] = (enemy["gun_direction"] + 90) % 360
    enemy["radar_direction"] = (enemy["radar_direction"] + 180) % 360
    for bullet in world["bullets"][: world["bullet_count"]]:
        if bullet["owner"] == 1:
            bullet["start_x"] += 3
            bullet["power"] *= 0.99


def test_a_brain_cannot_see_what_the_server_hides():
    def nudge_enemy(world):
        world["bots"][1]["x"] += 1

    compared = 0
    for turn in range(40, 300, 13):
        (plain, hit), (tampered, tampered_hit) = (
            told_next_turn(turn, lambda _: None),
            told_next_turn(turn, hide_differently),
        )
        assert told_next_turn(turn, nudge_enemy)[0] != plain
        if not (hit or tampered_hit):
            compared += 1
            assert tampered == plain
    assert compared > 12


def test_a_brain_is_told_nothing_of_an_enemy_that_its_radar_missed():
    def first_tick_pair(shift):
        battle = Battle(persona(), None, rounds=1, seed=3)
        battle.advance()
        first, second = battle.arena.bots
        first.x, first.y, first.radar_direction, second.x, second.y = 400, 300, 0, 100 + shift, 300
        battle.advance()
        assert not battle.brains[0].senses.scanned
        return battle.brains[0].array.tobytes()

    assert first_tick_pair(0) == first_tick_pair(50)


def test_the_figures_of_a_battle_add_up():
    result = fight(persona(mover="heat"), OPPONENTS["oscillator"], rounds=5, seed=1)
    heat, oscillator = result.sides
    assert result.share == heat.score / (heat.score + oscillator.score)
    assert sum(astuple(heat.points)) == pytest.approx(heat.score, abs=0.5) and heat.points.bullet_damage == heat.damage
    assert np.all(np.array(heat.hits_by_band) <= heat.shots_by_band) and heat.hits > 0
    assert 0 < heat.safe_tile_rate <= 1 and oscillator.safe_tile_rate is None
    assert oscillator.mean_power == pytest.approx(2, abs=0.2)
    assert oscillator.reversal_entropy < heat.reversal_entropy
