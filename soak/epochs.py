"""Builds an epoch's specification, which takes battles, and posts it."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from functools import cache
from statistics import fmean
from typing import TYPE_CHECKING, Any

from archive_server.bodies import NewEpoch
from archive_server.client import ArchiveClient
from archive_server.epoch_spec import Axis, Epoch, EpochSpec, PanelMember
from archive_server.epochs import another_game
from archive_server.errors import Conflict
from archive_server.floor_rules import FloorRules
from archive_server.models import MAX_PANEL, MAX_ROUNDS, GeneValue, NewPersona, Objective
from archive_server.registry import is_persona_name
from personas.errors import PersonasError
from personas.game.measures import measures_in
from personas.game.setup import DUEL, GAMES, Game, Setup
from personas.genome import GENOME_SCHEMA, Genome
from personas.persona import Persona
from personas.roles import Behaviour
from personas.skills import Skill
from personas.version import BEHAVIOUR_VERSION, GOLDEN_DIGEST
from soak.formats import FORMATS, ROLE_GENES
from soak.opponents import named
from soak.opponents.bout import Bout, Engine, Entrant, Opponent, engine_for, version_of
from soak.opponents.games import led_by, side_in
from soak.opponents.ladder import OutsideBot
from soak.opponents.melee_stock import stock_of
from soak.opponents.unseen import ladder_member, split
from soak.roster import starters_for
from soak.who import from_profile
from soak.workers import Pool, open_pool

if TYPE_CHECKING:
    from personas.game.battle import BattleResult

LADDER_ROUNDS = 35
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
    "evade_horizon": 42,
    "evade_routes": 24,
}
# Evolution would always buy strength with time, and slow itself down, so the epoch sets these genes.
THINKING = {"full": _FULL, "lean": {name: Genome()[name] for name in _FULL}}
_NEUTRAL_BATTLES = 2  # for each skill and opponent, if they are of the usual length


@dataclass(frozen=True)
class EpochChange:
    """What is not given stays as it was."""

    game: Game | None = None  # of a first epoch
    objective: Objective | None = None
    rounds: int | None = None
    setup: Mapping[str, Any] = field(default_factory=dict)  # changes to the arena's settings
    add_elites: bool = False  # the outgoing strong elites join the panel
    panel: Sequence[Entrant] | None = None  # replaces the outgoing panel
    ladder: Sequence[OutsideBot] | None = None  # replaces the outgoing ladder; a new panel has none without it
    league: bool | None = None  # a panel that the user chose stays fixed, unless this says otherwise
    thinking: str | None = None
    axes: Sequence[Axis] | None = None  # of the style map
    from_scratch: bool = False  # a first epoch takes no starters

    def __post_init__(self) -> None:
        if self.rounds is not None and not 1 <= self.rounds <= MAX_ROUNDS:
            raise PersonasError(f"a battle has from 1 to {MAX_ROUNDS} rounds, not {self.rounds}")
        Setup(**self.setup)


def persona_of(opponent: PanelMember) -> Persona:
    return Persona(Genome.from_json(opponent.genome), opponent.skill, opponent.name)


def entrant_of(member: PanelMember) -> Entrant:
    return named.folder_of(member) if member.is_bot else persona_of(member)


def opponents_of(spec: EpochSpec, members: Iterable[PanelMember]) -> list[Opponent]:
    """Each as it is met in the epoch's game. A ladder's bot is joined by others of its part; the rest, by personas."""
    game = GAMES[spec.game]
    groups = {"panel": spec.role_tellers, "seen": spec.panel[len(spec.block) :], "unseen": spec.unseen}
    company = cache(lambda group: list(map(entrant_of, groups[group])) if game.sides > 2 else [])
    unseen = {each.content_hash for each in spec.unseen}

    def group_of(member: PanelMember) -> str:
        return "panel" if member.kind != "ladder" else "unseen" if member.content_hash in unseen else "seen"

    return [led_by(game, entrant_of(each), company(group_of(each))) for each in members]


def benchmark_of(game: Game) -> dict[str, Opponent]:
    """No search meets any of these."""
    everyone = stock_of(game).benchmark
    return {each.name: led_by(game, each, everyone) for each in everyone}


def game_of_archive(archive: ArchiveClient) -> Game:
    return GAMES[archive.epoch().spec.game] if archive.overview().epoch else DUEL


def sample_bout(spec: EpochSpec, persona: Persona, member: PanelMember, opponent: Opponent, seed: int) -> Bout:
    """`opponent` is the member, as `opponents_of` gives it."""
    if member.tells_role and any(persona.genome[name] != value for name, value in spec.role_genes.items()):
        persona = replace(persona, genome=persona.genome.replace(spec.role_genes))
    return Bout(side_in(GAMES[spec.game], persona), opponent, spec.rounds_against(member), seed, spec.setup)


def chosen_panel(opponents: Sequence[Entrant], game: Game = DUEL) -> list[Entrant]:
    """Checks a user's choice. Bots alone are joined by the map's jury, since a child must be screened on something."""
    identities = [_identity(each) for each in opponents]
    for at, identity in enumerate(identities):
        if identity in identities[:at]:
            twins = f"{opponents[identities.index(identity)].name} and {opponents[at].name}"
            raise PersonasError(f"the panel has duplicates: {twins} are the same opponent; name each once")
    if len(opponents) < 2:
        raise PersonasError("a panel needs at least two opponents; `personas counter WHO` breeds against one")
    has_persona = any(isinstance(each, Persona) for each in opponents)
    for each in opponents:
        side_in(game, each)  # refuses a team of another size
    stock = stock_of(game)
    jury = sorted((each for each in stock.panel if each.name in stock.jury), key=lambda e: stock.jury.index(e.name))
    return [*opponents, *([] if has_persona else jury)]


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
    game = _next_game(old, change)
    rounds = change.rounds or (old.rounds if old else FORMATS[game].rounds)
    setup = replace(old.setup if old else game.setup, **change.setup)
    panel = _next_panel(archive, old, change, game)
    met = [led_by(game, each, [other for other in panel if isinstance(other, Persona)]) for each in panel]
    offered = {}
    if old and fights_alike(old) and (rounds, setup) == (old.rounds, old.setup):
        known = [each for each in old.panel if not each.is_bot]
        offered = {version_of(met): each.offered for met, each in zip(opponents_of(old, known), known, strict=True)}
    if unmeasured := [each for each in met if version_of(each) not in offered]:
        with nullcontext(pool) if pool else open_pool(jobs) as workers:
            for each in unmeasured:
                results = workers.fight_all(offer_bouts(each, rounds, setup, game))
                offered[version_of(each)] = offers_from(list(results))
    recruits = {
        each.name: each
        for each in (old.panel if old and change.panel is None else [])
        if not each.tells_role and not each.is_bot
    }
    members = [
        (recruits.get(each.name) or _member(each, offers, panel)).model_copy(update={"offered": offers})
        for each, offers in zip(panel, (offered[version_of(each)] for each in met), strict=True)
    ]
    # A bot tells no role, so it stays on without being measured again, even where its folder is not.
    members += [each for each in (old.bots if old and change.panel is None else []) if each.kind == "bot"]
    ladder, unseen = _next_ladder(archive, outgoing, change, members)
    for bot in (each for each in panel if isinstance(each, OutsideBot)):
        named.remember(bot)
    chosen = change.add_elites or change.panel is not None or change.ladder is not None
    in_league = (
        game is DUEL and not chosen and (old.league if old and old.styles else len(panel) == len(stock_of(game).panel))
    )
    thinking = THINKING[change.thinking] if change.thinking else (old and old.thinking) or THINKING["full"]
    spec = EpochSpec(
        behaviour_version=BEHAVIOUR_VERSION,
        genome_schema=GENOME_SCHEMA,
        golden_digest=GOLDEN_DIGEST,
        panel=[*members, *ladder],
        unseen=unseen,
        ladder_rounds=change.rounds or (old.ladder_rounds if old and old.ladder else LADDER_ROUNDS),
        game=game.name,
        rounds=rounds,
        setup=setup,
        rules=FORMATS[game].rules,
        objective=change.objective or (old.objective if old else "share"),
        thinking=thinking,
        role_genes=ROLE_GENES,
        styles=FORMATS[game].styles(
            _jury(game, members), list(change.axes or (old.styles.axes if old and old.styles else []))
        ),
        league=in_league if change.league is None else change.league,
    )
    candidates = [
        NewPersona(genome=genome.replace(thinking).to_json(), skill=cell.skill, target=cell.role, emitter="starter")
        for cell, genome in ({} if old or change.from_scratch else starters_for(game)).items()
    ]
    return archive.start_epoch(NewEpoch(previous=outgoing.number if outgoing else 0, spec=spec, candidates=candidates))


def _next_game(old: EpochSpec | None, change: EpochChange) -> Game:
    game = change.game or (GAMES[old.game] if old else DUEL)
    if old and old.game != game.name:
        raise PersonasError(another_game(old.game, game.name))
    if change.league and game is not DUEL:
        raise PersonasError(f"only duels have a league; in a {game.name}, --add-elites makes the panel harder")
    if lacking := [each.measure for each in change.axes or () if each.measure not in measures_in(game)]:
        raise PersonasError(f"a duel has no measure {lacking[0]}: it is for --game melee or twin-duel")
    return game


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


def _name_of(bot: OutsideBot, has_namesake: bool) -> str:
    return bot.name[:180] + (f" {bot.content_hash[:8]}" if has_namesake else "")


def _member(opponent: Entrant, offered: dict[Skill, Behaviour], panel: Sequence[Entrant]) -> PanelMember:
    if isinstance(opponent, Persona):
        genome = opponent.genome.to_json()
        return PanelMember(name=opponent.name, genome=genome, skill=opponent.grid_skill, offered=offered)
    name = _name_of(opponent, sum(each.name == opponent.name for each in panel) > 1)
    return PanelMember(name=name, genome={}, offered=offered, kind="bot", content_hash=opponent.content_hash)


def _jury(game: Game, panel: list[PanelMember]) -> list[str]:
    names, usual = list(dict.fromkeys(member.name for member in panel if member.tells_role)), stock_of(game).jury
    return list(usual) if set(usual) <= set(names) else names[:: math.ceil(len(names) / len(usual))]


def _next_panel(archive: ArchiveClient, old: EpochSpec | None, change: EpochChange, game: Game) -> list[Entrant]:
    """Without the outgoing panel's outside bots."""
    if change.panel is not None:
        panel = list(change.panel)
    elif old and (old.styles or fights_alike(old)):
        panel = [persona_of(each) for each in old.panel if not each.is_bot]
    else:  # an epoch of 0.1.0 had its stock opponents, and the elites that the user added
        panel = [
            *stock_of(game).panel,
            *(persona_of(each) for each in (old.panel if old else []) if is_persona_name(each.name)),
        ]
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


def _identity(opponent: Entrant) -> tuple[str, Skill | None]:
    if isinstance(opponent, Persona):
        return opponent.genome.hash, opponent.grid_skill
    return opponent.content_hash, None


def offer_bouts(opponent: Opponent, rounds: int, setup: Setup, game: Game = DUEL) -> list[Bout]:
    """The neutral genome's battles, on fixed seeds so that every machine measures the same."""
    replays = engine_for(opponent) is Engine.ARENA
    seeds = range(min(math.ceil(_NEUTRAL_BATTLES * FORMATS[game].rounds / rounds), 8) if replays else 1)
    neutral = [side_in(game, Persona(stock_of(game).neutral, skill, "neutral")) for skill in Skill]
    return [Bout(each, opponent, rounds, seed, setup) for seed in seeds for each in neutral]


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
