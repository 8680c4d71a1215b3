"""Builds an epoch's specification, which takes battles, and posts it."""

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from itertools import islice
from statistics import fmean
from typing import Any

from archive_server.bodies import NewEpoch
from archive_server.client import ArchiveClient
from archive_server.errors import Conflict
from archive_server.models import MAX_PANEL, MAX_ROUNDS, Epoch, EpochSpec, NewPersona, Objective, PanelMember
from archive_server.registry import is_persona_name
from personas.errors import PersonasError
from personas.game.setup import Setup
from personas.genome import GENOME_SCHEMA, Genome
from personas.persona import Persona
from personas.roles import Behaviour
from personas.skills import Skill
from personas.version import BEHAVIOUR_VERSION, GOLDEN_DIGEST
from soak.opponents.stock import NEUTRAL, PANEL
from soak.roster import starters
from soak.who import from_profile
from soak.workers import Bout, Pool, open_pool

DEFAULT_ROUNDS = 10
_NEUTRAL_ROUNDS = 20  # for each skill and opponent, in battles of the epoch's length


@dataclass(frozen=True)
class EpochChange:
    """What is not given stays as it was."""

    objective: Objective | None = None
    rounds: int | None = None
    setup: Mapping[str, Any] = field(default_factory=dict)  # changes to the arena's settings
    add_elites: bool = False  # the outgoing strong elites join the panel
    panel: Sequence[Persona] | None = None  # replaces the outgoing panel
    from_scratch: bool = False  # a first epoch takes no starters

    def __post_init__(self) -> None:
        if self.rounds is not None and not 1 <= self.rounds <= MAX_ROUNDS:
            raise PersonasError(f"a battle has from 1 to {MAX_ROUNDS} rounds, not {self.rounds}")
        Setup(**self.setup)


def persona_of(opponent: PanelMember) -> Persona:
    return Persona(Genome.from_json(opponent.genome), opponent.skill, opponent.name)


def fights_alike(spec: EpochSpec) -> bool:
    """Whether this release's battles are comparable with the epoch's."""
    ours = (BEHAVIOUR_VERSION, GENOME_SCHEMA, GOLDEN_DIGEST)
    return (spec.behaviour_version, spec.genome_schema, spec.golden_digest) == ours


def require_alike(epoch: Epoch) -> None:
    if fights_alike(epoch.spec):
        return
    _refuse_newer(epoch)
    raise Conflict(
        f"{_difference(epoch)}; run `personas new-epoch` (upgrade a shared server and its other learners first)"
    )


def join_epoch(
    archive: ArchiveClient, pool: Pool, *, from_scratch: bool, owns_archive: bool, say: Callable[[str], None]
) -> Epoch:
    """The epoch for a soak to work in: the current one, or one that it has the right to start."""
    if archive.overview().epoch:
        epoch = archive.epoch()
        outdated = (epoch.spec.behaviour_version, epoch.spec.genome_schema) < (BEHAVIOUR_VERSION, GENOME_SCHEMA)
        if not (outdated and owns_archive):
            require_alike(epoch)
            return epoch
        say(f"{_difference(epoch)}: starting epoch {epoch.number + 1}, in which the elites must earn their cells again")
    else:
        epoch = None
        say("Starting epoch 1: measuring the neutral genome, from which roles are judged")
    try:
        return _start_after(epoch, archive, EpochChange(from_scratch=from_scratch), pool)
    except Conflict:
        if archive.overview().epoch == (epoch.number if epoch else 0):
            raise
    require_alike(epoch := archive.epoch())  # another soak was first
    return epoch


def start_epoch(
    archive: ArchiveClient, change: EpochChange, pool: Pool | None = None, jobs: int | None = None
) -> Epoch:
    """Takes a few seconds of battles if the format or the panel changes; without a pool, it opens one for them."""
    return _start_after(archive.epoch() if archive.overview().epoch else None, archive, change, pool, jobs)


