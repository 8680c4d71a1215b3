"""The Java brain is the compiled brain."""

import random
import re
from itertools import cycle

from personas.bot.java.brain import brain_source
from personas.brain.state import PARTS, active_parts
from personas.game.battle import Battle, brain_seed
from personas.game.setup import Setup
from personas.genome import GENES, Genome
from personas.persona import Persona
from personas.senses import INTENT
from personas.skills import Skill
from tests.personas.bot.java.jdk import Replays, first_difference, needs_jdk, recorded
from tests.personas.genomes import GUNS, MOVERS, random_genome

TURNS = 3000
RIVAL = Persona(Genome({"gun": "guess-factor", "mover": "orbit", "power": 2, "thrift": "off", "distance": 350}))


def cast():
    """The default, one with every switch on, and random ones until each choice of each gene has been active."""
    rng, skills = random.Random(18), cycle(Skill)
    personas = [Persona(Genome()), Persona(Genome({name: "on" for name, gene in GENES.items() if gene.is_switch}))]
    wanted = {(gene.name, choice) for gene in GENES.values() for choice in gene.choices if not gene.is_switch}
    wanted |= {part.name for part in PARTS}

    def covers(genome):
        chosen = {(gene.name, genome[gene.name]) for gene in genome.active_genes()}
        return wanted & (chosen | {part.name for part in active_parts(genome)})

    wanted -= covers(personas[0].genome) | covers(personas[1].genome)
    # A rack runs each gun just as it would run alone.
    wanted -= {("gun", gun) for gun in GUNS if f"rack_{gun.replace('-', '_')}" in GENES}
    candidates = [random_genome(rng, mover=mover, gun=gun) for mover in MOVERS for gun in (*GUNS, *["rack"] * 6)]
    while wanted:
        best = max(candidates, key=lambda genome: len(covers(genome)))
        assert covers(best), f"no genome uses {wanted}"
        wanted -= covers(best)
        personas.append(Persona(best, next(skills)))
    return personas


@needs_jdk
def test_it_answers_recorded_senses_with_the_same_bits(tmp_path):
    personas, replays, expected = cast(), Replays(tmp_path), []
    assert {persona.skill for persona in personas} == set(Skill)
    brawler = Persona(RIVAL.genome.replace({"melee": "on"}))
    battles = [(persona, RIVAL) for persona in personas]
    battles += [(brawler, *[RIVAL] * 4), ((brawler, brawler), (RIVAL, RIVAL)), (RIVAL, brawler, brawler)]
    for seed, sides in enumerate(battles):
        battle = Battle(*sides, rounds=100, seed=seed, setup=Setup())
        persona, (senses, intents) = battle.personas[0], recorded(battle, TURNS)
        assert intents["firepower"].any() and senses["impact_count"].any()
        expected.append(intents)
        replays.add(
            brain_source(persona),
            start=f"Brain it = new Brain(); it.dice.state = {brain_seed(seed, 0)}L;",
            step="Brain.think(it);",
            field="senses",
            given=senses,
            answer="intent",
            answer_type=INTENT,
        )
    for number, found in enumerate(replays.run()):
        assert not (difference := first_difference(found, expected[number])), f"case{number}: {difference}"


def test_it_holds_only_the_active_parts_with_genes_as_constants():
    source = brain_source(Persona(Genome({"gun": "linear", "mover": "spin", "thrift": "off", "linear_gain": 0.625})))
    assert "static final double LINEAR_GAIN = 0.625;" in source
    assert not re.search("knn|neural|danger|thrifty|circular|brain.genes", source, re.IGNORECASE)
    assert len(source) < len(brain_source(Persona(Genome()))) / 2
