"""Makes a large archive from one of a single epoch, by repeating its rows with personas of their own."""

import os
import sqlite3
from contextlib import closing
from dataclasses import fields

from archive_server.scorecard import Sums

_OF_PERSONAS = ["personas", "styles", "samples", "tallies", "standings"]
_LOGS = ["events", "history"]


def grow(path, times, *, as_epochs):
    """As a league does, in many epochs; or as a fixed panel does, in one, whose elites gather samples throughout."""
    with closing(sqlite3.connect(path)) as db:
        db.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -500000")
        born, fought = db.execute("SELECT (SELECT max(id) FROM personas), max(id) FROM samples").fetchone()
        elites = ", ".join(str(id) for (id,) in db.execute("SELECT elite FROM cells WHERE elite") if not as_epochs)
        changed = {name: f"{name} + :copy * {born}" for name in ("elite", "parent", "other_parent")}
        changed |= {"persona": f"iif(persona IN ({elites}), persona, persona + :copy * {born})", "id": "NULL"}
        changed |= {"hash": "randomblob(8)", "seed": "seed + :copy", "number": "number + :copy"}
        changed |= {"epoch": "epoch + :copy"} if as_epochs else {}
        for table in ["epochs", "cells", "duels"] * as_epochs + _OF_PERSONAS + _LOGS:
            own = changed | ({"samples": f"samples + :copy * {fought}"} if table in _LOGS and not as_epochs else {})
            names = [name for _, name, *_ in db.execute(f"PRAGMA table_info({table})")]
            # An archive checks its last post as it opens, and an elite's record on the style map is not multiplied.
            order = " ORDER BY job = 'probe', id" * (table == "samples")
            db.execute(f"CREATE TEMP TABLE first_{table} AS SELECT {', '.join(names)} FROM {table}{order}")
            columns = ", ".join(own.get(name, name) for name in names)
            copies = [{"copy": copy} for copy in range(1, times)]
            db.executemany(f"INSERT OR IGNORE INTO {table} SELECT {columns} FROM first_{table}", copies)
        db.execute(f"UPDATE learners SET samples = samples * {times}")
        if as_epochs:
            # Only the elites: a soak would have scored those, so they do not pass on again.
            db.execute(
                """INSERT OR IGNORE INTO seeds (epoch, persona, role)
                   SELECT epoch + 1, elite, role FROM cells WHERE elite AND epoch < ?""",
                [times],
            )
        else:
            sums = ", ".join(f"{each.name} = {each.name} * {times}" for each in fields(Sums))
            db.execute(f"UPDATE tallies SET {sums} WHERE persona IN ({elites})")
            db.execute(f"UPDATE standings SET samples = samples * {times} WHERE persona IN ({elites})")
            db.execute(f"UPDATE cells SET samples = samples * {times}")
        db.commit()
    os.sync()
