"""Notices a torn file: one that holds part of a commit, as a copy made during a write does.

SQLite's own checks pass when each table is sound in itself. These compare the tables with each other, around the last
commit, so they are quick however large the archive is.
"""

from archive_server import registry, style_map
from archive_server.epochs import current_epoch, spec_of
from archive_server.sql import Connection, all_rows, one_value
from archive_server.tallies import COUNTED, is_worth_keeping, load_scorecards

_NAMES = """
WITH now AS (SELECT coalesce(max(number), 0) AS epoch FROM epochs),
     last AS (SELECT coalesce(max(id), 0) AS sample FROM samples),
     newest AS (SELECT coalesce(max(id), 0) AS born FROM personas),
     counted AS (SELECT total(samples) AS n FROM cells JOIN now USING (epoch)),
     first_event AS (SELECT min(id) AS id FROM events WHERE epoch = (SELECT epoch FROM now)),
     doubted AS (SELECT id FROM learners WHERE set_aside),
     latest AS (SELECT * FROM (SELECT * FROM samples ORDER BY id DESC LIMIT 100)
                WHERE time = (SELECT time FROM samples ORDER BY id DESC LIMIT 1)
                  AND epoch = (SELECT epoch FROM now) AND learner NOT IN doubted),
     fought AS (SELECT DISTINCT epoch, persona FROM latest)
"""
# Each query finds a row if the tables disagree. The ids of an epoch's samples form one unbroken range.
_DISAGREEMENTS = {
    "epochs and cells": "SELECT 1 FROM now WHERE epoch != (SELECT coalesce(max(epoch), 0) FROM cells)",
    "epochs and events": """
        SELECT 1 FROM now WHERE epoch < (SELECT max(epoch) FROM events)
        OR epoch != coalesce((SELECT epoch FROM events WHERE id = (SELECT id FROM first_event)), 0)""",
    "cells and seeds": """
        SELECT 1 FROM now JOIN cells ON cells.epoch = now.epoch - 1
        WHERE elite IS NOT NULL AND elite NOT IN (SELECT persona FROM seeds WHERE seeds.epoch = now.epoch)""",
    "cells and events": """
        SELECT 1 FROM cells JOIN now USING (epoch) WHERE elite IS NOT NULL AND elite NOT IN (
            SELECT persona FROM events NOT INDEXED WHERE kind = 'promotion' AND id >= (SELECT id FROM first_event))""",
    "samples and learners": """
        SELECT 1 FROM last, (SELECT total(samples) AS n FROM learners)
        WHERE n < sample OR n > sample AND NOT EXISTS (SELECT 1 FROM epochs WHERE pruned)""",
    "samples and cells": """
        SELECT 1 FROM now, last, counted
        WHERE n AND epoch IS NOT (SELECT epoch FROM samples WHERE id = sample - n + 1)
           OR epoch = (SELECT epoch FROM samples WHERE id = sample - n) AND NOT EXISTS (SELECT 1 FROM doubted)""",
    "samples and their index": """
        SELECT 1 FROM latest LEFT JOIN samples USING (epoch, persona, opponent, seed) WHERE samples.id IS NULL""",
    "samples and personas": """
        SELECT 1 FROM now, newest WHERE born < (SELECT max(persona) FROM samples WHERE samples.epoch = now.epoch)
        OR born < (SELECT max(persona) FROM standings WHERE standings.epoch = now.epoch)
        OR born < (SELECT max(persona) FROM styles)""",
    "standings and their index": """
        SELECT 1 FROM fought JOIN standings AS own USING (epoch, persona) WHERE NOT EXISTS (
            SELECT 1 FROM standings WHERE +persona = own.persona
            AND (epoch, role, skill, tier, floor) = (own.epoch, own.role, own.skill, own.tier, own.floor))""",
    "styles and their index": """
        SELECT 1 FROM fought JOIN styles AS own USING (persona) WHERE niche IS NOT NULL AND NOT EXISTS (
            SELECT 1 FROM styles WHERE +persona = own.persona AND niche = own.niche AND floor = own.floor)""",
    "cells and standings": """
        SELECT 1 FROM cells JOIN now USING (epoch) WHERE elite IS NOT NULL
        AND NOT EXISTS (SELECT 1 FROM standings WHERE (standings.epoch, persona) = (cells.epoch, elite))""",
    "cells and history": """
        SELECT 1 FROM cells JOIN now USING (epoch) WHERE (
            SELECT count(elite) FROM cells WHERE cells.epoch = now.epoch) != coalesce((
            SELECT coverage FROM history WHERE history.epoch = now.epoch ORDER BY id DESC LIMIT 1), 0)
        OR EXISTS (SELECT 1 FROM history WHERE id = (SELECT max(id) FROM history WHERE history.epoch = now.epoch)
                   AND (role, skill) = (cells.role, cells.skill) AND persona IS NOT elite)""",
}
_SAMPLES_READ = 2000  # of one persona
_GENOMES_READ = 40


def disagreement(db: Connection) -> str | None:
    """Names the first tables that disagree."""
    for names, sql in _DISAGREEMENTS.items():
        if one_value(db, _NAMES + sql):
            return names
    if (epoch := current_epoch(db)) and (tables := _around_last_post(db, epoch)):
        return tables
    newest = one_value(db, "SELECT coalesce(max(id), 0) FROM personas")
    try:
        registry.genomes_of(db, range(max(newest - _GENOMES_READ, 0) + 1, newest + 1))
    except (LookupError, TypeError):
        return "personas and families"
    return None


def _around_last_post(db: Connection, epoch: int) -> str | None:
    spec, fought = spec_of(db, epoch), [row[0] for row in all_rows(db, f"{_NAMES} SELECT persona FROM fought")]
    own, recounted = "WHERE epoch = ? AND persona = ?", []
    for persona, card in load_scorecards(db, epoch, spec, registry.personas_by_id(db, fought).values()).items():
        standing, tallied = card.standing(), sum(map(card.samples_against, card.opponents()))
        stored = one_value(db, f"SELECT samples FROM standings {own}", (epoch, persona))
        if stored != standing.samples and (stored is not None or is_worth_keeping(standing)):
            return "standings and tallies"
        if tallied < _SAMPLES_READ:
            recounted.append(persona)
            if tallied != one_value(db, f"SELECT count(*) FROM samples {own} AND {COUNTED}", (epoch, persona)):
                return "samples and tallies"
            if stored is not None and card.unsaved:
                return "standings and tallies"
    return "samples and styles" if style_map.lacks_samples(db, epoch, spec, recounted) else None
