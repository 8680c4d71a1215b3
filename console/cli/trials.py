"""`personas trials`: past A/B tests, ladders, gauntlets and tunes."""

from datetime import datetime
from typing import TYPE_CHECKING, Annotated

import typer

from console.cli.common import DEFAULT_ARCHIVE, ArchiveOption, JsonOption, note, print_json, print_table, say
from personas.errors import PersonasError

if TYPE_CHECKING:
    from archive_server.trials import StoredTrial
    from soak.lab.trial_store import TrialStore


def register(app: typer.Typer) -> None:
    app.command()(trials)


def trials(
    trial: Annotated[str | None, typer.Argument(metavar="[ID]", help="Show this trial's report again.")] = None,
    forget: Annotated[bool, typer.Option("--forget", help="Delete the trial ID, with its battles.")] = False,
    limit: Annotated[int, typer.Option(min=1, max=10_000, metavar="N", help="List the latest N.")] = 30,
    archive: ArchiveOption = DEFAULT_ARCHIVE,
    as_json: JsonOption = False,
) -> None:
    """List the stored A/B tests, ladders, gauntlets and tunes, or show one again."""
    from soak.lab.trial_store import TrialStore

    with TrialStore.open(archive, note) as store:
        if trial is None:
            if forget:
                raise PersonasError("--forget needs the id of a trial; `personas trials` lists them")
            return _list(store.trials()[:limit], as_json)
        stored = store.named(trial)
        if not forget:
            return _show(store, stored, as_json)
        store.forget(stored.id)
    print_json({"forgotten": stored.id}) if as_json else say(f"Trial {stored.id} is forgotten: {stored.title}.")


def _list(stored: list["StoredTrial"], as_json: bool) -> None:
    if as_json:
        return print_json({"trials": [each.model_dump(exclude={"report", "plan", "sizes"}) for each in stored]})
    if not stored:
        return say("There are no trials yet. `ab`, `ladder`, `gauntlet` and `tune` each store one.")
    rows = [
        [
            each.id,
            f"{datetime.fromtimestamp(each.time):%Y-%m-%d %H:%M}",
            each.kind,
            each.title,
            each.summary if each.finished else "unfinished",
            f"{each.battles:,}",
            each.seed,
        ]
        for each in stored
    ]
    print_table(["id", "when", "kind", "what", "result", "battles", "seed"], rows, left=5)
    say("`personas trials ID` shows a report again. An unfinished trial goes on when its command is run again.")


def _show(store: "TrialStore", stored: "StoredTrial", as_json: bool) -> None:
    from archive_server.gauntlets import recordings_folder
    from console.cli import ab, gauntlet, ladder, to_order, tune
    from soak.lab.ab_trial import AbResult
    from soak.lab.ladder import LadderResult
    from soak.lab.reports import report_of
    from soak.lab.tune.report import TuneResult

    for found in store.read(lambda archive: archive.gauntlets(id=stored.id))[:1]:
        return gauntlet.show(found, None, recordings_folder(store.location, stored.id), as_json)
    match report := report_of(stored):
        case AbResult():
            ab.show(report, as_json)
        case TuneResult():
            tune.show(report, as_json)
        case LadderResult():
            ladder.show(report, as_json)
        case list():
            print_json({"bots": [*map(to_order.as_json, report)]}) if as_json else to_order.show(report)
        case None:
            raise PersonasError(
                f"trial {stored.id} has no report yet: run its command again, with --seed {stored.seed}"
            )
