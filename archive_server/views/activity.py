"""What has been happening: samples, events, and the learners behind them."""

import time

from archive_server.epochs import current_epoch, spec_of
from archive_server.registry import genomes_of
from archive_server.routes import Query, whole_number
from archive_server.sql import Connection, Parameters, one_value
from archive_server.store import Store
from archive_server.views.rows import Json, records
from personas.version import replays

_FEED_LENGTH = 40
_MOST_EVENTS = 10**6
_RATE_SECONDS = 60
_RATE_SAMPLES = 10_000  # the window shrinks rather than read more than these
_ACTIVE_SECONDS = 600  # a live run posts once a battle, and a battle in real time takes minutes
_QUIET_SECONDS = 10  # a learner has stopped once it is silent for this long, and for three of its usual gaps


def activity(store: Store, query: Query) -> Json:
    wanted = whole_number(query, "events", _FEED_LENGTH, _MOST_EVENTS)
    with store.reading() as db:
        log = events(db, "TRUE", [], wanted + 1)
        return {
            "epoch": current_epoch(db),
            "samples": samples(db, "SELECT id FROM samples ORDER BY id DESC LIMIT ?", [_FEED_LENGTH]),
            "events": log[:wanted],
            "has_older_events": len(log) > wanted,
            "learners": active_learners(db),
        }


def samples(db: Connection, ids: str, parameters: Parameters) -> list[Json]:
    """The samples whose ids the query `ids` selects, newest first."""
    found = records(
        db,
        f"""SELECT samples.*, name, learners.finder FROM samples
            JOIN personas ON personas.id = persona JOIN learners ON learners.id = learner
            WHERE samples.id IN ({ids}) ORDER BY samples.id DESC""",
        parameters,
    )
    for sample, genome in zip(found, genomes_of(db, [each["persona"] for each in found]), strict=True):
        spec = spec_of(db, sample["epoch"])
        del sample["measures"]
        sample["opponent_name"] = spec.panel[sample["opponent"]].name
        sample["outside_bot"] = spec.panel[sample["opponent"]].is_bot
        sides = genome, spec.panel[sample["opponent"]].genome
        sample["replayable"] = not sample["outside_bot"] and replays(spec.behaviour_version, sides)
    return found


def events(db: Connection, condition: str, parameters: list[int], limit: int) -> list[Json]:
    return records(
        db,
        f"""SELECT events.*, name FROM events LEFT JOIN personas ON personas.id = persona
            WHERE {condition} ORDER BY events.id DESC LIMIT ?""",
        [*parameters, limit],
    )


def active_learners(db: Connection) -> list[Json]:
    """Those that have posted lately, with their samples and turns per second."""
    now = time.time()
    oldest = one_value(db, "SELECT time FROM samples ORDER BY id DESC LIMIT 1 OFFSET ?", [_RATE_SAMPLES])
    return records(
        db,
        """WITH latest AS (SELECT learner, turns AS length, time FROM samples ORDER BY id DESC LIMIT :limit),
           work AS (
               SELECT learner, count(*) AS fought, sum(length) AS played FROM latest JOIN learners ON id = learner
               WHERE time > max(:since, first_seen) GROUP BY learner
               HAVING :now - last_seen < max(:quiet, 3 * (last_seen - max(:since, first_seen)) / count(*)))
           SELECT token AS id, finder, last_seen, samples, set_aside,
                  coalesce(fought / max(:now - max(:since, first_seen), 1), 0) AS samples_per_second,
                  coalesce(played / max(:now - max(:since, first_seen), 1), 0) AS turns_per_second
           FROM learners LEFT JOIN work ON learner = learners.id
           WHERE last_seen > :active ORDER BY first_seen DESC""",
        {
            "limit": _RATE_SAMPLES,
            "now": now,
            "quiet": _QUIET_SECONDS,
            "since": max(now - _RATE_SECONDS, oldest or 0),
            "active": now - _ACTIVE_SECONDS,
        },
    )
