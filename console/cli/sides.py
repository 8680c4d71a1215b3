"""What the commands that fight say of the two sides, each a persona or a bot folder."""

from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean
from typing import TYPE_CHECKING, Any

from console.cli.common import note, print_table, say
from personas.errors import PersonasError

if TYPE_CHECKING:
    from personas.game.battle import BattleResult
    from soak.opponents.bout import Entrant, Team
    from soak.opponents.conduct import Conduct

Report = dict[str, Any]

_BRIEF = ("score", "rounds won", "bullet damage", "hit rate", "mean power")


def adjusted(opponent: "Entrant", settings: list[str] | None, skill: str | None) -> "Entrant":
    from soak.opponents import bout

    return bout.adjusted(opponent, settings, skill)


def require_local(bots: Iterable[str], scheduler: str | None) -> None:
    """A cluster's workers run no folder, since their own users never named it."""
    for name in bots if scheduler is not None else ():
        raise PersonasError(f"the bot {name} can only be fought on this machine, not with --scheduler")


def identity(opponent: "Entrant | Team") -> Report:
    from personas.persona import Persona
    from soak.opponents.bout import Team

    if isinstance(opponent, Team):
        return {"name": opponent.name, "members": [identity(member) for member in opponent.members]}
    if isinstance(opponent, Persona):
        return {"name": opponent.name, "skill": opponent.skill}
    return {
        "name": opponent.name,
        "folder" if opponent.path.is_dir() else "jar": str(opponent.path),
        "content_hash": opponent.content_hash,
    }


def totals(results: Sequence["BattleResult"], index: int) -> Report:
    """One side's figures over all the battles."""
    from personas.game.measures import in_words, mean_measures
    from personas.game.rules import BAND_NAMES

    sides = [result.sides[index] for result in results]
    counts = ("score", "rounds_won", "damage", "shots", "hits", "wall_hits")
    report: Report = {key: sum(getattr(side, key) for side in sides) for key in counts}
    shots, hits = (
        [sum(band) for band in zip(*(getattr(side, key) for side in sides), strict=True)]
        for key in ("shots_by_band", "hits_by_band")
    )
    measures = mean_measures((side.measures for side in sides), (result.turns for result in results))
    return report | {
        "measures": measures,
        "description": in_words(measures),
        "shots_by_band": shots,
        "hits_by_band": hits,
        "hit_rate": sum(hits) / sum(shots) if sum(shots) else None,
        "hit_rate_by_band": {
            name: hit / n if n else None for name, hit, n in zip(BAND_NAMES, hits, shots, strict=True)
        },
        "mean_power": sum(side.mean_power * side.shots for side in sides) / max(1, sum(shots)),
        "mean_distance": fmean([side.mean_distance for side in sides], [result.turns for result in results]),
        "reversal_entropy": fmean(side.reversal_entropy for side in sides),
        "safe_tile_rate": _mean_of_known(side.safe_tile_rate for side in sides),
    }


def _mean_of_known(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None


def print_sides(reports: Sequence[Report]) -> None:
    columns = [_column(report) for report in reports]
    if len(reports) == 2:
        rows = [[label, *(column[label] for column in columns)] for label in columns[0]]
        print_table(["", *(report["name"] for report in reports)], [row for row in rows if row[1:] != ["-", "-"]])
    else:  # a row for each, the best first
        ranked = sorted(zip(reports, columns, strict=True), key=lambda each: -each[0]["score"])
        rows = [[each["name"], f"{each['share']:.1%}", *map(column.__getitem__, _BRIEF)] for each, column in ranked]
        print_table(["", "share", *_BRIEF], rows)
    say()
    for report in reports:
        brief = f"{report['name']}: {report['description']}."
        say(measures_line(report["name"], report["measures"]) if len(reports) == 2 else brief)


def measures_line(name: str, measures: Mapping[str, float]) -> str:
    from personas.game.measures import in_words

    figures = ", ".join(f"{measure.replace('_', ' ')} {value:.3g}" for measure, value in measures.items())
    return f"{name}: {in_words(measures)} ({figures})."


def _column(side: Report) -> dict[str, str]:
    def rate(hits: int, shots: int) -> str:
        return f"{hits / shots:.1%} of {shots:,}" if shots else "-"

    bands = zip(side["hit_rate_by_band"], side["hits_by_band"], side["shots_by_band"], strict=True)
    return {
        "score": f"{side['score']:,}",
        "rounds won": f"{side['rounds_won']:,}",
        "bullet damage": f"{side['damage']:,.0f}",
        "hit rate": rate(side["hits"], side["shots"]),
        **{f"  at {band} px": rate(hits, shots) for band, hits, shots in bands},
        "mean power": f"{side['mean_power']:.2f}",
        "mean distance": f"{side['mean_distance']:.0f} px",
        "wall hits": f"{side['wall_hits']:,}",
        "reversal entropy": f"{side['reversal_entropy']:.2f} bits",
        "a safe tile existed": "-" if side["safe_tile_rate"] is None else f"{side['safe_tile_rate']:.1%}",
    }


def show_output(heading: str, lines: Sequence[str]) -> None:
    if lines:
        note(heading)
    for line in lines:
        note(f"  | {line.expandtabs()}")


def note_conduct(name: str, results: Iterable["BattleResult"], index: int) -> list["Conduct"]:
    """Says what makes the score of that side doubtful, if it is an outside bot. Returns its conduct in each battle."""
    from soak.opponents.conduct import remarks
    from soak.opponents.hosting import HostedResult

    conduct = [each for result in results if isinstance(result, HostedResult) and (each := result.conduct[index])]
    for line in remarks(name, conduct):
        note(line)
    return conduct
