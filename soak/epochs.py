"""Builds an epoch's specification, which takes battles, and posts it."""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from statistics import fmean
from typing import TYPE_CHECKING, Any

from archive_server.bodies import NewEpoch
from archive_server.client import ArchiveClient
from archive_server.epoch_spec import Axis, Epoch, EpochSpec, PanelMember, StyleSpec
from archive_server.errors import Conflict
from archive_server.floor_rules import FloorRules
from archive_server.models import MAX_PANEL, MAX_ROUNDS, GeneValue, NewPersona, Objective
from archive_server.registry import is_persona_name
from personas.errors import PersonasError
from personas.game.measures import MEASURES
from personas.game.setup import Setup
from personas.genome import GENOME_SCHEMA, Genome
from personas.persona import Persona
from personas.roles import Behaviour
from personas.skills import Skill
from personas.version import BEHAVIOUR_VERSION, GOLDEN_DIGEST
from soak.opponents import named
from soak.opponents.bout import Bout, Lineup, Opponent, Team
from soak.opponents.ladder import OutsideBot
from soak.opponents.stock import NEUTRAL, OPPONENTS, PANEL
from soak.opponents.unseen import ladder_member, split
from soak.roster import starters
from soak.who import from_profile
from soak.workers import Pool, open_pool

if TYPE_CHECKING:
    from personas.game.battle import BattleResult

DEFAULT_ROUNDS, LADDER_ROUNDS = 10, 35
DEFAULT_AXES = {"distance": 5, "speed": 4, "reversals": 4, "radial": 3}
_FULL: dict[str, GeneValue] = {
    "gun_heat_waves": "on",
    "blend_knn": "on",
    "blend_pattern": "on",
    "blend_neural": "off",
    "blend_spiking": "off",
    "blend_replan": "on",
    "blend_tries": 32,
    "surf_waves": 3,
    "surf_options": 11,
    "viewpoints": "on",
}
# Evolution would always buy strength with time, and slow itself down, so the epoch sets these genes.
THINKING = {"full": _FULL, "lean": {name: Genome()[name] for name in _FULL}}
# A raised shield stands still and fires the lightest shots, which would hide a persona's role and style.
ROLE_GENES: dict[str, GeneValue] = {"shield": "off"}
JURY = ("oscillator", "orbiter", "surfer", "matcher")  # quick to fight, and two of them learn
_NEUTRAL_ROUNDS = 20  # for each skill and opponent, in battles of the epoch's length


@dataclass(frozen=True)
class EpochChange:
    """What is not given stays as it was."""

    objective: Objective | None = None
    rounds: int | None = None
    setup: Mapping[str, Any] = field(default_factory=dict)  # changes to the arena's settings
    add_elites: bool = False  # the outgoing strong elites join the panel
    panel: Sequence[Opponent] | None = None  # replaces the outgoing panel
    ladder: Sequence[OutsideBot] | None = None  # replaces the outgoing ladder; a new panel has none without it
    league: bool | None = None  # a panel that the user chose stays fixed, unless this says otherwise
    thinking: str | None = None
    axes: Sequence[Axis] | None = None  # of the style map
    from_scratch: bool = False  # a first epoch takes no starters

    def __post_init__(self) -> None:
        if self.rounds is not None and not 1 <= self.rounds <= MAX_ROUNDS:
            raise PersonasError(f"a battle has from 1 to {MAX_ROUNDS} rounds, not {self.rounds}")
        Setup(**self.setup)


def axis_of(measure: str, bins: int) -> Axis:
    return Axis(measure=measure, low=MEASURES[measure].low, high=MEASURES[measure].high, bins=bins)


def persona_of(opponent: PanelMember) -> Persona:
    return Persona(Genome.from_json(opponent.genome), opponent.skill, opponent.name)


def opponent_of(member: PanelMember) -> Opponent:
    return named.folder_of(member) if member.is_bot else persona_of(member)


def sample_bout(spec: EpochSpec, persona: Persona, member: PanelMember, opponent: Opponent, seed: int) -> Bout:
    """`opponent` is `opponent_of(member)`."""
    if member.tells_role and any(persona.genome[name] != value for name, value in spec.role_genes.items()):
        persona = replace(persona, genome=persona.genome.replace(spec.role_genes))
    return Bout(persona, opponent, spec.rounds_against(member), seed, spec.setup)


