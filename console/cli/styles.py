"""`personas styles`: the style map in the terminal."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from console.cli.common import DEFAULT_ARCHIVE, ArchiveOption, JsonOption, print_json, print_table, say, suggest

if TYPE_CHECKING:
    from archive_server.epoch_spec import Axis, StyleSpec
    from archive_server.style_map import StyleEntry, StyleMap


def register(app: typer.Typer) -> None:
    app.command()(styles)


def styles(
    pick: Annotated[
        int | None, typer.Option(min=1, max=10_000, metavar="N", help="List the N most different competent personas.")
    ] = None,
    at_least: Annotated[
        float | None,
        typer.Option(metavar="SHARE", help="The least score that counts (with --pick, 0.6, or 0.12 in a melee)."),
    ] = None,
    archive: ArchiveOption = DEFAULT_ARCHIVE,
    as_json: JsonOption = False,
) -> None:
    """Show the map of play styles: the best strong persona in each niche of measured behaviour."""
    from archive_server.client import ArchiveClient
    from personas.errors import PersonasError
    from soak.lab.variety import competent, most_different

    if at_least is not None and not 0 <= at_least <= 1:
        raise PersonasError(f"--at-least is a share from 0 to 1, such as 0.7, not {at_least:g}")
    with ArchiveClient.open(archive) as client:
        whole = client.styles()
    least = at_least if at_least is not None else whole.competent if pick else 0
    entries = competent(whole.personas, least)
    entries = most_different(entries, pick) if pick else entries
    if as_json:
        spec = whole.spec.model_dump(include={"axes", "jury"}) if whole.spec else {"axes": [], "jury": []}
        totals = {"niches": whole.spec.niches if whole.spec else 0, "filled": len(whole.personas)}
        print_json(
            {**totals, "qd_score": whole.qd_score, **spec, "personas": [_entry_report(each) for each in entries]}
        )
    elif not whole.spec or not whole.personas:
        say("The style map is empty; run `personas soak`.")
    else:
        _print_picked(entries, pick, least) if pick else _print_map(whole.spec, entries)
        _print_summary(whole, whole.spec)
        if pick:
            suggest("to make bots of the most different", "export", "--styles", pick, "bots", archive=archive)
        else:
            suggest("for the most different, in words", "styles", "--pick", 8, archive=archive)


def _entry_report(entry: "StyleEntry") -> dict[str, Any]:
    from personas.game.measures import in_words

    standing, shown = entry.standing, entry.standing.shown
    assert shown, "a niche's holder has a held-out block"
    return {
        **entry.persona.model_dump(include={"id", "name", "gun", "mover"}),
        **{"score": shown.mean, "low": shown.low, "high": shown.high, "samples": shown.samples},
        **standing.model_dump(include={"niche", "measures", "current"}),
        "description": in_words(standing.measures),
    }


def _print_picked(entries: list["StyleEntry"], wanted: int, least: float) -> None:
    from console.cli.grid_text import score_text
    from personas.game.measures import in_words

    rows = [
        (
            e.persona.name,
            f"{e.persona.gun} + {e.persona.mover}",
            in_words(e.standing.measures),
            score_text(e.standing.shown),
        )
        for e in entries
    ]
    print_table(["persona", "parts", "how it plays", "score"], rows, left=3)
    if len(entries) < wanted:
        say(f"Only {len(entries)} score {least:.0%} or more; soak for longer, or lower --at-least.")


def _print_map(spec: "StyleSpec", entries: list["StyleEntry"]) -> None:
    """Every niche: the first, third... axes run across, and the others down."""
    from itertools import product

    across, down = spec.axes[::2], spec.axes[1::2]
    scores = {
        tuple(
            tuple(axis.bin_of(e.standing.measures.get(axis.measure, axis.low)) for axis in axes)
            for axes in (down, across)
        ): e.standing.shown.mean
        for e in entries
        if e.standing.shown
    }
    outer, inner = across[0], list(product(*(range(axis.bins) for axis in across[1:])))
    rows = []
    for row in product(*(range(axis.bins) for axis in down)):
        groups = [[scores.get((row, (column, *rest))) for rest in inner] for column in range(outer.bins)]
        cells = [
            " ".join(" ·" if each is None else f"{min(100 * each, 99):2.0f}" for each in group) + " │"
            for group in groups
        ]
        rows.append([*map(_span, down, row), *cells])
    headers = [*(axis.measure for axis in down), *(_span(outer, column) + " │" for column in range(outer.bins))]
    within = "".join(f", and within each, {axis.measure} from {axis.low:g} to {axis.high:g}" for axis in across[1:])
    say(f"Across: {outer.measure}{within}.")
    print_table(headers, rows, left=len(down))


def _span(axis: "Axis", index: int) -> str:
    low, high = (axis.low + (axis.high - axis.low) * edge / axis.bins for edge in (index, index + 1))
    return f"< {high:.3g}" if index == 0 else f"> {low:.3g}" if index == axis.bins - 1 else f"{low:.3g}-{high:.3g}"


def _print_summary(whole: "StyleMap", spec: "StyleSpec") -> None:
    say(f"{len(whole.personas)} of {spec.niches} niches are filled; QD-score {whole.qd_score:.1f}.")
    say(f"Scores are percent, over held-out battles against {', '.join(spec.jury)}.")
    if waiting := sum(not each.standing.current for each in whole.personas):
        say(f"{waiting} were scored under earlier conditions, and wait for a soak to score them again.")
