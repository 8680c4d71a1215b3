"""`personas battle`, `genes` and `verify`: one fight, the knobs behind it, and the proof that it is the real game."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from console.cli.common import (
    DEFAULT_ARCHIVE,
    WHO_HELP,
    ArchiveOption,
    GunCoolingOption,
    HeightOption,
    InactivityOption,
    JsonOption,
    NewArchiveOption,
    SeedOption,
    SetOption,
    SkillOption,
    WhoArgument,
    WidthOption,
    changed_arena,
    gene_text,
    print_json,
    print_table,
    say,
)
from console.cli.sides import adjusted, identity, note_conduct, print_sides, totals
from console.cli.signals import interrupt, on_stop_signals
from personas.errors import PersonasError, suggestion
from personas.game.setup import Setup

if TYPE_CHECKING:
    from personas.genes import Gene


def register(app: typer.Typer) -> None:
    for command in (battle, genes, verify):
        app.command()(command)


def battle(
    who: WhoArgument,
    opponent: Annotated[str, typer.Argument(metavar="WHO", help=WHO_HELP, show_default=False)],
    rounds: Annotated[int, typer.Option(min=1, max=100_000, metavar="N", help="Rounds in the battle.")] = 10,
    seed: SeedOption = 0,
    settings: SetOption = None,
    skill: SkillOption = None,
    record: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the battle as a .battle.gz.")] = None,
    width: WidthOption = Setup.width,
    height: HeightOption = Setup.height,
    gun_cooling: GunCoolingOption = Setup.gun_cooling,
    inactivity: InactivityOption = Setup.inactivity_turns,
    archive: ArchiveOption = DEFAULT_ARCHIVE,
    as_json: JsonOption = False,
) -> None:
    """Fight one seeded battle and report how each side did."""
    setup = changed_arena(Setup(), width, height, gun_cooling, inactivity)

    from soak.opponents.bout import Bout
    from soak.who import resolve_opponent

    first = adjusted(resolve_opponent(who, archive), settings, skill)
    second = resolve_opponent(opponent, archive)
    with on_stop_signals(interrupt):
        result = Bout(first, second, rounds, seed, setup, record).fight()
    for index, each in enumerate((first, second)):
        note_conduct(each.name, [result], index)

    sides = [
        identity(each) | totals([result], index) | asdict(result.sides[index])
        for index, each in enumerate((first, second))
    ]
    if as_json:
        print_json(asdict(result) | {"seed": seed, "sides": sides})
        return
    at_skill = "" if skill is None else f" at skill {sides[0]['skill']}"
    say(f"{first.name}{at_skill} took {result.share:.1%} of the score against {second.name}.")
    effort = f"{result.turns:,} turns in {result.cpu_seconds:.2f} CPU s"
    say(f"{rounds:,} rounds, seed {seed}, {effort}, digest {result.digest}.")
    say()
    print_sides(sides)
    say()
    say("One battle is noisy: `personas ab` gives a difference with an interval.")


def genes(
    part: Annotated[str | None, typer.Argument(metavar="[PART]", help="List only this part's genes.")] = None,
    importance: Annotated[
        bool, typer.Option("--importance", help="Say which genes matter for a cell, from what soaks have fought.")
    ] = False,
    cell: Annotated[
        str | None, typer.Option("--cell", metavar="CELL", help="For --importance (default: the champion's).")
    ] = None,
    probes: Annotated[
        int | None, typer.Option(min=2, max=50_000, metavar="N", help="For --importance: the latest N (default: 1500).")
    ] = None,
    archive: NewArchiveOption = DEFAULT_ARCHIVE,
    as_json: JsonOption = False,
) -> None:
    """List every gene with its default, its range and what it does."""
    from archive_server.registry import cell_named
    from console.cli.importance import report
    from personas.brain.state import PARTS

    if not importance and (cell is not None or probes):
        raise PersonasError("--cell and --probes go with --importance")
    if importance and cell is None and cell_named(part or ""):
        cell, part = part, None
    parts = [each for each in PARTS if each.genes]
    if part is not None:
        word = part.strip().casefold()
        named = [each for each in PARTS if each.name == word]
        if not named:
            raise PersonasError(f"unknown part {part!r}{suggestion(word, (each.name for each in PARTS))}")
        parts = named[0].with_helpers()
    if importance:
        return report(archive, cell, {gene.name for each in parts for gene in each.genes}, probes, as_json)
    if as_json:
        print_json({"genes": [_gene_report(gene) for each in parts for gene in each.genes]})
        return
    for each in parts:
        say(f"{each.name}: {each.help}")
        rows = [[gene.name, gene_text(gene.default), _range(gene), gene.help] for gene in each.genes]
        if rows:
            print_table(["gene", "default", "range", "meaning"], rows, left=4)
        say()


def _range(gene: "Gene") -> str:
    return ", ".join(gene.choices) or f"{gene.low:g} to {gene.high:g} {gene.unit}".rstrip()


def _gene_report(gene: "Gene") -> dict[str, Any]:
    span = {"choices": gene.choices} if gene.choices else {"low": gene.low, "high": gene.high, "integer": gene.integer}
    about = {"unit": gene.unit, "part": gene.part, "needs": gene.needs, "help": gene.help}
    return {"name": gene.name, "default": gene.default, **span, **about}


def verify(
    recordings: Annotated[list[Path], typer.Argument(metavar="RECORDING...", help="Physics recordings, or folders.")],
    as_json: JsonOption = False,
) -> None:
    """Replay recordings of the official server through the arena, and name the first difference."""
    from personas.game import verify as replaying

    verdicts = [replaying.verify(path) for path in replaying.recordings_in(recordings)]
    failures = [verdict for verdict in verdicts if not verdict.ok]
    turns, max_error = sum(verdict.turns for verdict in verdicts), max(verdict.max_error for verdict in verdicts)
    if as_json:
        files = [asdict(verdict) | {"ok": verdict.ok} for verdict in verdicts]
        print_json({"ok": not failures, "turns": turns, "max_error": max_error, "files": files})
    else:
        for verdict in verdicts:
            say(f"{verdict.path}: {verdict.difference or f'ok, {verdict.turns:,} turns'}")
        say(
            f"{len(verdicts) - len(failures)} of {len(verdicts)} match: {turns:,} turns, largest error {max_error:.1e}."
        )
    if failures:
        raise PersonasError(f"{failures[0].path} differs at {failures[0].difference}")
