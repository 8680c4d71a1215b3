"""`personas new-epoch`"""

from contextlib import suppress
from dataclasses import asdict
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from console.cli.common import (
    DEFAULT_ARCHIVE,
    GunCoolingOption,
    HeightOption,
    InactivityOption,
    JobsOption,
    JsonOption,
    NewArchiveOption,
    WidthOption,
    note,
    print_json,
    say,
    suggest,
)
from console.cli.trial_options import ManyPaths
from personas.errors import PersonasError, suggestion

if TYPE_CHECKING:
    from archive_server.epoch_spec import Axis

_MOST_NICHES = 2000
_OPPONENTS = {"duel": "opponents", "melee": "melee line-ups", "twin-duel": "teams of two"}


class ObjectiveChoice(StrEnum):
    share = "share"
    survival = "survival"


class Thinking(StrEnum):
    full = "full"
    lean = "lean"


def register(app: typer.Typer) -> None:
    app.command(cls=ManyPaths)(new_epoch)


def new_epoch(
    members: Annotated[list[str] | None, typer.Argument(metavar="[--panel WHO...]", show_default=False)] = None,
    choose_panel: Annotated[
        bool, typer.Option("--panel", help="The personas and bot folders that follow are the panel. It stays fixed.")
    ] = False,
    ladder: Annotated[
        list[str] | None,
        typer.Option(
            metavar="PATH...", help="Breed for the mean share over these jars, bot folders, or folders of them."
        ),
    ] = None,
    game: Annotated[
        str | None, typer.Option("--game", metavar="GAME", help="duel, melee or twin-duel. An archive is for one game.")
    ] = None,
    objective: Annotated[ObjectiveChoice | None, typer.Option(case_sensitive=False, help="What a score is.")] = None,
    rounds: Annotated[
        int | None, typer.Option(metavar="N", help="Rounds in a battle (at first 10; 5 in a melee; 35 on a ladder).")
    ] = None,
    width: WidthOption = None,
    height: HeightOption = None,
    gun_cooling: GunCoolingOption = None,
    inactivity: InactivityOption = None,
    add_elites: Annotated[
        bool, typer.Option("--add-elites", help="Add the strong elites to the panel, and fix it.")
    ] = False,
    reset_panel: Annotated[
        bool, typer.Option("--reset-panel", help="Back to the stock panel and the league, with no ladder.")
    ] = False,
    league: Annotated[
        bool | None,
        typer.Option(
            "--league/--fixed-panel", help="Whether soaks may add counters and strong elites.", show_default=False
        ),
    ] = None,
    thinking: Annotated[
        Thinking | None, typer.Option(case_sensitive=False, help="The time that children may think for.")
    ] = None,
    axis: Annotated[
        list[str] | None,
        typer.Option(metavar="MEASURE:BINS[:LOW:HIGH]", help="An axis of the style map. Give one to four."),
    ] = None,
    from_scratch: Annotated[bool, typer.Option("--from-scratch", help="A first epoch takes no starters.")] = False,
    jobs: JobsOption = None,
    archive: NewArchiveOption = DEFAULT_ARCHIVE,
    as_json: JsonOption = False,
) -> None:
    """Start an epoch in which the elites must earn their cells again. What is not given stays as it is."""
    from archive_server.client import ArchiveClient
    from archive_server.errors import NotFound
    from personas.game.setup import DUEL, game_named
    from soak.epochs import EpochChange, chosen_panel, game_of_archive, start_epoch
    from soak.lab.entrants import side_named
    from soak.opponents.ladder import open_ladder
    from soak.opponents.melee_stock import stock_of
    from soak.who import spelled_out

    if choose_panel != bool(members) or (choose_panel and reset_panel):
        raise PersonasError("give the panel as --panel WHO WHO..., and without --reset-panel")
    played = DUEL if game is None else game_named(game)
    if game is None and (members or ladder or reset_panel):
        with suppress(NotFound), ArchiveClient.open(archive) as client:
            played = game_of_archive(client)
    arena = {"width": width, "height": height, "gun_cooling": gun_cooling, "inactivity_turns": inactivity}
    members = spelled_out(members or [])
    chosen = chosen_panel([side_named(who, archive) for who in members], played) if members else None
    if chosen and members and (added := ", ".join(each.name for each in chosen[len(members) :])):
        note(f"Adding {added}: children are screened, and their roles measured, against personas")
    change = EpochChange(
        game=None if game is None else played,
        objective="survival" if objective == ObjectiveChoice.survival else "share" if objective else None,
        rounds=rounds,
        setup={name: value for name, value in arena.items() if value is not None},
        add_elites=add_elites,
        panel=stock_of(played).panel if reset_panel else chosen,
        ladder=open_ladder(ladder, note, played.team_size) if ladder else None,
        league=True if league is None and reset_panel and played is DUEL and not (add_elites or ladder) else league,
        thinking=thinking,
        axes=_axes(axis) if axis else None,
        from_scratch=from_scratch,
    )
    with ArchiveClient.open(archive, create=not add_elites, check=True) as client:
        epoch = start_epoch(client, change, jobs=jobs)
        carried = len(client.overview(epoch.number).carried)
    spec = epoch.spec
    panel, bots = ([spec.panel[at].name for at in part] for part in (spec.block, spec.ladder))
    if as_json:
        facts = spec.model_dump(include={"game", "objective", "rounds", "league", "thinking", "styles"})
        facts |= {"ladder": bots, "unseen": [each.name for each in spec.unseen], "ladder_rounds": spec.ladder_rounds}
        print_json({"epoch": epoch.number, **facts, "setup": asdict(spec.setup), "panel": panel, "candidates": carried})
    else:
        say(
            f"Epoch {epoch.number} has begun: {len(panel)} {_OPPONENTS[spec.game]}"
            f"{'' if spec.league else ' that stay fixed'}, {spec.rounds} rounds, objective {spec.objective}. "
            f"{carried} candidates wait for `personas soak` to score them."
        )
        if bots:
            say(
                f"Its strong cells are bred on a ladder of {len(bots):,} bots, in {spec.ladder_rounds} rounds. Another "
                f"{len(spec.unseen):,} stay unseen, and `personas league` gives the gain on those."
            )
        suggest("to breed", "soak", "--hours", 1, archive=archive)


def _axes(texts: list[str]) -> list["Axis"]:
    from math import prod

    axes = [_axis(text) for text in texts]
    if len({axis.measure for axis in axes}) < len(axes) or len(axes) > 4:
        raise PersonasError("a style map has from one to four axes, each of another measure")
    if prod(axis.bins for axis in axes) > _MOST_NICHES:
        raise PersonasError(f"a style map has at most {_MOST_NICHES:,} niches")
    return axes


def _axis(text: str) -> "Axis":
    from pydantic import ValidationError

    from archive_server.epoch_spec import Axis
    from archive_server.errors import describe
    from personas.game.measures import measures_in
    from personas.game.setup import MELEE

    word, *numbers = (part.strip() for part in text.split(":"))
    name = word.casefold().replace("-", "_")
    measures = measures_in(MELEE)
    if name not in measures:
        raise PersonasError(f"there is no measure {word!r:.60}{suggestion(name[:60], measures)}")
    if len(numbers) not in (1, 3):
        raise PersonasError(f"an axis looks like {name}:6 or {name}:6:LOW:HIGH, not {text!r:.60}")
    bins, low, high = [*numbers, measures[name].low, measures[name].high][:3]
    try:
        return Axis.model_validate({"measure": name, "bins": bins, "low": low, "high": high})
    except ValidationError as error:
        raise PersonasError(f"{name}: {describe(error)}") from None
