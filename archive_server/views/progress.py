"""An epoch's grid, and how it came to be so."""

from starlette.requests import Request

from archive_server import reports
from archive_server.api import whole_number
from archive_server.database import Connection
from archive_server.models import Overview
from archive_server.promotion import Tier
from archive_server.store import Store, current_epoch
from archive_server.views.activity import active_learners, events
from archive_server.views.rows import Json, records

_SPARKLINE_STEPS = 40
_CHART_STEPS = 120
_MAPPED_PERSONAS = 600
_LATEST_PROMOTIONS = 6


async def grid(store: Store, request: Request) -> Json:
    async with store.reading() as db:
        overview = await _overview(store, db, request)
        return {
            "overview": overview,
            "current_epoch": await current_epoch(db),
            "history": await _history(db, overview, _SPARKLINE_STEPS),
            "events": await events(db, "events.epoch = ? AND kind = 'promotion'", [overview.epoch], _LATEST_PROMOTIONS),
            "learners": await active_learners(db),
        }


async def charts(store: Store, request: Request) -> Json:
    async with store.reading() as db:
        overview = await _overview(store, db, request)
        return {
            "overview": overview,
            "current_epoch": await current_epoch(db),
            "rules": (await store.spec(db, overview.epoch)).rules if overview.epoch else None,
            "history": await _history(db, overview, _CHART_STEPS),
            "changes": await _changes_of_hands(db, overview),
            "personas": await records(
                db,
                """SELECT id, name, role, standings.skill, distance, power, mean, samples
                   FROM standings JOIN personas ON id = persona
                   WHERE standings.epoch = ? AND +tier > ? ORDER BY persona DESC LIMIT ?""",
                (overview.epoch, Tier.UNSCORED, _MAPPED_PERSONAS),
            ),
        }


async def _overview(store: Store, db: Connection, request: Request) -> Overview:
    epoch = whole_number(request, "epoch", await current_epoch(db))
    return await reports.overview(db, epoch, await store.spec(db, epoch) if epoch else None)


def _step(overview: Overview, steps: int) -> int:
    """A power of two, so that the points kept stay the same from one look to the next."""
    return 1 << (overview.samples // steps).bit_length()


async def _history(db: Connection, overview: Overview, steps: int) -> list[Json]:
    """Each cell's last row in each step of the epoch, oldest first."""
    return await records(
        db,
        """SELECT time, samples, role, skill, score, low, high, qd_score, coverage FROM history WHERE id IN (
               SELECT max(id) FROM history WHERE epoch = ? GROUP BY samples / ?, role, skill)
           ORDER BY id""",
        (overview.epoch, _step(overview, steps)),
    )


async def _changes_of_hands(db: Connection, overview: Overview) -> list[Json]:
    """Promotions and demotions; of those in one cell that a chart would draw on top of each other, the last."""
    return await records(
        db,
        """SELECT time, samples, kind, role, events.skill, score, name
           FROM events JOIN personas ON personas.id = persona
           WHERE events.id IN (
               SELECT max(id) FROM events WHERE epoch = ? AND kind IN ('promotion', 'demotion') AND score IS NOT NULL
               GROUP BY samples / ?, role, skill, kind)
           ORDER BY events.id""",
        (overview.epoch, _step(overview, _CHART_STEPS)),
    )
