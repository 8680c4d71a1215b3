"""A stand-in for the arena: a known score for every genome, under noise like that of real battles."""

from functools import lru_cache
from threading import Event
from types import SimpleNamespace

import numpy as np

from personas.genome import Genome
from personas.persona import Persona
from personas.skills import Skill
from soak.breeding.space import ALL_GENES, INDEX, PART_GENES, encode
from soak.epochs import EpochChange, start_epoch
from soak.jobs import JobSource
from soak.runner import Budget, Runner
from soak.workers import Outcome, Pool

EASE = np.array([4, 4, 3, 2.5, 1.5, 1, 0.5, 0.2, 0, -0.2])  # of each opponent, in log-odds
PANEL = [Persona(Genome({"distance": 300 + index}), name=str(index)) for index in range(len(EASE))]
HANDICAP = {Skill.STRONG: 0, Skill.MEDIAN: 0.7, Skill.WEAK: 1.4}
NOISE = 0.36  # in log-odds: 9 points in an even match


class Landscape(Pool):
    """Each gene has a peak near its default; a few genes matter much and most matter little."""

    workers = 1

    def __init__(self, seed=0, mistuning=0.15):
        super().__init__()
        rng, default = np.random.default_rng(seed), encode(Genome())
        self._peak = np.clip(default + rng.normal(0, mistuning, len(default)), 0, 1)
        self._steepness = np.minimum(rng.lognormal(-1.8, 1.4, len(default)), 3)
        self._choice_cost = {
            (gene.name, choice): abs(rng.normal(0.4, 0.3)) if gene.name in PART_GENES else rng.normal(0.06, 0.08)
            for gene in ALL_GENES
            for choice in gene.choices
            if choice != gene.default
        }
        self._loss = lru_cache(4096)(self._loss_of)
        self._default_loss = self._loss(Genome())

    def _loss_of(self, genome):
        active = genome.active_genes()
        numeric = [INDEX[gene.name] for gene in active if not gene.choices]
        loss = np.sum((self._steepness * (encode(genome) - self._peak) ** 2)[numeric])
        return loss + sum(self._choice_cost.get((gene.name, genome[gene.name]), 0) for gene in active)

    def _log_odds(self, persona):
        return EASE - HANDICAP[persona.skill] + self._default_loss - self._loss(persona.genome)

    def truth(self, persona):
        luck = NOISE * np.array([[-1], [1]])
        return float(np.mean(1 / (1 + np.exp(-self._log_odds(persona) - luck))))

    def fight(self, bout):
        genome, opponent = bout.first.genome, int(bout.second.name)
        luck = np.random.default_rng(bout.seed).normal(size=3)
        share = 1 / (1 + np.exp(-self._log_odds(bout.first)[opponent] - NOISE * luck[0]))
        control = 0.8 if opponent else 0.1  # the first opponent rams
        side = SimpleNamespace(
            mean_distance=400 + control * (genome["distance"] - 400) + 15 * luck[1],
            mean_power=float(np.clip(0.9 * genome["power"] + 0.06 * luck[2], 0.1, 3)),
        )
        return SimpleNamespace(share=share, survival=share, turns=10_000, cpu_seconds=0, sides=(side, side))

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


def soak(archive, pool, battles, seed=0, on_tick=lambda: None, warn=print):
    runner = Runner(JobSource(archive, seed=seed), pool, Budget(battles=battles), in_order=True, warn=warn)
    runner.run(Event(), on_tick)
    return runner
