"""A stand-in for the arena: a known score for every pair of genomes, under noise like that of real battles.

It is not what the tuner assumes: its peaks are sharp, its genes interact, and it is not transitive. A `charge` mover
takes far more than its strength from any persona that does not fire heavier at an enemy that closes in.
"""

from collections import deque
from functools import lru_cache
from itertools import count
from threading import Event
from types import SimpleNamespace

import numpy as np

from personas.genome import GENES, Genome
from personas.persona import Persona
from personas.skills import Skill
from soak.epochs import EpochChange, start_epoch
from soak.runner import Budget, Runner
from soak.search.learner import Learner
from soak.workers import Outcome, Pool

EASE = np.array([4, 4, 3, 2.5, 1.5, 1, 0.5, 0.2, 0, -0.2])  # of each opponent, in log-odds
PANEL = [Persona(Genome({"distance": 300 + index}), name=f"fixed-{index}") for index in range(len(EASE))]
HANDICAP = {Skill.STRONG: 0, Skill.MEDIAN: 0.7, Skill.WEAK: 1.4}
NOISE = 0.36  # in log-odds: 9 points in an even match
HOLE = 1.5  # which gives a rammer about 70%, as the real one takes 60 to 65
MOVERS = GENES["mover"].choices
TUNED = [gene for gene in Genome().active_genes() if not gene.choices]


def encode(genome):
    """On a scale of its own, and not on the search's options."""
    return np.array([gene.gap(genome[gene.name], gene.low) ** (0.5 if gene.low > 0 else 1) for gene in TUNED])


class Landscape(Pool):
    """Each gene has a peak near its default; a few genes matter much and most matter little."""

    workers = 1

    def __init__(self, seed=0, mistuning=0.15):
        super().__init__()
        default = encode(Genome())
        draws = np.array([np.random.default_rng([seed, *gene.name.encode()]).normal(size=2) for gene in TUNED])
        self._peak = np.clip(default + mistuning * draws[:, 0], 0, 1)
        self._steepness = np.minimum(np.exp(-3.4 + 1.4 * draws[:, 1]), 1)
        self._choice_cost = {name: np.random.default_rng([seed, *name.encode()]).normal(0.06, 0.08) for name in GENES}
        self._choice_cost |= {"gun": 0.5, "mover": 0.5}
        self._loss = lru_cache(4096)(self._loss_of)
        self._default_loss = self._loss(Genome())

    def _loss_of(self, genome):
        misses = self._steepness * np.abs(encode(genome) - self._peak)
        choices = sum(
            self._choice_cost[g.name] for g in Genome().active_genes() if g.choices and genome[g.name] != g.default
        )
        return misses.sum() + 4 * misses[1:] @ misses[:-1] + choices

    def _strength(self, persona, opponent):
        if persona.name.startswith("fixed-"):
            return -EASE[int(persona.name.removeprefix("fixed-"))]
        hole = self.hole_in(opponent.genome) * (persona.genome["mover"] == "charge")
        hole *= not opponent.name.startswith("fixed-")
        return self._default_loss - self._loss(persona.genome) - HANDICAP[persona.skill] + hole

    def hole_in(self, genome):
        return HOLE * (1 - max(genome["power_by_closing"], 0))

    def truth(self, persona, opponents=PANEL):
        odds = np.array([self._strength(persona, each) - self._strength(each, persona) for each in opponents])
        return float(np.mean(1 / (1 + np.exp(-odds - NOISE * np.array([[-1], [1]])))))

    def luck(self, bout):
        """Two genomes on one seed have nothing in common, as in the arena."""
        return np.random.default_rng([bout.seed, int(bout.first.genome.hash, 16)]).normal(size=4)

    def fight(self, bout):
        first, second, genome = bout.first, bout.second, bout.first.genome
        luck = self.luck(bout)
        share = 1 / (1 + np.exp(self._strength(second, first) - self._strength(first, second) - NOISE * luck[0]))
        control = 0.1 if second.name == "fixed-0" else 0.8  # the first opponent rams
        distance = 400 + control * (genome["distance"] - 400) + 15 * luck[1]
        power = float(np.clip(0.9 * genome["power"] + 0.06 * luck[2], 0.1, 3))
        mover = MOVERS.index(genome["mover"]) / len(MOVERS)
        measures = {"distance": distance, "power": power, "speed": 2.5 + 5 * mover + 0.1 * luck[3]}
        measures |= {"reversals": 6 * genome["orbit_lean"] / 4 + 1, "radial": genome["orbit_max_lean"] / 2}
        measures |= {"wall_distance": 100.123, "stopped": 0.123, "direction_entropy": 2.123, "autocorrelation": 0.412}
        sides = [SimpleNamespace(mean_distance=distance, mean_power=power, measures=measures)]
        turns = 2500 if "charge" in (genome["mover"], second.genome["mover"]) else 10_000
        return SimpleNamespace(share=share, survival=share, turns=turns, cpu_seconds=0, sides=sides, rounds=bout.rounds)

    def submit(self, bout, tag=None):
        self.pending += 1
        self._done.put(Outcome(bout, tag, self.fight(bout), None))

    def _start(self, ticket):
        raise NotImplementedError

    def _finish(self, done):
        return done

    def close(self):
        pass


def begin(archive, pool, **changes):
    return start_epoch(archive, EpochChange(**{"panel": PANEL, "from_scratch": True, **changes}), pool)


def soak(archive, pool, battles, seed=0, on_tick=lambda: None, warn=print, **options):
    runner = Runner(Learner(archive, seed=seed, **options), pool, Budget(battles=battles), in_order=True, warn=warn)
    runner.run(Event(), on_tick)
    return runner


def killed_soak(archive, pool, battles, seed=0):
    """It dies with battles in flight and others unposted."""
    learner, flying = Learner(archive, seed=seed), deque()
    for taken in count():
        if learner.samples >= battles:
            return
        flying.append(learner.take())
        if len(flying) > 64:
            assignment = flying.popleft()
            learner.finish(assignment, pool.fight(assignment.bout))
        if taken % 32 == 0:
            learner.flush()
