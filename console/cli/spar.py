"""`personas spar`: a persona against anyone's bot."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from console.cli.common import (
    DEFAULT_ARCHIVE,
    MAX_SEED,
    ArchiveOption,
    JobsOption,
    JsonOption,
    SetOption,
    WhoArgument,
    note,
    print_json,
    print_table,
    say,
)
from personas.errors import PersonasError

if TYPE_CHECKING:
    from personas.game.battle import Side
    from soak.opponents.conduct import Conduct
    from soak.opponents.hosted_bot import Timeouts
    from soak.opponents.hosting import HostedResult

_DAY = 86_400


def register(app: typer.Typer) -> None:
    app.command()(spar)


def spar(
    who: WhoArgument,
    bot: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="The bot's folder, as the booter takes it.")
    ] = None,
    wait: Annotated[bool, typer.Option("--wait", help="Wait for a bot that you start by hand.")] = False,
    port: Annotated[int, typer.Option(min=0, max=65535, metavar="P", help="Where --wait listens.")] = 7654,
    rounds: Annotated[int, typer.Option(min=1, max=10_000, metavar="N", help="Rounds in each battle.")] = 10,
    battles: Annotated[int, typer.Option(min=1, max=10_000, metavar="N", help="Two or more give an interval.")] = 1,
    seed: Annotated[
        int, typer.Option(min=0, max=MAX_SEED, metavar="S", help="Fixes the starts; battle k has seed S + k - 1.")
    ] = 0,
    settings: SetOption = None,
    record: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write a .battle.gz; several battles are numbered.")
    ] = None,
    boot_timeout: Annotated[float, typer.Option(min=0.1, max=_DAY, metavar="S", help="Seconds to connect.")] = 60,
    turn_timeout: Annotated[float, typer.Option(min=0.1, max=_DAY, metavar="S", help="Seconds of silence.")] = 10,
    jobs: JobsOption = None,
    archive: ArchiveOption = DEFAULT_ARCHIVE,
    as_json: JsonOption = False,
) -> None:
    """Fight a Tank Royale bot in any language, on our arena, with no server to install."""
    if wait == (bot is not None):
        raise PersonasError("give either --bot FOLDER, or --wait and start the bot yourself")
    if record and (record.is_dir() or not record.parent.is_dir()):
        raise PersonasError(f"cannot record to {record}: name a file in a folder that exists")

    from dataclasses import replace

    from personas.game.battle import warm_up
    from personas.game.recorder import numbered
    from soak.opponents.folder import BotFolder
    from soak.opponents.hosted_bot import BotFault, HostedBot, Timeouts, awaited, booted
    from soak.opponents.hosting import fight_hosted
    from soak.who import resolve
    from soak.workers import usable_cores

    folder = BotFolder.open(bot) if bot else None
    persona = resolve(who, archive).persona
    persona = replace(persona, genome=persona.genome.with_settings(settings or []))
    timeouts = Timeouts(boot=boot_timeout, turn=turn_timeout)
    seeds = [(seed + index) % (MAX_SEED + 1) for index in range(battles)]
    warm_up()

    def fight(hosted: HostedBot, index: int) -> "HostedResult":
        path = numbered(record, index + 1) if record and battles > 1 else record
        fought = fight_hosted(persona, hosted, rounds=rounds, seed=seeds[index], record=path)
        if battles > 1:
            note(f"battle {index + 1} of {battles} (seed {seeds[index]}): {fought.share:.1%}")
        return fought

    def boot_and_fight(index: int) -> "HostedResult":
        assert folder is not None
        # Battles that may run at once would clash over the files that the bot keeps.
        with booted(folder, timeouts, in_place=battles == 1 or jobs == 1) as hosted:
            return fight(hosted, index)

    try:
        if folder:
            results = _in_parallel(boot_and_fight, battles, jobs or usable_cores(), timeouts)
        else:
            with awaited(port, timeouts, lambda url: note(f"Waiting for a bot at {url} (Ctrl-C stops).")) as hosted:
                results = [fight(hosted, index) for index in range(battles)]
    except BotFault as fault:
        _show_output("The bot's output ended:", fault.output)
        raise PersonasError(fault.summary) from None

    conduct = [each for result in results for each in result.conduct if each]
    errors = next((each.errors for each in conduct if each.errors.strip()), "")
    _show_output("The bot played on after printing errors:", errors.rstrip().splitlines()[-10:])
    if idle := sum(each.idle for each in conduct):
        where = f" in {idle} of {battles} battles" if battles > 1 else ""
        note(f"{conduct[0].name} never moved or fired{where}. Unless it means to sit still, its code is not running.")
    report = _report(persona.name, results, conduct, seeds)
    if as_json:
        print_json(report)
    else:
        _print(report)


def _in_parallel(
    fight: Callable[[int], "HostedResult"], battles: int, jobs: int, timeouts: "Timeouts"
) -> list["HostedResult"]:
    """Threads are enough: nearly all of a battle's work is done in the bot's process."""
    from concurrent.futures import ThreadPoolExecutor, as_completed

    with ThreadPoolExecutor(jobs) as threads:
        try:
            futures = [threads.submit(fight, index) for index in range(battles)]
            for future in as_completed(futures):
                future.result()
        finally:
            timeouts.cancelled.set()
            threads.shutdown(cancel_futures=True)
    return [future.result() for future in futures]


def _show_output(heading: str, lines: Sequence[str]) -> None:
    if lines:
        note(heading)
    for line in lines:
        note(f"  | {line.expandtabs()}")


def _totals(name: str, sides: Sequence["Side"]) -> dict[str, Any]:
    from personas.game.rules import BAND_NAMES

    totals = {key: sum(getattr(side, key) for side in sides) for key in ("score", "rounds_won", "shots", "hits")}
    by_band = {}
    for index, band in enumerate(BAND_NAMES):
        shots = sum(side.shots_by_band[index] for side in sides)
        by_band[band] = sum(side.hits_by_band[index] for side in sides) / shots if shots else None
    hit_rate = totals["hits"] / totals["shots"] if totals["shots"] else None
    return {"name": name, **totals, "hit_rate": hit_rate, "hit_rate_by_band": by_band}


def _report(
    name: str, results: Sequence["HostedResult"], conduct: Sequence["Conduct"], seeds: Sequence[int]
) -> dict[str, Any]:
    from soak.stats import share_interval

    share = share_interval(result.share for result in results)
    return {
        "share": share.mean,
        "low": share.low,
        "high": share.high,
        "rounds": sum(result.rounds for result in results),
        "turns": sum(result.turns for result in results),
        "slow_turns": sum(each.slow_turns for each in conduct),
        "skipped_turns": sum(each.skipped_turns for each in conduct),
        "idle_battles": sum(each.idle for each in conduct),
        "persona": _totals(name, [result.sides[0] for result in results]),
        "bot": _totals(conduct[0].name, [result.sides[1] for result in results]),
        "battles": [
            {"seed": seed, "share": result.share, "turns": result.turns, "digest": result.digest}
            for seed, result in zip(seeds, results, strict=True)
        ],
    }


def _print(report: dict[str, Any]) -> None:
    from soak.stats import Interval

    def percent(rate: float | None) -> str:
        return "-" if rate is None else f"{rate:.1%}"

    persona, bot, battles = report["persona"], report["bot"], len(report["battles"])
    share = Interval(report["share"], report["low"], report["high"], battles).percent()
    say(f"{persona['name']} took {share} of the score against {bot['name']}.")
    fought = f"{battles} battles, 95% interval" if battles > 1 else "One battle (--battles 5 gives an interval)"
    say(f"{fought}; {report['rounds']:,} rounds, {report['turns']:,} turns.")
    say()
    rows = [
        [
            side["name"],
            *(f"{side[key]:,}" for key in ("score", "rounds_won", "shots")),
            *map(percent, (side["hit_rate"], *side["hit_rate_by_band"].values())),
        ]
        for side in (persona, bot)
    ]
    print_table(["", "score", "rounds won", "shots", "hit rate", *persona["hit_rate_by_band"]], rows)
    if report["skipped_turns"] or report["slow_turns"]:
        say()
    if report["skipped_turns"]:
        say(f"The bot skipped {report['skipped_turns']:,} of {report['turns']:,} turns; its last intent stood.")
    if report["slow_turns"]:
        say(f"{report['slow_turns']:,} of the bot's answers took over 30 ms, the official server's limit.")
