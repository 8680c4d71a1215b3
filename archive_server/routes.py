"""What each route asks of the store. The HTTP server and a client of a file both go through these tables."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError
from pydantic_core import PydanticSerializationError, to_json

from archive_server.bodies import (
    Candidates,
    Changed,
    DuelPost,
    LearnerChange,
    LivePost,
    NewEpoch,
    Nothing,
    Pin,
    Post,
    SettingsChange,
)
from archive_server.errors import ArchiveError, describe
from archive_server.gauntlets import Gauntlet
from archive_server.search_state import Counters
from archive_server.store import Store
from archive_server.trials import TrialId, TrialPost

Query = Mapping[str, str]
DEFAULT_PROBES = 1500


def whole_number(query: Query, name: str, default: int, high: int = 10**9) -> int:
    """A query parameter from 1 to `high`."""
    text = query.get(name)
    if text is None:
        return default
    if not (text.isascii() and text.isdigit() and len(text) < 19 and 1 <= int(text) <= high):
        raise ArchiveError(f"{name} must be a whole number from 1 to {high:,}")
    return int(text)


READS: dict[str, Callable[[Store, Query], Any]] = {
    "/personas": lambda store, query: store.overview(whole_number(query, "epoch", 0)),
    "/personas/epoch": lambda store, query: store.epoch(whole_number(query, "number", 0)),
    "/personas/profile": lambda store, query: store.profile(query.get("who", "")),
    "/personas/lineage": lambda store, query: store.lineage(
        query.get("who", ""), whole_number(query, "limit", 200, 10_000), whole_number(query, "skip", 0, 100_000)
    ),
    "/personas/styles": lambda store, query: store.styles(),
    "/personas/league": lambda store, query: store.league(),
    "/personas/gauntlets": lambda store, query: store.gauntlets(
        query.get("name"), query.get("id"), whole_number(query, "limit", 50, 1000)
    ),
    "/personas/trials": lambda store, query: store.trials(
        query.get("id"), query.get("plan"), whole_number(query, "limit", 50, 10_000)
    ),
    "/personas/trials/battles": lambda store, query: store.trial_battles(
        query.get("id"), query.get("bout"), whole_number(query, "skip", 0), whole_number(query, "limit", 500, 500)
    ),
    "/personas/probes": lambda store, query: store.probes(
        query.get("cell"), whole_number(query, "limit", DEFAULT_PROBES, 50_000), whole_number(query, "after", 0, 10**15)
    ),
    "/personas/challengers": lambda store, query: store.challengers(),
    "/personas/counters": lambda store, query: store.counters(),
    "/personas/events": lambda store, query: store.events(whole_number(query, "limit", 50, 10_000), query.get("cell")),
    "/personas/learners": lambda store, query: store.learners(whole_number(query, "limit", 200, 10_000)),
}

WRITES: dict[str, tuple[type[BaseModel], Callable[[Store, Any], Any]]] = {
    "/personas/result": (Post, Store.record),
    "/personas/live": (LivePost, lambda store, post: Changed(count=store.record_live(post))),
    "/personas/duels": (DuelPost, lambda store, post: Changed(count=store.record_duels(post))),
    "/personas/counters": (Counters, lambda store, counters: Changed(count=store.keep_counters(counters))),
    "/personas/gauntlets": (Gauntlet, lambda store, gauntlet: Changed(count=store.record_gauntlet(gauntlet))),
    "/personas/trials": (TrialPost, lambda store, post: Changed(count=store.record_trial(post))),
    "/personas/trials/forget": (TrialId, lambda store, trial: Changed(count=store.forget_trial(trial.id))),
    "/personas/epoch": (NewEpoch, Store.start_epoch),
    "/personas/prune": (Nothing, lambda store, _: Changed(count=store.prune())),
    "/personas/candidates": (Candidates, lambda store, new: store.add(new.personas)),
    "/personas/pin": (Pin, lambda store, pin: store.pin(pin.persona)),
    "/personas/settings": (SettingsChange, lambda store, change: store.change_settings(change.root)),
    "/personas/learners": (
        LearnerChange,
        lambda store, change: Changed(count=store.set_aside(change.learner, change.set_aside)),
    ),
}


class FileLink:
    """A client's way to a store in its own process: no socket and no key."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def get(self, path: str, answer: Any, query: Query) -> Any:
        return READS[path](self._store, query)

    def post(self, path: str, answer: Any, body: BaseModel, slow: bool) -> Any:
        model, write = WRITES[path]
        try:
            # Checked as a server would: a model that was copied with changes never has been.
            return write(self._store, model.model_validate_json(to_json(body), strict=True))
        except ValidationError as error:
            raise ArchiveError(describe(error)) from error
        except PydanticSerializationError as error:
            raise ArchiveError(f"that cannot be stored: {error}") from error

    def download(self, destination: Path) -> None:
        self._store.copy_to(destination)
