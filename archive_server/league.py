"""Each epoch's champion, and who joined and left each panel."""

from collections import defaultdict

from archive_server.epoch_spec import EpochSpec
from archive_server.ledger import log_event
from archive_server.scorecard import LEAST_PAIRS
from archive_server.sql import Connection, all_rows
from personas.roles import Role
from personas.skills import Skill

_CHAMPIONS = f"""
SELECT cells.epoch, elite, max(mean), count(*)
FROM cells JOIN standings ON (standings.epoch, persona) = (cells.epoch, elite)
WHERE cells.skill = '{Skill.STRONG}' AND cells.epoch BETWEEN ? AND ? GROUP BY cells.epoch
"""
_ON_LADDERS = f"""
SELECT number, elite, opponent, score / tallies.samples, tallies.samples
FROM epochs CROSS JOIN json_each(spec, '$.panel') AS member CROSS JOIN cells CROSS JOIN tallies
WHERE number BETWEEN ? AND ? AND json_array_length(spec, '$.unseen') AND json_extract(member.value, '$.kind') = 'ladder'
  AND (cells.epoch, skill) = (number, '{Skill.STRONG}')
  AND (tallies.epoch, persona, opponent, held_out) = (number, elite, member.key, 0)
"""


def champions(db: Connection, first: int, last: int) -> dict[int, int]:
    """Each epoch's strong elite with the best selecting score: on its ladder, once they can all be compared there.

    Until the last epoch has scored its whole strong row, the earlier champion stays: the first back is seldom the best.
    """
    rows = all_rows(db, _CHAMPIONS, (first - 1, last))
    found = {epoch: elite for epoch, elite, _, _ in rows}
    rows_held = {epoch: count for epoch, _, _, count in rows}
    carried = all_rows(db, "SELECT 1 FROM seeds WHERE epoch = ? AND persona = ?", (last, found.get(last - 1)))
    if carried and rows_held.get(last, 0) < min(rows_held[last - 1], len(Role)):
        found[last] = found[last - 1]
    return found | _best_on_ladders(db, first, last, rows_held)


def _best_on_ladders(db: Connection, first: int, last: int, rows_held: dict[int, int]) -> dict[int, int]:
    met: dict[int, dict[int, dict[int, tuple[float, int]]]] = defaultdict(lambda: defaultdict(dict))
    for epoch, elite, opponent, score, battles in all_rows(db, _ON_LADDERS, (first, last)):
        met[epoch][opponent][elite] = score, battles
    best = {}
    for epoch, by_opponent in met.items():
        shared = [row for row in by_opponent.values() if len(row) == rows_held[epoch]]
        if sum(min(battles for _, battles in row.values()) for row in shared) >= LEAST_PAIRS:
            best[epoch] = max(shared[0], key=lambda elite: sum(row[elite][0] for row in shared))
    return best


def log_panel_changes(db: Connection, epoch: int, old: EpochSpec, new: EpochSpec) -> None:
    before, after = ({spec.panel[at].name: spec.panel[at] for at in spec.block} for spec in (old, new))
    for name in sorted(after.keys() - before.keys()):
        reason = after[name].reason or "chosen by the user"
        log_event(db, epoch, "joined", f"{name}: {reason}", persona=after[name].persona)
    for name in sorted(before.keys() - after.keys()):
        log_event(db, epoch, "left", name, persona=before[name].persona)
