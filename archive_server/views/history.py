"""The scores of an epoch's cells as they went, up to where the grid stands."""

from archive_server.elites import carried_elites, qd_score
from archive_server.models import Overview
from archive_server.sql import Connection, one_value
from archive_server.views.rows import Json, records
from personas.roles import Cell

# The count that rows are stamped with falls when a learner is set aside, and rises when it is restored. A chart's axis
# must do neither, so it counts what was posted.
_RECOUNTS = """
WITH recounts AS MATERIALIZED (
    SELECT time AS since, iif(epoch = :epoch, samples, (
        SELECT samples FROM history WHERE epoch = :epoch AND time < events.time ORDER BY id DESC LIMIT 1)) - (
        SELECT samples FROM history WHERE epoch = :epoch AND time >= events.time ORDER BY id LIMIT 1) AS lost
    FROM events WHERE epoch >= :epoch AND kind = 'learner')
"""
_POSTED = "(samples + (SELECT max(coalesce(sum(lost), 0), 0) FROM recounts WHERE since <= time))"


def posted(db: Connection, overview: Overview) -> int:
    uncounted = f"{_RECOUNTS} SELECT max(coalesce(sum(lost), 0), 0) FROM recounts"
    return overview.samples + one_value(db, uncounted, {"epoch": overview.epoch})


def thinned(db: Connection, overview: Overview, steps: int) -> list[Json]:
    """Each cell's last row in each step of the epoch, oldest first, with the totals that the grid then showed."""
    end = posted(db, overview)
    rows = records(
        db,
        f"""{_RECOUNTS}
            SELECT time, {_POSTED} AS samples, role, skill, score, low, high, epoch AS scored_in FROM history
            WHERE id IN (SELECT max(id) FROM history WHERE epoch = :epoch GROUP BY {_POSTED} / :step, role, skill)
            ORDER BY id""",
        {"epoch": overview.epoch, "step": _step(end, steps)},
    )
    carried = carried_elites(db, overview.epoch).items()
    waiting = {cell: each.standing.shown.mean for cell, each in carried if each.standing.shown}
    scored: dict[Cell, float | None] = {}
    for row in rows:
        scored[Cell(row["role"], row["skill"])] = row["score"]
        shown = waiting | {cell: score for cell, score in scored.items() if score is not None}
        row |= {"qd_score": sum(shown.values()), "coverage": len(shown)}
    return rows + [row | {"samples": end} for row in closing_rows(db, overview)]


def closing_rows(db: Connection, overview: Overview) -> list[Json]:
    """The grid as it stands. A row is stored only for a whole held-out block, and the grid counts every sample."""
    time = one_value(
        db,
        """SELECT max(coalesce((SELECT time FROM history WHERE epoch = :epoch ORDER BY id DESC LIMIT 1), started),
                      coalesce((SELECT started FROM epochs WHERE number = :epoch + 1),
                               (SELECT time FROM samples ORDER BY id DESC LIMIT 1), 0))
           FROM epochs WHERE number = :epoch""",
        {"epoch": overview.epoch},
    )
    grid = overview.elites
    return [
        {"time": time, "samples": overview.samples, "role": cell.role, "skill": cell.skill, "scored_in": elite.epoch}
        | {"persona": elite.persona.id, "name": elite.persona.name, "qd_score": qd_score(grid), "coverage": len(grid)}
        | {"score": score.mean, "low": score.low, "high": score.high}
        for cell, elite in grid.items()
        if (score := elite.standing.shown)
    ]


def changes_of_hands(db: Connection, overview: Overview, steps: int) -> list[Json]:
    """Promotions and demotions; of those in one cell that a chart would draw on top of each other, the last."""
    return records(
        db,
        f"""{_RECOUNTS}
            SELECT time, {_POSTED} AS samples, kind, role, events.skill, score, name
            FROM events JOIN personas ON personas.id = persona
            WHERE events.id IN (
                SELECT max(id) FROM events
                WHERE epoch = :epoch AND kind IN ('promotion', 'demotion') AND score IS NOT NULL
                GROUP BY {_POSTED} / :step, role, skill, kind)
            ORDER BY events.id""",
        {"epoch": overview.epoch, "step": _step(posted(db, overview), steps)},
    )


def _step(samples: int, steps: int) -> int:
    """A power of two, so that the points kept stay the same from one look to the next."""
    return 1 << (samples // steps).bit_length()
