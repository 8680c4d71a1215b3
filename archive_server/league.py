"""The league as the archive knows it: each epoch's champion, its duels, and who joined and left each panel."""

from collections import defaultdict

from pydantic import Field

from archive_server import registry
from archive_server.database import Connection, all_rows
from archive_server.epoch_spec import EpochSpec
from archive_server.ledger import log_event
from archive_server.models import Model, Score, StoredPersona
from archive_server.scorecard import Scores, shown_score
from personas.roles import Role
from personas.skills import Skill
from personas.version import GOLDEN_DIGEST

CHAMPIONS_COMPARED = 6

_CHAMPIONS = f"""
SELECT cells.epoch, elite, max(mean), count(*)
FROM cells JOIN standings ON (standings.epoch, persona) = (cells.epoch, elite)
WHERE cells.skill = '{Skill.STRONG}' AND cells.epoch BETWEEN ? AND ? GROUP BY cells.epoch
"""
_DUELS = """
SELECT persona, opponent, count(*), sum(share), max(sum(share * share) - sum(share) * avg(share), 0) FROM duels
WHERE golden_digest = ? AND (learner IS NULL OR learner NOT IN (SELECT token FROM learners WHERE set_aside))
GROUP BY persona, opponent
"""


class PanelChange(Model):
    persona: int | None
    text: str


class LeagueEpoch(Model):
    epoch: int
    started: float
    samples: int
    champion: StoredPersona | None
    benchmark: Score | None
    by_opponent: dict[str, Score]
    joined: list[PanelChange]
    left: list[PanelChange]


class Pairing(Model):
    first: int
    second: int
    score: Score = Field(description="The first's share.")


class LeagueReport(Model):
    epochs: list[LeagueEpoch]
    champions: list[StoredPersona] = Field(description="The latest few, newest first.")
    cross_table: list[Pairing]


def champions(db: Connection, first: int, last: int) -> dict[int, int]:
    """Each epoch's strong elite with the best selecting score.

    Until the last epoch has scored its whole strong row, the earlier champion stays: the first back is seldom the best.
    """
    rows = all_rows(db, _CHAMPIONS, (first - 1, last))
    found = {epoch: elite for epoch, elite, _, _ in rows}
    rows_held = {epoch: count for epoch, _, _, count in rows}
    carried = all_rows(db, "SELECT 1 FROM seeds WHERE epoch = ? AND persona = ?", (last, found.get(last - 1)))
    if carried and rows_held.get(last, 0) < min(rows_held[last - 1], len(Role)):
        found[last] = found[last - 1]
    return found


def log_panel_changes(db: Connection, epoch: int, old: EpochSpec, new: EpochSpec) -> None:
    before, after = ({member.name: member for member in spec.panel} for spec in (old, new))
    for name in sorted(after.keys() - before.keys()):
        reason = after[name].reason or "chosen by the user"
        log_event(db, epoch, "joined", f"{name}: {reason}", persona=after[name].persona)
    for name in sorted(before.keys() - after.keys()):
        log_event(db, epoch, "left", name, persona=before[name].persona)


def report(db: Connection, current: int) -> LeagueReport:
    by_epoch = champions(db, 1, current)
    personas = registry.personas_by_id(db, by_epoch.values())
    duels: dict[int, dict[int | str, Scores]] = defaultdict(dict)
    for persona, opponent, *sums in all_rows(db, _DUELS, [GOLDEN_DIGEST]):
        duels[persona][opponent] = Scores(*sums)
    changes: dict[tuple[int, str], list[PanelChange]] = defaultdict(list)
    for epoch, kind, persona, reason in all_rows(
        db, "SELECT epoch, kind, persona, reason FROM events WHERE kind IN ('joined', 'left') ORDER BY id"
    ):
        changes[epoch, kind].append(PanelChange(persona=persona, text=reason))
    epochs = []
    for number, started, samples in all_rows(
        db, "SELECT number, started, sum(samples) FROM epochs JOIN cells ON epoch = number GROUP BY number"
    ):
        champion = by_epoch.get(number, 0)
        benchmark = {name: sums for name, sums in duels[champion].items() if isinstance(name, str)}
        epochs.append(
            LeagueEpoch(
                epoch=number,
                started=started,
                samples=samples,
                champion=personas.get(champion),
                benchmark=shown_score({}, benchmark) if benchmark else None,
                by_opponent={name: shown_score({}, {name: sums}) for name, sums in benchmark.items()},
                joined=changes[number, "joined"],
                left=changes[number, "left"],
            )
        )
    latest = list(dict.fromkeys(by_epoch[epoch] for epoch in sorted(by_epoch, reverse=True)))[:CHAMPIONS_COMPARED]
    cross_table = [
        Pairing(first=first, second=second, score=shown_score({}, {second: duels[first][second]}))
        for place, first in enumerate(latest)
        for second in latest[place + 1 :]
        if second in duels[first]
    ]
    return LeagueReport(epochs=epochs, champions=[personas[each] for each in latest], cross_table=cross_table)
