"""The style map, for its page."""

from archive_server.routes import Query
from archive_server.store import Store
from archive_server.style_map import StyleEntry
from archive_server.views.rows import Json
from console.web.who import present_epoch
from personas.game.measures import in_words, measures_in
from personas.game.setup import DUEL, GAMES
from soak.lab.variety import competent, most_different

_PICKED = 8


def styles(store: Store, query: Query) -> Json:
    """Best first, by the selecting floor: choosing among held-out scores would make them flatter."""
    whole = store.styles()
    epoch = present_epoch(store)
    game = GAMES[store.epoch(epoch).spec.game] if epoch else DUEL
    return {
        "axes": whole.spec.axes if whole.spec else [],
        "jury": whole.spec.jury if whole.spec else [],
        "niches": whole.spec.niches if whole.spec else 0,
        "qd_score": whole.qd_score,
        "measures": [
            {"measure": name, "help": each.help, "low": each.low, "high": each.high, "words": each.words}
            for name, each in measures_in(game).items()
        ],
        "styles": [_style(each) for each in competent(whole.personas, 0)],
        "competent": whole.competent,
        "picked": [each.persona.id for each in most_different(competent(whole.personas, whole.competent), _PICKED)],
    }


def _style(entry: StyleEntry) -> Json:
    standing = entry.standing
    return entry.persona.model_dump(include={"id", "name", "gun", "mover"}) | {
        "score": standing.shown,
        "current": standing.current,
        "measures": standing.measures,
        "description": in_words(standing.measures),
    }
