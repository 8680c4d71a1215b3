"""Progress across epochs."""

from archive_server.epochs import archive_game
from archive_server.routes import Query
from archive_server.sql import one_value
from archive_server.store import Store
from archive_server.views.rows import Json

# Soaks that overlap the last one to post, or that it resumed within ten minutes, are one night's work.
_LATEST_SOAK = """
SELECT min(first_seen) FROM learners WHERE finder = 'soak'
AND last_seen + 600 >= (SELECT first_seen FROM learners WHERE finder = 'soak' ORDER BY last_seen DESC LIMIT 1)
"""


def league(store: Store, query: Query) -> Json:
    with store.reading() as db:
        latest_soak, game = one_value(db, _LATEST_SOAK), archive_game(db)
    return {"league": store.league(), "latest_soak": latest_soak, "game": game}