def _start_after(
    outgoing: Epoch | None, archive: ArchiveClient, change: EpochChange, pool: Pool | None, jobs: int | None = None
) -> Epoch:
    if outgoing:
        _refuse_newer(outgoing)
    old = outgoing.spec if outgoing else None
    rounds = change.rounds or (old.rounds if old else DEFAULT_ROUNDS)
    setup = replace(old.setup if old else Setup(), **change.setup)
    panel = _next_panel(archive, old, change)
    offered = {}
    if old and fights_alike(old) and (rounds, setup) == (old.rounds, old.setup):
        offered = {_identity(persona_of(each)): each.offered for each in old.panel}
    if unmeasured := [each for each in panel if _identity(each) not in offered]:
        with nullcontext(pool) if pool else open_pool(jobs) as workers:
            offered |= _measure_offers(workers, unmeasured, rounds, setup)
    spec = EpochSpec(
        behaviour_version=BEHAVIOUR_VERSION,
        genome_schema=GENOME_SCHEMA,
        golden_digest=GOLDEN_DIGEST,
        panel=[
            PanelMember(
                name=each.name, genome=each.genome.to_json(), skill=each.grid_skill, offered=offered[_identity(each)]
            )
            for each in panel
        ],
        rounds=rounds,
        setup=setup,
        objective=change.objective or (old.objective if old else "share"),
    )
    candidates = [
        NewPersona(genome=genome.to_json(), skill=cell.skill, target=cell.role, emitter="starter")
        for cell, genome in ({} if old or change.from_scratch else starters()).items()
    ]
    return archive.start_epoch(NewEpoch(previous=outgoing.number if outgoing else 0, spec=spec, candidates=candidates))


def _next_panel(archive: ArchiveClient, old: EpochSpec | None, change: EpochChange) -> list[Persona]:
    if change.panel is not None:
        panel = list(change.panel)
    elif old and fights_alike(old):
        panel = [persona_of(each) for each in old.panel]
    else:  # this release's own opponents, and the elites that earlier epochs added
        panel = [*PANEL, *(persona_of(each) for each in (old.panel if old else []) if is_persona_name(each.name))]
    if change.add_elites:
        # Weaker skills would lower the bar.
        elites = [elite for cell, elite in archive.overview().elites.items() if cell.skill == Skill.STRONG]
        if not elites:
            raise PersonasError("there is no strong elite to add to the panel yet; run `personas soak`")
        panel += [from_profile(archive.profile(elite.persona.id)).persona for elite in elites]
    panel = list({_identity(each): each for each in panel}.values())
    if len(panel) > MAX_PANEL:
        raise PersonasError(f"a panel holds at most {MAX_PANEL} opponents; start it afresh with --reset-panel")
    return panel


def _identity(persona: Persona) -> tuple[str, Skill]:
    return persona.genome.hash, persona.grid_skill


def _measure_offers(
    pool: Pool, opponents: list[Persona], rounds: int, setup: Setup
) -> dict[tuple[str, Skill], dict[Skill, Behaviour]]:
    """On fixed seeds, so that every machine measures the same."""
    battles = min(math.ceil(_NEUTRAL_ROUNDS / rounds), 8)
    results = pool.fight_all(
        Bout(Persona(NEUTRAL, skill, "neutral"), opponent, rounds, seed, setup)
        for opponent in opponents
        for skill in Skill
        for seed in range(battles)
    )

    def next_offer() -> Behaviour:
        sides = [result.sides[0] for result in islice(results, battles)]
        return Behaviour(fmean(side.mean_distance for side in sides), fmean(side.mean_power for side in sides))

    return {_identity(opponent): {skill: next_offer() for skill in Skill} for opponent in opponents}


def _refuse_newer(epoch: Epoch) -> None:
    if epoch.spec.behaviour_version > BEHAVIOUR_VERSION or epoch.spec.genome_schema > GENOME_SCHEMA:
        raise Conflict(f"{_difference(epoch)}; upgrade Personas, or use another --archive")


def _difference(epoch: Epoch) -> str:
    spec = epoch.spec
    if spec.behaviour_version != BEHAVIOUR_VERSION:
        return f"epoch {epoch.number} has behaviour version {spec.behaviour_version} and this is {BEHAVIOUR_VERSION}"
    if spec.genome_schema != GENOME_SCHEMA:
        return f"epoch {epoch.number} has genome schema {spec.genome_schema} and this is {GENOME_SCHEMA}"
    return f"epoch {epoch.number} was fought by a build whose golden battle differs from this one's"
