"""`personas audit`"""

import secrets
from dataclasses import asdict
from statistics import fmean
from typing import TYPE_CHECKING, Annotated, Any

import typer

from console.cli.common import (
    DEFAULT_ARCHIVE,
    MAX_SEED,
    ArchiveOption,
    JobsOption,
    JsonOption,
    SchedulerOption,
    note,
    print_json,
    print_table,
    say,
)
from console.cli.sides import require_local

if TYPE_CHECKING:
    from soak.lab.audit import Audit, AuditedElite
    from soak.lab.stats import Interval

_COMPARISON_FACTOR = 10  # a lead over the tuned default is under a point, which a hundred battles cannot show


def register(app: typer.Typer) -> None:
    app.command()(audit)


def audit(
    battles: Annotated[
        int,
        typer.Option(min=1, max=10**6, metavar="N", help="For each elite, on the panel and again on the benchmark."),
    ] = 100,
    compare_battles: Annotated[
        int | None,
        typer.Option(
            min=0, max=10**6, metavar="N", help="For the best elite against the default (default: 10 x --battles)."
        ),
    ] = None,
    counter_battles: Annotated[
        int | None,
        typer.Option(
            min=0, max=10**6, metavar="N", help="To breed each strong elite's counter (default: 10 x --battles)."
        ),
    ] = None,
    seed: Annotated[int | None, typer.Option(min=0, max=MAX_SEED, metavar="S", help="Default: a new one.")] = None,
    jobs: JobsOption = None,
    scheduler: SchedulerOption = None,
    archive: ArchiveOption = DEFAULT_ARCHIVE,
    as_json: JsonOption = False,
) -> None:
    """Re-fight every elite on fresh seeds. Changes nothing."""
    from archive_server.client import ArchiveClient
    from soak.lab.audit import audit as run_audit
    from soak.workers import open_pool

    seed = secrets.randbelow(10**9) if seed is None else seed
    compared = _COMPARISON_FACTOR * battles if compare_battles is None else compare_battles
    countered = _COMPARISON_FACTOR * battles if counter_battles is None else counter_battles
    with ArchiveClient.open(archive) as client, open_pool(jobs, scheduler, warn=note) as pool:
        require_local((each.name for each in client.epoch().spec.bots), scheduler)
        result = run_audit(
            client, pool, battles=battles, compare_battles=compared, counter_battles=countered, seed=seed, progress=note
        )
    cells = [_cell(each) for each in result.elites]
    report = {
        "epoch": result.epoch,
        "seed": seed,
        "battles": result.battles,
        "corrected_qd_score": result.corrected_qd_score,
        "shown_minus_fresh": fmean(cell["shown"] - cell["fresh"] for cell in cells),
        "cells": cells,
        "empty": [str(cell) for cell in result.empty],
        "against_default": asdict(result.comparison) if result.comparison else None,
    }
    print_json(report) if as_json else _print(result, report)


def _cell(elite: "AuditedElite") -> dict[str, Any]:
    shown, fresh, counter = elite.entry.standing.shown, elite.fresh, elite.counter
    assert shown, "every elite has a held-out block"
    scores = {"shown": shown, "fresh": fresh.score, "unseen": elite.unseen}
    return {
        **elite.cell._asdict(),
        "id": elite.entry.persona.id,
        "name": elite.entry.persona.name,
        **{name + end: getattr(score, field) for name, score in scores.items() for end, field in _ENDS.items()},
        "fresh_role": fresh.role,
        "in_role": fresh.in_role,
        **fresh.taken._asdict(),
        "distance_offset": fresh.preference.distance,
        "power_offset": fresh.preference.power,
        "exploitability": counter and asdict(counter.share) | {"mover": counter.persona.genome["mover"]},
    }


_ENDS = {"": "mean", "_low": "low", "_high": "high"}


def _print(result: "Audit", report: dict[str, Any]) -> None:
    from console.cli.grid_text import score_text

    rows = [
        (
            each.entry.persona.name
            + ("" if each.fresh.role == each.cell.role else f" (plays {each.fresh.role}: {each.fresh.role.label})"),
            score_text(each.entry.standing.shown),
            each.fresh.score.percent(),
            each.unseen.percent(),
            f"{each.fresh.in_role:.0%}",
            f"{each.fresh.taken.distance:.0f} ({each.fresh.preference.distance:+.0f})",
            f"{each.fresh.taken.power:.2f} ({each.fresh.preference.power:+.2f})",
        )
        for each in result.elites
    ]
    say(f"Epoch {result.epoch}, {result.battles} fresh battles on the panel for each elite, seed {report['seed']}")
    print_table(["elite", "shown", "fresh", "benchmark", "in role", "distance", "power"], rows)
    say("Intervals are 95%. Distance and power in brackets are less the neutral genome's.")
    if result.empty:
        say("Empty: " + ", ".join(report["empty"]))
    say(f"Corrected QD-score: {result.corrected_qd_score:.2f} of 12")
    say(f"Shown minus fresh, over the grid: {100 * report['shown_minus_fresh']:+.1f} points")
    for each in result.elites:
        if counter := each.counter:
            mover = counter.persona.genome["mover"]
            say(
                f"Exploitability of {each.entry.persona.name}: a new counter on {mover} takes {counter.share.percent()}"
            )
    if lead := result.comparison:
        say(f"{lead.name} minus the default: {_points(lead.panel)} on the panel, {_points(lead.unseen)} on benchmark")


def _points(lead: "Interval") -> str:
    bounds = f" ({100 * lead.low:+.1f} to {100 * lead.high:+.1f})" if lead.n > 1 else ""
    return f"{100 * lead.mean:+.1f} points{bounds}"