def chosen_panel(opponents: Sequence[Opponent]) -> list[Opponent]:
    """Checks a user's choice. Bots alone are joined by the map's jury, since a child must be screened on something."""
    identities = [_identity(each) for each in opponents]
    for at, identity in enumerate(identities):
        if identity in identities[:at]:
            twins = f"{opponents[identities.index(identity)].name} and {opponents[at].name}"
            raise PersonasError(f"the panel has duplicates: {twins} are the same opponent; name each once")
    if len(opponents) < 2:
        raise PersonasError("a panel needs at least two opponents; `personas counter WHO` breeds against one")
    has_persona = any(isinstance(each, Persona) for each in opponents)
    return [*opponents, *([] if has_persona else (OPPONENTS[name] for name in JURY))]


def fights_alike(spec: EpochSpec) -> bool:
    """Whether this release's battles are comparable with the epoch's."""
    ours = (BEHAVIOUR_VERSION, GENOME_SCHEMA, GOLDEN_DIGEST)
    return (spec.behaviour_version, spec.genome_schema, spec.golden_digest) == ours


def require_alike(epoch: Epoch) -> None:
    if fights_alike(epoch.spec) and not isinstance(epoch.spec.rules, FloorRules):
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
        if not (owns_archive and (outdated or epoch.spec.styles is None or isinstance(epoch.spec.rules, FloorRules))):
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
        offered = {_identity(persona_of(each)): each.offered for each in old.panel if not each.is_bot}
    if unmeasured := [each for each in panel if _identity(each) not in offered]:
        with nullcontext(pool) if pool else open_pool(jobs) as workers:
            for each in unmeasured:
                offered[_identity(each)] = offers_from(list(workers.fight_all(offer_bouts(each, rounds, setup))))
    recruits = {
        each.name: each
        for each in (old.panel if old and change.panel is None else [])
        if not each.tells_role and not each.is_bot
    }
    members = [
        (recruits.get(each.name) or _member(each, offers, panel)).model_copy(update={"offered": offers})
        for each, offers in ((each, offered[_identity(each)]) for each in panel)
    ]
    # A bot tells no role, so it stays on without being measured again, even where its folder is not.
    members += [each for each in (old.bots if old and change.panel is None else []) if each.kind == "bot"]
    ladder, unseen = _next_ladder(archive, outgoing, change, members)
    for bot in (each for each in panel if isinstance(each, OutsideBot)):
        named.remember(bot)
    chosen = change.add_elites or change.panel is not None or change.ladder is not None
    in_league = not chosen and (old.league if old and old.styles else len(panel) == len(PANEL))
    thinking = THINKING[change.thinking] if change.thinking else (old and old.thinking) or THINKING["full"]
    spec = EpochSpec(
        behaviour_version=BEHAVIOUR_VERSION,
        genome_schema=GENOME_SCHEMA,
        golden_digest=GOLDEN_DIGEST,
        panel=[*members, *ladder],
        unseen=unseen,
        ladder_rounds=change.rounds or (old.ladder_rounds if old and old.ladder else LADDER_ROUNDS),
        rounds=rounds,
        setup=setup,
        objective=change.objective or (old.objective if old else "share"),
        thinking=thinking,
        role_genes=ROLE_GENES,
        styles=_style_spec(members, change.axes or (old.styles.axes if old and old.styles else None)),
        league=in_league if change.league is None else change.league,
    )
    candidates = [
        NewPersona(genome=genome.replace(thinking).to_json(), skill=cell.skill, target=cell.role, emitter="starter")
        for cell, genome in ({} if old or change.from_scratch else starters()).items()
    ]
    return archive.start_epoch(NewEpoch(previous=outgoing.number if outgoing else 0, spec=spec, candidates=candidates))


