"""An epoch's grid, and how it came to be so."""

from archive_server import reports
from archive_server.epochs import archive_game, current_epoch, spec_of
from archive_server.league_report import compared_with_starter
from archive_server.promotion import Tier
from archive_server.routes import Query, whole_number
from archive_server.store import Store
from archive_server.views import history
from archive_server.views.activity import active_learners, events
from archive_server.views.rows import Json, records

_SPARKLINE_STEPS = 40
_CHART_STEPS = 120
_MAPPED_PERSONAS = 600
_LATEST_PROMOTIONS = 6


def grid(store: Store, query: Query) -> Json:
    with store.reading() as db:
        overview = reports.overview(db, whole_number(query, "epoch", current_epoch(db)))
        return {
            "overview": overview,
            "current_epoch": current_epoch(db),
            "posted": history.posted(db, overview),
            "history": history.thinned(db, overview, _SPARKLINE_STEPS),
            "events": events(db, "events.epoch = ? AND kind = 'promotion'", [overview.epoch], _LATEST_PROMOTIONS),
            "learners": active_learners(db),
            "game": archive_game(db),
            "comparison": compared_with_starter(db),
        }


def charts(store: Store, query: Query) -> Json:
    with store.reading() as db:
        overview = reports.overview(db, whole_number(query, "epoch", current_epoch(db)))
        return {
            "overview": overview,
            "current_epoch": current_epoch(db),
            "rules": spec_of(db, overview.epoch).rules if overview.epoch else None,
            "posted": history.posted(db, overview),
            "history": history.thinned(db, overview, _CHART_STEPS),
            "changes": history.changes_of_hands(db, overview, _CHART_STEPS),
            "personas": records(
                db,
                """SELECT id, name, role, standings.skill, distance, power, mean, samples
                   FROM standings JOIN personas ON id = persona
                   WHERE standings.epoch = ? AND +tier > ? ORDER BY persona DESC LIMIT ?""",
                (overview.epoch, Tier.UNSCORED, _MAPPED_PERSONAS),
            ),
        }
