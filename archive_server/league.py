"""Each epoch's champion, and who joined and left each panel."""

from collections import defaultdict

from archive_server.epoch_spec import EpochSpec
from archive_server.ledger import log_event
from archive_server.scorecard import Scores, paired_lead
from archive_server.sql import Connection, all_rows
from personas.roles import Role
from personas.skills import Skill

_CHAMPIONS = f"""
SELECT cells.epoch, elite, max(mean), count(*)
FROM cells JOIN standings ON (standings.epoch, persona) = (cells.epoch, elite)
WHERE cells.skill = '{Skill.STRONG}' AND cells.epoch BETWEEN ? AND ? GROUP BY cells.epoch
"""
_ON_LADDERS = f"""
SELECT number, elite, opponent, tallies.samples, score, spread
FROM epochs CROSS JOIN json_each(spec, '$.panel') AS member CROSS JOIN cells CROSS JOIN tallies
WHERE number BETWEEN ? AND ? AND json_array_length(spec, '$.unseen') AND json_extract(member.value, '$.kind') = 'ladder'
  AND (cells.epoch, skill) = (number, '{Skill.STRONG}')
  AND (tallies.epoch, persona, opponent, held_out) = (number, elite, member.key, 0)
"""


def champions(db: Connection, first: int, last: int) -> dict[int, int]:
    """Each epoch's strong elite with the best selecting score, unless another is surely better on its ladder.

    Until the last epoch has scored its whole strong row, the earlier champion stays: the first back is seldom the best.
    """
    rows = all_rows(db, _CHAMPIONS, (first - 1, last))
    found = {epoch: elite for epoch, elite, _, _ in rows}
    rows_held = {epoch: count for epoch, _, _, count in rows}
    carried = all_rows(db, "SELECT 1 FROM seeds WHERE epoch = ? AND persona = ?", (last, found.get(last - 1)))
    if carried and rows_held.get(last, 0) < min(rows_held[last - 1], len(Role)):
        found[last] = found[last - 1]
    return found | _best_on_ladders(db, first, last, found)


def _best_on_ladders(db: Connection, first: int, last: int, on_panel: dict[int, int]) -> dict[int, int]:
    """A few slow battles would name one by luck, so it must surely lead the panel's best there."""
    met: dict[int, dict[int, dict[int, Scores]]] = defaultdict(lambda: defaultdict(dict))
    for epoch, elite, opponent, *sums in all_rows(db, _ON_LADDERS, (first, last)):
        met[epoch][elite][opponent] = Scores(*sums)
    best = {}
    for epoch, row in met.items():
        leads = {elite: paired_lead(own, row.get(on_panel[epoch], {})) for elite, own in row.items()}
        if sure := {elite: each.score.low for elite, each in leads.items() if each and each.score.low > 0}:
            best[epoch] = max(sure, key=sure.__getitem__)
    return best


def log_panel_changes(db: Connection, epoch: int, old: EpochSpec, new: EpochSpec) -> None:
    before, after = ({spec.panel[at].name: spec.panel[at] for at in spec.block} for spec in (old, new))
    for name in sorted(after.keys() - before.keys()):
        reason = after[name].reason or "chosen by the user"
        log_event(db, epoch, "joined", f"{name}: {reason}", persona=after[name].persona)
    for name in sorted(before.keys() - after.keys()):
        log_event(db, epoch, "left", name, persona=before[name].persona)
