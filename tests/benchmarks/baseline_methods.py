"""The methods that `baselines` compares. Each gives its elites as they stood after each of some numbers of battles."""

import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from threading import Event

import numpy as np
from ribs.archives import CategoricalArchive
from ribs.emitters import GaussianEmitter
from ribs.schedulers import Scheduler

from archive_server.bodies import NewEpoch
from archive_server.client import ArchiveClient
from archive_server.models import SEED_LIMIT
from personas.genome import GENES, Genome
from personas.persona import Persona
from personas.roles import CELLS, Behaviour, Cell, Role, role_of
from personas.skills import Skill
from soak.breeding.space import ALL_GENES, INDEX, ROLE_GENES, coordinate, decode, encode
from soak.breeding.steering import ROLE_STEP
from soak.epochs import persona_of
from soak.jobs import JobSource
from soak.runner import Budget, Runner
from soak.who import from_profile
from soak.workers import Bout

DEFAULT = Genome()
DEFAULT_VECTOR = encode(DEFAULT)


def ours(spec, pool, seed, checkpoints):
    snapshots = []
    with tempfile.TemporaryDirectory() as folder, ArchiveClient.open(Path(folder) / "a.db", create=True) as archive:
        archive.start_epoch(NewEpoch(previous=0, spec=spec))
        source = JobSource(archive, seed=seed)
        runner = Runner(source, pool, Budget(battles=checkpoints[-1]), in_order=True, warn=print)

        def look():
            while len(snapshots) < len(checkpoints) and source.samples >= checkpoints[len(snapshots)]:
                elites = source.overview.elites.items()
                snapshots.append(
                    {cell: from_profile(archive.profile(each.persona.id)).persona for cell, each in elites}
                )

        runner.run(Event(), look)
        look()
    return snapshots


@dataclass(eq=False)
class Scored:
    persona: Persona
    target: Role
    battles: list = field(default_factory=list)  # share, and distance and power less the neutral genome's

    @property
    def mean(self):
        return np.mean(self.battles, axis=0)[0]

    @property
    def cell(self):
        return Cell(role_of(Behaviour(*np.mean(self.battles, axis=0)[1:]), self.target), self.persona.skill)


class Baseline:
    """A grid that keeps whoever has the higher mean, in whichever role its battles show, however near a border."""

    def __init__(self, spec, pool, seed):
        self.spec, self.pool, self.rng = spec, pool, np.random.default_rng(seed)
        self.panel = [persona_of(opponent) for opponent in spec.panel]
        self.elites, self.fought = {}, 0

    @classmethod
    def run(cls, spec, pool, seed, checkpoints):
        method, snapshots = cls(spec, pool, seed), []
        for battles in checkpoints:
            while method.fought < battles:
                method.step()
            snapshots.append({cell: elite.persona for cell, elite in method.elites.items()})
        return snapshots

    def any_of(self, items):
        return items[self.rng.integers(len(items))]

    def fight(self, scored, blocks):
        seeds = iter(self.rng.integers(SEED_LIMIT, size=blocks * len(self.panel)).tolist())
        bouts = [
            Bout(scored.persona, each, self.spec.rounds, next(seeds), self.spec.setup) for each in self.panel * blocks
        ]
        for result, opponent in zip(list(self.pool.fight_all(bouts)), self.spec.panel * blocks, strict=True):
            taken = Behaviour(result.sides[0].mean_distance, result.sides[0].mean_power)
            scored.battles.append((result.share, *taken.minus(opponent.offered[scored.persona.skill])))
        self.fought += len(bouts)
        return scored

    def try_out(self, vector, target, blocks):
        child = self.fight(Scored(Persona(decode(vector, DEFAULT, DEFAULT_VECTOR), target.skill), target.role), blocks)
        if child.cell not in self.elites or child.mean > self.elites[child.cell].mean:
            self.elites[child.cell] = child
        return child


class RandomSearch(Baseline):
    def step(self):
        self.try_out(self.rng.random(len(ALL_GENES)), self.any_of(CELLS), blocks=1)


class MapElites(Baseline):
    """pyribs as it comes: Gaussian mutation of every gene, from the default genome, and one block for each child."""

    def __init__(self, spec, pool, seed):
        super().__init__(spec, pool, seed)
        archive = CategoricalArchive(solution_dim=len(ALL_GENES), categories=[list(Role), list(Skill)], seed=seed)
        # Choices change rarely. At the numeric genes' rate most children would lose their gun: a straw man.
        sigma = [0.25 / len(gene.choices) if gene.choices else 0.1 for gene in ALL_GENES]
        bounds = [(0, 1)] * len(ALL_GENES)
        emitter = GaussianEmitter(archive, sigma=sigma, x0=DEFAULT_VECTOR, bounds=bounds, batch_size=12, seed=seed)
        self.scheduler = Scheduler(archive, [emitter])

    def step(self):
        children = [self.try_out(vector, cell, 1) for vector, cell in zip(self.scheduler.ask(), CELLS, strict=True)]
        self.scheduler.tell([child.mean for child in children], np.array([child.cell for child in children], object))


class ThreeSamples(Baseline):
    """Directed nudges, and promotion on three blocks and a higher mean. One block in ten re-checks an elite."""

    def step(self):
        if self.elites and self.rng.random() < 0.25:
            self.fight(self.any_of(list(self.elites.values())), blocks=1)
            return
        target = self.any_of([cell for cell in CELLS if cell not in self.elites] or CELLS)
        parent = self.elites.get(target) or (self.any_of(list(self.elites.values())) if self.elites else None)
        genome = parent.persona.genome if parent else DEFAULT
        vector, active = encode(genome), genome.active_genes()
        for gene in (self.any_of(active) for _ in range(self.rng.integers(2, 4))):
            moved = coordinate(gene, self.any_of(gene.choices)) if gene.choices else None
            vector[INDEX[gene.name]] = moved or vector[INDEX[gene.name]] + self.rng.normal(0, 0.15)
        if target not in self.elites:
            for name, sign in zip(ROLE_GENES, (target.role.distance_sign, target.role.power_sign), strict=True):
                vector[INDEX[name]] = np.clip(coordinate(GENES[name], genome[name]) + sign * ROLE_STEP, 0, 1)
        self.try_out(vector, target, blocks=3)


METHODS = {"personas": ours, "three-samples": ThreeSamples.run, "map-elites": MapElites.run, "random": RandomSearch.run}
