"""Two personas side by side, with the doubt in each difference."""

import math

from archive_server import reports
from archive_server.epochs import spec_of
from archive_server.routes import Query
from archive_server.scorecard import Scorecard
from archive_server.store import Store
from archive_server.tallies import epochs_fought_in, load_scorecards
from archive_server.views.persona import gene_rows
from archive_server.views.rows import Json
from console.web.who import look_up, present_epoch
from soak.lab.stats import CONFIDENCE, t_quantile
from soak.who import Who


def compare(store: Store, query: Query) -> Json:
    """In the last epoch that both fought in; failing that, each in its own last, and with no differences."""
    pair = [look_up(store, query.get(side, ""), present_epoch(store)) for side in ("first", "second")]
    with store.reading() as db:
        own, other = (epochs_fought_in(db, who.stored.id) if who.stored else [] for who in pair)
    shared = max(set(own) & set(other), default=None)
    first, second = sides = [_side(store, who, shared) for who in pair]
    common = first["results"].keys() & second["results"].keys() if shared else ()
    leads = {opponent: _lead(first["results"][opponent], second["results"][opponent]) for opponent in common}
    return {"sides": sides, "leads": leads}


def _side(store: Store, who: Who, shared: int | None) -> Json:
    persona, stored = who.persona, who.stored
    side: Json = {"name": persona.name, "skill": persona.skill, "genes": gene_rows(persona.genome), "persona": stored}
    with store.reading() as db:
        epoch = (shared or reports.latest_epoch_of(db, stored.id)) if stored else None
        if not (stored and epoch):
            return side | {"epoch": None, "standing": None, "objective": None, "results": {}}
        spec = spec_of(db, epoch)
        card = load_scorecards(db, epoch, spec, [stored])[stored.id]
    results = {spec.panel[opponent].name: _pooled(card, opponent) for opponent in card.opponents()}
    return side | {"epoch": epoch, "standing": card.standing(), "objective": spec.objective, "results": results}


def _pooled(card: Scorecard, opponent: int) -> Json:
    """The two parts of a persona's samples, selecting and held out, as one."""
    mean = card.pooled(opponent, "score")
    squares = sum(each.spread + each.samples * (each.score / each.samples - mean) ** 2 for each in card.both(opponent))
    return {"samples": card.samples_against(opponent), "mean": mean, "squared_deviations": squares}


def _lead(first: Json, second: Json) -> Json | None:
    """The difference of two means with Welch's interval. One battle says nothing of the spread."""
    counts = [first["samples"], second["samples"]]
    if min(counts) < 2:
        return None
    variances = [each["squared_deviations"] / (n - 1) / n for each, n in zip((first, second), counts, strict=True)]
    doubt = sum(variance**2 / (n - 1) for variance, n in zip(variances, counts, strict=True))
    margin = t_quantile((1 + CONFIDENCE) / 2, sum(variances) ** 2 / doubt) * math.sqrt(sum(variances)) if doubt else 0
    mean = first["mean"] - second["mean"]
    return {"mean": mean, "low": max(mean - margin, -1), "high": min(mean + margin, 1)}