def _next_ladder(
    archive: ArchiveClient, outgoing: Epoch | None, change: EpochChange, members: list[PanelMember]
) -> tuple[list[PanelMember], list[PanelMember]]:
    """The part to breed on, and the unseen part."""
    if not change.ladder:
        old = outgoing.spec if outgoing and change.panel is None and change.ladder is None else None
        return (old.panel[len(old.block) :], old.unseen) if old else ([], [])
    earlier = [archive.epoch(number).spec.panel for number in range(1, outgoing.number + 1 if outgoing else 1)]
    on_panel = {member.content_hash for member in members}
    bots = [bot for bot in change.ladder if bot.content_hash not in on_panel]
    names = Counter(each.name for each in (*members, *bots))
    for bot in bots:
        named.remember(bot)
    seen, unseen = (
        [ladder_member(bot, _name_of(bot, names[bot.name] > 1)) for bot in part]
        for part in split(bots, {member.content_hash for panel in earlier for member in panel})
    )
    return seen, unseen


def _name_of(bot: OutsideBot | Team | Lineup, has_namesake: bool) -> str:
    return bot.name[:180] + (f" {bot.content_hash[:8]}" if has_namesake else "")


def _member(opponent: Opponent, offered: dict[Skill, Behaviour], panel: Sequence[Opponent]) -> PanelMember:
    if isinstance(opponent, Persona):
        genome = opponent.genome.to_json()
        return PanelMember(name=opponent.name, genome=genome, skill=opponent.grid_skill, offered=offered)
    name = _name_of(opponent, sum(each.name == opponent.name for each in panel) > 1)
    return PanelMember(name=name, genome={}, offered=offered, kind="bot", content_hash=opponent.content_hash)


def _style_spec(panel: list[PanelMember], axes: Sequence[Axis] | None) -> StyleSpec:
    names = list(dict.fromkeys(member.name for member in panel if member.tells_role))
    jury = JURY if set(JURY) <= set(names) else names[:: math.ceil(len(names) / len(JURY))]
    return StyleSpec(axes=list(axes or (axis_of(*each) for each in DEFAULT_AXES.items())), jury=list(jury))


def _next_panel(archive: ArchiveClient, old: EpochSpec | None, change: EpochChange) -> list[Opponent]:
    """Without the outgoing panel's outside bots."""
    if change.panel is not None:
        panel = list(change.panel)
    elif old and (old.styles or fights_alike(old)):
        panel = [persona_of(each) for each in old.panel if not each.is_bot]
    else:  # an epoch of 0.1.0 had its stock opponents, and the elites that the user added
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


def _identity(opponent: Opponent) -> tuple[str, Skill | None]:
    if isinstance(opponent, Persona):
        return opponent.genome.hash, opponent.grid_skill
    return opponent.content_hash, None


def offer_bouts(opponent: Opponent, rounds: int, setup: Setup) -> list[Bout]:
    """The neutral genome's battles, on fixed seeds so that every machine measures the same."""
    seeds = range(min(math.ceil(_NEUTRAL_ROUNDS / rounds), 8) if isinstance(opponent, Persona) else 1)
    return [
        Bout(Persona(NEUTRAL, skill, "neutral"), opponent, rounds, seed, setup) for seed in seeds for skill in Skill
    ]


def offers_from(results: Sequence["BattleResult"]) -> dict[Skill, Behaviour]:
    sides = {skill: [each.sides[0] for each in results[place :: len(Skill)]] for place, skill in enumerate(Skill)}
    return {
        skill: Behaviour(fmean(side.mean_distance for side in own), fmean(side.mean_power for side in own))
        for skill, own in sides.items()
    }


def _refuse_newer(epoch: Epoch) -> None:
    if epoch.spec.behaviour_version > BEHAVIOUR_VERSION or epoch.spec.genome_schema > GENOME_SCHEMA:
        raise Conflict(f"{_difference(epoch)}; upgrade Personas, or use another --archive")


def _difference(epoch: Epoch) -> str:
    spec = epoch.spec
    if spec.behaviour_version != BEHAVIOUR_VERSION:
        return f"epoch {epoch.number} has behaviour version {spec.behaviour_version} and this is {BEHAVIOUR_VERSION}"
    if spec.genome_schema != GENOME_SCHEMA:
        return f"epoch {epoch.number} has genome schema {spec.genome_schema} and this is {GENOME_SCHEMA}"
    if fights_alike(spec):
        return f"epoch {epoch.number} has the rules of an earlier release"
    return f"epoch {epoch.number} was fought by a build whose golden battle differs from this one's"
