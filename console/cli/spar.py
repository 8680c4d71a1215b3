"""`personas spar`: a persona against anyone's bot."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from console.cli.common import (
    DEFAULT_ARCHIVE,
    MAX_SEED,
    ArchiveOption,
    FighterArgument,
    GunCoolingOption,
    HeightOption,
    InactivityOption,
    JobsOption,
    JsonOption,
    SetOption,
    SkillOption,
    WidthOption,
    changed_arena,
    note,
    print_json,
    say,
    suggest,
)
from console.cli.sides import adjusted, identity, note_conduct, print_sides, show_output, totals
from console.cli.signals import interrupt, on_stop_signals
from personas.errors import PersonasError
from personas.game.setup import Setup

if TYPE_CHECKING:
    from soak.opponents.bout import Entrant
    from soak.opponents.hosted_bot import Timeouts
    from soak.opponents.hosting import HostedResult

_DAY = 86_400


def register(app: typer.Typer) -> None:
    app.command()(spar)


def spar(
    who: FighterArgument,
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
    skill: SkillOption = None,
    record: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write a .battle.gz; several battles are numbered.")
    ] = None,
    keep_files: Annotated[
        bool, typer.Option("--keep-files", help="Keep what the bot saves in its folder. Battles then run one by one.")
    ] = False,
    boot_timeout: Annotated[float, typer.Option(min=0.1, max=_DAY, metavar="S", help="Seconds to connect.")] = 60,
    turn_timeout: Annotated[float, typer.Option(min=0.1, max=_DAY, metavar="S", help="Seconds of silence.")] = 10,
    width: WidthOption = Setup.width,
    height: HeightOption = Setup.height,
    gun_cooling: GunCoolingOption = Setup.gun_cooling,
    inactivity: InactivityOption = Setup.inactivity_turns,
    jobs: JobsOption = None,
    archive: ArchiveOption = DEFAULT_ARCHIVE,
    as_json: JsonOption = False,
) -> None:
    """Fight a Tank Royale bot in any language, on our arena, with no server to install.

    The share is WHO's. The bot is booted afresh for each battle; one that you start with --wait fights them all on one
    connection, and has no time limit if it reports a debugger.

    --json gives share, low, high, rounds, turns, slow_turns, skipped_turns, idle_battles, persona, bot and battles.
    """
    if wait == (bot is not None):
        raise PersonasError("give either --bot FOLDER, or --wait and start the bot yourself")
    if keep_files and wait:
        raise PersonasError("--keep-files is for --bot; a bot that you start yourself keeps its files anyway")
    if record and (record.is_dir() or not record.parent.is_dir()):
        raise PersonasError(f"cannot record to {record}: name a file in a folder that exists")
    setup = changed_arena(Setup(), width, height, gun_cooling, inactivity)

    from personas.game.battle import warm_up
    from personas.game.recorder import numbered
    from soak.lab.progress import Meter, Progress
    from soak.opponents.classic.robot import ClassicRobot
    from soak.opponents.folder import BotFolder
    from soak.opponents.hosted_bot import BotFault, HostedBot, Timeouts, awaited, booted
    from soak.opponents.hosting import fight_hosted
    from soak.opponents.workspace import keeping_files
    from soak.who import resolve_opponent
    from soak.workers import usable_cores

    folder = BotFolder.open(bot) if bot else None
    first = adjusted(resolve_opponent(who, archive), settings, skill)
    if isinstance(first, ClassicRobot):
        raise PersonasError(
            f"{first.name} is a classic robot, which cannot meet a Tank Royale bot; try `personas battle`"
        )
    timeouts = Timeouts(boot=boot_timeout, turn=turn_timeout)
    seeds = [(seed + index) % (MAX_SEED + 1) for index in range(battles)]
    warm_up()
    done: list[int] = []
    meter = Meter(lambda: Progress(len(done), battles), 0)

    def fight(hosted: HostedBot, index: int) -> "HostedResult":
        path = numbered(record, index + 1) if record and battles > 1 else record
        fought = fight_hosted(
            first, hosted, rounds=rounds, seed=seeds[index], setup=setup, record=path, timeouts=timeouts
        )
        if battles > 1:
            done.append(index)
            note(f"Battle {index + 1} (seed {seeds[index]}): {fought.share:.1%}; {meter.read(len(done))}")
        return fought

    def boot_and_fight(copy: Path | None, index: int) -> "HostedResult":
        assert folder is not None
        with booted(folder, timeouts, copy) as hosted:
            return fight(hosted, index)

    try:
        with on_stop_signals(interrupt):
            if folder:
                with keeping_files(folder) if keep_files else nullcontext() as copy:
                    at_once = 1 if keep_files else jobs or usable_cores()
                    results = _in_parallel(partial(boot_and_fight, copy), battles, at_once, timeouts)
            else:
                with awaited(port, timeouts, lambda url: note(f"Waiting for a bot at {url} (Ctrl-C stops).")) as hosted:
                    results = [fight(hosted, index) for index in range(battles)]
    except BotFault as fault:
        show_output("The bot's output ended:", fault.output)
        raise PersonasError(fault.summary) from None

    report = _report(first, folder, results, seeds)
    if as_json:
        print_json(report)
    else:
        _print(report)
        if bot:
            suggest("to find where the bot is weak", "gauntlet", bot.absolute(), archive=archive)


def _in_parallel(
    fight: Callable[[int], "HostedResult"], battles: int, jobs: int, timeouts: "Timeouts"
) -> list["HostedResult"]:
    """Threads are enough: nearly all of a battle's work is done in the bot's process."""
    from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait

    with ThreadPoolExecutor(jobs) as threads:
        try:
            futures = [threads.submit(fight, index) for index in range(battles)]
            running = set(futures)
            while running:  # on Windows, Ctrl-C does not end a wait
                done, running = wait(running, 0.2, FIRST_EXCEPTION)
                for future in done:
                    future.result()
        finally:
            timeouts.cancelled.set()
            threads.shutdown(cancel_futures=True)
    return [future.result() for future in futures]


def _report(
    first: "Entrant", bot: "Entrant | None", results: Sequence["HostedResult"], seeds: Sequence[int]
) -> dict[str, Any]:
    from soak.lab.stats import share_interval

    name = next(each.name for each in reversed(results[0].conduct) if each)  # as it introduced itself
    note_conduct(first.name, results, 0)
    conduct = note_conduct(name, results, 1)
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
        "persona": identity(first) | totals(results, 0),
        "bot": (identity(bot) if bot else {}) | {"name": name} | totals(results, 1),
        "battles": [
            {"seed": seed, "sides": [asdict(side) for side in result.sides]}
            | {key: getattr(result, key) for key in ("share", "survival", "turns", "digest")}
            for seed, result in zip(seeds, results, strict=True)
        ],
    }


def _print(report: dict[str, Any]) -> None:
    from soak.lab.stats import Interval

    persona, bot, battles = report["persona"], report["bot"], len(report["battles"])
    share = Interval(report["share"], report["low"], report["high"], battles).percent()
    say(f"{persona['name']} took {share} of the score against {bot['name']}.")
    fought = f"{battles} battles, 95% interval" if battles > 1 else "One battle (--battles 5 gives an interval)"
    say(f"{fought}; {report['rounds']:,} rounds, {report['turns']:,} turns.")
    say()
    print_sides([persona, bot])
    if report["slow_turns"]:
        say()
        say(f"{report['slow_turns']:,} of the bot's answers took over 30 ms, the official server's limit.")
