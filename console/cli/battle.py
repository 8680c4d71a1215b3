"""`personas battle`, `genes` and `verify`: one fight, the knobs behind it, and the proof that it is the real game."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from console.cli.common import (
    DEFAULT_ARCHIVE,
    FIGHTER_HELP,
    ArchiveOption,
    FighterArgument,
    GunCoolingOption,
    HeightOption,
    InactivityOption,
    JsonOption,
    NewArchiveOption,
    SeedOption,
    SetOption,
    SkillOption,
    WidthOption,
    changed_arena,
    gene_text,
    note,
    print_json,
    print_table,
    say,
    suggest,
)
from console.cli.sides import adjusted, identity, print_sides, totals
from console.cli.signals import interrupt, on_stop_signals
from personas.errors import PersonasError, suggestion
from personas.game.setup import DUEL, game_of
from personas.words import counted

if TYPE_CHECKING:
    from personas.genes import Gene
    from soak.opponents.bout import Entrant, Team


def register(app: typer.Typer) -> None:
    for command in (battle, genes, verify):
        app.command()(command)


def _teams(entrants: list["Entrant"], size: int) -> list["Entrant | Team"]:
    """Two WHOs are too few for two teams, so each then plays beside copies of itself."""
    from soak.opponents.bout import Team, entrants_of

    if size == 1:
        return list(entrants)
    if len(entrants) == 2:
        return [each if len(entrants_of(each)) > 1 else Team((each,) * size, each.name) for each in entrants]
    if len(entrants) % size or len(entrants) == size or len(entrants_of(*entrants)) > len(entrants):
        raise PersonasError(f"--team-size {size} takes two WHOs, or {size} single bots for each of two teams or more")
    groups = [tuple(entrants[at : at + size]) for at in range(0, len(entrants), size)]
    return [Team(group, " and ".join(dict.fromkeys(each.name for each in group))) for group in groups]


def battle(
    who: FighterArgument,
    opponents: Annotated[list[str], typer.Argument(metavar="WHO...", help=FIGHTER_HELP, show_default=False)],
    team_size: Annotated[
        int, typer.Option(min=1, max=16, metavar="N", help="Make teams of N, from the WHOs in their order.")
    ] = 1,
    rounds: Annotated[int, typer.Option(min=1, max=100_000, metavar="N", help="Rounds in the battle.")] = 10,
    seed: SeedOption = 0,
    settings: SetOption = None,
    skill: SkillOption = None,
    record: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the battle as a .battle.gz.")] = None,
    width: WidthOption = None,
    height: HeightOption = None,
    gun_cooling: GunCoolingOption = None,
    inactivity: InactivityOption = None,
    archive: ArchiveOption = DEFAULT_ARCHIVE,
    as_json: JsonOption = False,
) -> None:
    """Fight one seeded battle and report how each side did.

    More than two WHOs fight a melee, in an arena of 1000 x 1000. --set and --skill change the first WHO.
    """
    from personas.game.recorder import distinct
    from soak.lab.entrants import side_named
    from soak.opponents.bout import Bout, Lineup, entrants_of, sides_of
    from soak.opponents.conduct import remarks
    from soak.opponents.folder import BotFolder
    from soak.opponents.hosting import HostedResult

    changed = adjusted(side_named(who, archive), settings, skill)
    first, *others = teams = _teams([changed, *(side_named(each, archive) for each in opponents)], team_size)
    second = others[0] if len(others) == 1 else Lineup(tuple(others), f"{len(others)} other sides")
    game = game_of([len(side) for team in teams for side in sides_of(team)])
    setup = changed_arena(game.setup, width, height, gun_cooling, inactivity)
    with on_stop_signals(interrupt):
        result = Bout(first, second, rounds, seed, setup, record).fight()
    if isinstance(result, HostedResult):
        for entrant, conduct in zip(entrants_of(*teams), result.conduct, strict=True):
            for line in remarks(entrant.name, [conduct] if conduct else []):
                note(line)

    total = sum(side.score for side in result.sides)
    sides = [
        identity(team)
        | totals([result], index)
        | asdict(side)
        | {"share": side.score / total if total else 1 / len(teams)}
        for index, (team, side) in enumerate(zip(teams, result.sides, strict=True))
    ]
    if as_json:
        print_json(asdict(result) | {"seed": seed, "sides": sides})
        return
    if len(sides) > 2:
        sides = [
            side | {"name": name} for side, name in zip(sides, distinct([each.name for each in teams]), strict=True)
        ]
    at_skill = "" if skill is None else f" at skill {identity(changed)['skill']}"
    say(f"{first.name}{at_skill} took {result.share:.1%} of the score against {second.name}.")
    is_timed = not any(isinstance(each, BotFolder) for each in entrants_of(*teams))  # a bot's own process is not
    effort = f"{result.turns:,} turns" + f" in {result.cpu_seconds:.2f} CPU s" * is_timed
    say(f"{counted(rounds, 'round')}, seed {seed}, {effort}, digest {result.digest}.")
    say()
    print_sides(sides)
    say()
    changes = [word for each in settings or [] for word in ("--set", each)] + (["--skill", skill] if skill else [])
    in_game = [] if game is DUEL else ["--game", game.name]
    suggest("since one battle is noisy", "ladder", who, "--against", *opponents, *changes, *in_game, archive=archive)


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
