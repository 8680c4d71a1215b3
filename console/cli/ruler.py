"""`personas ruler`."""

import math
from dataclasses import asdict
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from console.cli.common import DEFAULT_ARCHIVE, ArchiveOption, JsonOption, note, print_json, print_table, say
from console.cli.sides import measures_line
from personas.errors import PersonasError

if TYPE_CHECKING:
    from soak.lab.ruler import Gains, Row, Ruler, SelfCheck

CAVEAT = (
    "Open-loop aim is no claim about wins: the recorded target never dodged these guns. Test that with `personas ab`."
)
HEADERS = ["mean |error|", "RMS", "signed", "hit proxy", "correlation", "slope"]
MAX_GAIN = 10


def register(app: typer.Typer) -> None:
    app.command()(ruler)


def ruler(
    recordings: Annotated[
        list[Path], typer.Argument(metavar="RECORDING...", help="The official recorder's files, or folders of them.")
    ],
    target: Annotated[str, typer.Option(metavar="BOT", help="The name or id of the bot to aim at, from the other.")],
    guns: Annotated[
        list[str] | None, typer.Option("--gun", metavar="GUN", help="Only this gun (default: all). May be repeated.")
    ] = None,
    gains: Annotated[
        list[str] | None,
        typer.Option("--gain", metavar="G[,G,G,G,G]", help="A gain on the pattern gun's lead. May be repeated."),
    ] = None,
    who: Annotated[str, typer.Option("--who", metavar="WHO", help="Whose genes set the guns up.")] = "default",
    settings: Annotated[
        list[str] | None, typer.Option("--set", metavar="GENE=VALUE", help="Change one of them. May be repeated.")
    ] = None,
    archive: ArchiveOption = DEFAULT_ARCHIVE,
    as_json: JsonOption = False,
) -> None:
    """Score every gun's aim on recorded tracks.

    The guns have a perfect radar, learn across a recording's rounds, and aim at bullet speeds 17, 15.5, 14 and 11.
    Errors are in degrees, counter-clockwise. An aim with no intercept before the round ends is skipped. The lead over
    the pattern gun has the recording as the unit of its interval, or the round if there is only one.

    A recording that is cut off is used up to its last whole round. One without the target, a melee or a damaged file
    is passed over with a note. A line may have 4 MiB, and a round a million turns.

    With --json, a row has n, mean_abs_error, rms_error, mean_error, hit_proxy, correlation and slope.
    """
    from soak.lab.ruler import Ruler, contenders
    from soak.who import resolve

    genome = resolve(who, archive).persona.genome.with_settings(settings or [])
    measured = Ruler(contenders(genome, guns or [], [_gains(text) for text in gains or []]))
    measured.read(recordings, target)
    if not as_json:
        _print_report(measured)
        return
    for line in [*measured.notes, *([_self_check(measured.self_check)] if measured.self_check.passed is False else [])]:
        note(line)
    print_json(
        {
            "rows": [asdict(row) for row in measured.rows()],
            "overall": [
                {**asdict(row), "advantage": asdict(advantage)}
                for row, advantage in zip(measured.overall(), measured.advantages(), strict=True)
            ],
            "reference": measured.contenders[measured.reference].name,
            "measures": measured.measures,
            "recordings": measured.recordings,
            "rounds": measured.rounds,
            "ticks": measured.ticks,
            "skipped": measured.skipped,
            "self_check": {**asdict(measured.self_check), "passed": measured.self_check.passed},
            "notes": measured.notes,
            "caveat": CAVEAT,
        }
    )


def _gains(text: str) -> "Gains":
    from personas.game.rules import BANDS

    try:
        gains = tuple(float(gain) for gain in text.strip(" []").split(","))
    except ValueError:
        gains = ()
    if len(gains) not in (1, BANDS) or not all(abs(gain) <= MAX_GAIN for gain in gains):
        raise PersonasError(f"--gain takes a number up to {MAX_GAIN}, or {BANDS} of them as in 1,1,1,0,0, not {text!r}")
    return gains


def _figures(row: "Row") -> list[str]:
    fit = ["-" if math.isnan(value) else f"{value:z.3f}" for value in (row.correlation, row.slope)]
    return [
        f"{row.mean_abs_error:.2f}",
        f"{row.rms_error:.2f}",
        f"{row.mean_error:+z.2f}",
        f"{row.hit_proxy:.1%}",
        *fit,
    ]


def _print_report(measured: "Ruler") -> None:
    for _, group in groupby(measured.rows(), key=lambda row: row.band):
        rows = list(group)
        print_table([f"{rows[0].band} px, n = {rows[0].n:,}", *HEADERS], [[row.gun, *_figures(row)] for row in rows])
        say()
    overall, reference = measured.overall(), measured.contenders[measured.reference].name
    advantages = [
        f"{100 * each.mean:+z.1f}" + (f" ({100 * each.low:+z.1f} to {100 * each.high:+z.1f})" if each.n > 1 else "")
        for each in measured.advantages()
    ]
    print_table(
        [f"all ranges, n = {overall[0].n:,}", *HEADERS, f"proxy - {reference}"],
        [[row.gun, *_figures(row), advantage] for row, advantage in zip(overall, advantages, strict=True)],
    )
    say()
    say(f"Errors are in degrees. The last column is in points, with a 95% interval over {measured.unit}s.")
    say(
        f"Recordings: {measured.recordings}; rounds: {measured.rounds:,}; ticks: {measured.ticks:,}. "
        f"Skipped {measured.skipped:,} of {measured.aims:,} aims, which had no intercept before their round ended."
    )
    say(measures_line("The target", measured.measures))
    for line in (*measured.notes, _self_check(measured.self_check), CAVEAT):
        say(line)


def _self_check(check: "SelfCheck") -> str:
    hits, misses = check.hits, check.misses
    if check.passed is None:
        return f"Self-check not possible: only {hits.n} real shots hit and {misses.n} missed."
    figures = (
        f"{hits.n:,} real hits were {hits.degrees:.2f} degrees ({hits.pixels:.1f} px) from the intercept, "
        f"and {misses.n:,} misses {misses.degrees:.2f} degrees ({misses.pixels:.1f} px)"
    )
    return (
        f"Self-check passed: {figures}." if check.passed else f"SELF-CHECK FAILED, so distrust this table: {figures}."
    )
