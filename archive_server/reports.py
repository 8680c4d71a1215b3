"""What the archive says of its grid and its personas. Each answer costs the same however many samples there are."""

from archive_server import league, registry, style_map
from archive_server.elites import elites, entries, holders
from archive_server.epochs import current_epoch, spec_of
from archive_server.models import (
    CellState,
    Entry,
    LiveRecord,
    OpponentRecord,
    Overview,
    Profile,
    Settings,
    StoredPersona,
)
from archive_server.promotion import Tier
from archive_server.scorecard import Scorecard, objective_first
from archive_server.sql import Connection, all_rows, one_value
from archive_server.tallies import epochs_fought_in, is_worth_keeping, load_scorecards
from personas.roles import CELLS, Cell, Role

CANDIDATES_PER_CELL = 3

_BEST_OF_EACH_TIER = """
SELECT best.role, best.skill, best.persona
FROM cells CROSS JOIN json_each(:tiers) AS tiers CROSS JOIN standings AS best
WHERE cells.epoch = :epoch AND best.epoch = :epoch AND best.persona IS NOT cells.elite AND best.persona IN (
    SELECT persona FROM standings
    WHERE epoch = :epoch AND role = cells.role AND skill = cells.skill AND tier = tiers.value
    ORDER BY floor DESC LIMIT :limit + 1)
ORDER BY min(best.tier, :inside) DESC, best.floor DESC
"""


def settings(db: Connection) -> Settings:
    return Settings.model_validate_json(one_value(db, "SELECT value FROM meta WHERE name = 'settings'") or "{}")


def pinned(db: Connection) -> StoredPersona | None:
    pin = one_value(db, "SELECT value FROM meta WHERE name = 'pin'")
    return registry.persona_by_id(db, pin) if pin else None


def latest_event(db: Connection) -> int:
    return one_value(db, "SELECT coalesce(max(id), 0) FROM events")


def overview(db: Connection, epoch: int) -> Overview:
    spec = spec_of(db, epoch) if epoch else None
    cells, carried = _grid(db, epoch) if spec else (_empty_grid(), [])
    return Overview(
        epoch=epoch,
        samples=sum(cell.samples for cell in cells),
        objective=spec.objective if spec else "share",
        cells=cells,
        carried=carried,
        recruits=len(spec.panel) - len(spec.role_tellers) - len(spec.bots) if spec else 0,
        champion=league.champions(db, epoch, epoch).get(epoch),
        settings=settings(db),
        pin=pinned(db),
        latest_event=latest_event(db),
    )


def _empty_grid() -> list[CellState]:
    return [CellState(role=role, skill=skill, samples=0, elite=None, candidates=[]) for role, skill in CELLS]


def _grid(db: Connection, epoch: int) -> tuple[list[CellState], list[Entry]]:
    stored = {Cell(row["role"], row["skill"]): row for row in all_rows(db, _CELLS, [epoch])}
    ranked: dict[Cell, list[int]] = {cell: [] for cell in CELLS}
    query = {"epoch": epoch, "tiers": str(list(map(int, Tier))), "limit": CANDIDATES_PER_CELL, "inside": Tier.INSIDE}
    for role, skill, persona in all_rows(db, _BEST_OF_EACH_TIER, query):
        if len(ranked[Cell(role, skill)]) < CANDIDATES_PER_CELL:
            ranked[Cell(role, skill)].append(persona)
    waiting = {persona: Role(role) for persona, role in all_rows(db, _WAITING_CARRIED, [epoch])}
    found = entries(db, epoch, [*waiting, *(each for best in ranked.values() for each in best)])
    for persona, role in waiting.items():
        entry = found[persona]
        if not entry.standing.samples:
            found[persona] = entry.model_copy(update={"standing": entry.standing.model_copy(update={"role": role})})
        if not is_worth_keeping(entry.standing):  # so it has no rank
            ranked[found[persona].cell].append(persona)
    held = elites(db, epoch)
    cells = [
        CellState(
            role=cell.role,
            skill=cell.skill,
            samples=stored[cell]["samples"],
            elite=held.get(cell),
            candidates=[found[persona] for persona in ranked[cell]],
        )
        for cell in CELLS
    ]
    return cells, [found[persona] for persona in waiting]


_CELLS = "SELECT role, skill, samples FROM cells WHERE epoch = ?"
_WAITING_CARRIED = """
SELECT persona, seeds.role FROM seeds LEFT JOIN standings USING (epoch, persona)
WHERE epoch = ? AND coalesce(blocks, 0) = 0 ORDER BY persona
"""


def latest_epoch_of(db: Connection, persona: int) -> int | None:
    return max(epochs_fought_in(db, persona), default=None)


def profile(db: Connection, persona: StoredPersona, epoch: int | None) -> Profile:
    genome = registry.genome_of(db, persona.id)
    parent = registry.genome_of(db, persona.parents[0]) if persona.parents else None
    card = load_scorecards(db, epoch, spec_of(db, epoch), [persona])[persona.id] if epoch else None
    live = all_rows(
        db,
        """SELECT opponent, count(*) AS battles, sum(rounds) AS rounds, sum(rounds_won) AS rounds_won,
                  sum(score) AS score, avg(share) AS share, sum(skipped_turns) AS skipped_turns
           FROM live_results WHERE persona = ? GROUP BY opponent ORDER BY opponent""",
        [persona.id],
    )
    return Profile(
        persona=persona,
        genome=genome,
        changes=registry.changes(parent, genome),
        epoch=epoch,
        standing=card.standing() if card else None,
        elite=any(elite == persona.id for elite, _ in holders(db, current_epoch(db)).values()),
        opponents=[_record(card, opponent) for opponent in card.opponents()] if card else [],
        live=[LiveRecord(**row) for row in map(dict, live)],
        measures=style_map.measures_of(db, persona.id, epoch),
    )


def _record(card: Scorecard, opponent: int) -> OpponentRecord:
    share, survival = objective_first(card.spec, card.pooled(opponent, "score"), card.pooled(opponent, "tiebreak"))
    return OpponentRecord(
        opponent=card.spec.panel[opponent].name,
        weight=card.spec.panel[opponent].weight,
        samples=card.samples_against(opponent),
        share=share,
        survival=survival,
        distance=card.pooled(opponent, "distance"),
        power=card.pooled(opponent, "power"),
    )
