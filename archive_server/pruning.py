"""Drops the samples older than the previous epoch. What was counted from them stays."""

import time

from archive_server.database import Database
from archive_server.epochs import current_epoch
from archive_server.ledger import log_event

_AT_ONCE = 20_000  # samples in one transaction, so that running soaks get their turn
_DROP = "DELETE FROM samples WHERE id IN (SELECT id FROM samples WHERE epoch < ? LIMIT ?)"
_PAUSE_SECONDS = 0.15  # longer than SQLite sleeps between tries at a lock


def prune(database: Database) -> int:
    """Returns how many there were."""
    dropped = 0
    while True:
        with database.writing() as db:
            epoch = current_epoch(db)
            db.execute("UPDATE epochs SET pruned = 1 WHERE number < ? AND NOT pruned", [epoch - 1])
            deleted = db.execute(_DROP, (epoch - 1, _AT_ONCE)).rowcount
            dropped += deleted
            if deleted < _AT_ONCE:
                if dropped:
                    log_event(db, epoch, "prune", f"dropped {dropped:,} samples from before epoch {epoch - 1}")
                return dropped
        time.sleep(_PAUSE_SECONDS)
