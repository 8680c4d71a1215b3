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
    SeedOption,
    SetOption,
    SkillOption,
    WhoArgument,
    WidthOption,
    changed_arena,
    print_json,
    print_table,
    say,
)
from personas.errors import PersonasError, suggestion
from personas.game.setup import Setup

if TYPE_CHECKING:
    from personas.game.battle import Side
    from personas.genes import Gene
    from personas.persona import Persona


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

    from personas.game.battle import Battle, fight
    from personas.game.recorder import Recorder
    from soak.who import resolve

    first, second = resolve(who, archive).persona, resolve(opponent, archive).persona
    first = first.adjusted(settings, skill)
    names = (first.name, second.name)
    if record:
        recorded = Battle(first, second, rounds=rounds, seed=seed, setup=setup)
        with Recorder(record, names, setup, rounds) as recorder:
            while not recorded.over:
                recorded.advance()
                recorder.write(recorded)
        result = recorded.result()
    else:
        result = fight(first, second, rounds=rounds, seed=seed, setup=setup)

    if as_json:
        sides = [_side_report(each, side) for each, side in zip((first, second), result.sides, strict=True)]
        print_json(asdict(result) | {"seed": seed, "sides": sides})
        return
    at_skill = "" if skill is None else f" at skill {first.skill}"
    say(f"{first.name}{at_skill} took {result.share:.1%} of the score against {second.name}.")
    effort = f"{result.turns:,} turns in {result.cpu_seconds:.2f} CPU s"
    say(f"{rounds:,} rounds, seed {seed}, {effort}, digest {result.digest}.")
    say()
    columns = [_side_column(side) for side in result.sides]
    rows = [[label, *(column[label] for column in columns)] for label in columns[0]]
    print_table(["", *names], [row for row in rows if row[1:] != ["-", "-"]])
    say()
    say("One battle is noisy: `personas ab` gives a difference with an interval.")


def _side_report(persona: "Persona", side: "Side") -> dict[str, Any]:
    from personas.game.rules import BAND_NAMES

    bands = zip(BAND_NAMES, side.hits_by_band, side.shots_by_band, strict=True)
    return {
        "name": persona.name,
        "skill": persona.skill,
        **asdict(side),
        "shots": side.shots,
        "hit_rate": side.hits / side.shots if side.shots else None,
        "hit_rate_by_band": {band: hits / shots if shots else None for band, hits, shots in bands},
    }


def _side_column(side: "Side") -> dict[str, str]:
    from personas.game.rules import BAND_NAMES

    def rate(hits: int, shots: int) -> str:
        return f"{hits / shots:.1%} of {shots:,}" if shots else "-"

    bands = zip(BAND_NAMES, side.hits_by_band, side.shots_by_band, strict=True)
    return {
        "score": f"{side.score:,}",
        "rounds won": f"{side.rounds_won:,}",
        "bullet damage": f"{side.damage:,.0f}",
        "hit rate": rate(side.hits, side.shots),
        **{f"  at {band} px": rate(hits, shots) for band, hits, shots in bands},
        "mean power": f"{side.mean_power:.2f}",
        "mean distance": f"{side.mean_distance:.0f} px",
        "wall hits": f"{side.wall_hits:,}",
        "reversal entropy": f"{side.reversal_entropy:.2f} bits",
        "a safe tile existed": "-" if side.safe_tile_rate is None else f"{side.safe_tile_rate:.1%}",
    }


def genes(
    part: Annotated[str | None, typer.Argument(metavar="[PART]", help="List only this part's genes.")] = None,
    as_json: JsonOption = False,
) -> None:
    """List every gene with its default, its range and what it does."""
    from personas.brain.state import PARTS

    parts = [each for each in PARTS if each.genes]
    if part is not None:
        word = part.strip().casefold()
        named = [each for each in PARTS if each.name == word]
        if not named:
            raise PersonasError(f"unknown part {part!r}{suggestion(word, (each.name for each in PARTS))}")
        parts = named[0].with_helpers()
    if as_json:
        print_json({"genes": [_gene_report(gene) for each in parts for gene in each.genes]})
        return
    for each in parts:
        say(f"{each.name}: {each.help}")
        rows = [[gene.name, _shown(gene.default), _range(gene), gene.help] for gene in each.genes]
        if rows:
            print_table(["gene", "default", "range", "meaning"], rows, left=4)
        say()


def _shown(value: object) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value)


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
