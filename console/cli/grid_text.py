"""The grid, as the terminal shows it."""

from rich import box
from rich.table import Table
from rich.text import Text

from archive_server.models import CellState, Overview, Score
from console.cli.common import printable
from personas.roles import Role
from personas.skills import Skill


def score_text(score: Score | None) -> str:
    return f"{score.mean:.1%} ({100 * score.low:.1f} to {100 * score.high:.1f})" if score else "not yet held out"


def qd_score(overview: Overview) -> float:
    return sum(elite.standing.shown.mean for elite in overview.elites.values() if elite.standing.shown)


def summary(overview: Overview) -> str:
    filled = f"{len(overview.elites)}/{len(overview.cells)} cells"
    return f"epoch {overview.epoch}, {overview.samples:,} samples, {filled}, QD-score {qd_score(overview):.2f}"


def grid_table(overview: Overview) -> Table:
    harder = (
        f"{overview.recruits} counters and champions have joined the panel, so scores are lower than on the stock one."
    )
    caption = f"{harder} `personas league` shows progress on one scale." if overview.recruits else None
    table = Table("", *Skill, box=box.ROUNDED, show_lines=True, caption=caption, caption_justify="left")
    for role in Role:
        table.add_row(
            Text.assemble(role, (f"\n{role.label}".replace(", ", ",\n"), "dim")),
            *(_cell(state, overview.epoch) for state in overview.cells if state.role == role),
        )
    return table


def _cell(state: CellState, epoch: int) -> Text:
    entry = state.elite or next(iter(state.candidates), None)
    if entry is None:
        return Text("empty\n\n", style="dim")
    persona, standing = entry.persona, entry.standing
    name, parts = printable(persona.name), printable(f"{persona.gun} + {persona.mover}")
    if not state.elite or not standing.shown:
        return Text(f"{name}\ncandidate, n={standing.samples}\n{parts}", style="dim")
    shown = standing.shown
    margin = 100 * max(shown.high - shown.mean, shown.mean - shown.low)
    evidence = f"n={shown.samples}" if entry.epoch == epoch else f"epoch {entry.epoch}"
    return Text.assemble((name, "bold"), f"\n{shown.mean:.1%} ±{margin:.1f} {evidence}\n", (parts, "dim"))
