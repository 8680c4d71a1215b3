"""`personas export --styles N --share S --against WHO`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from console.cli.common import note, print_table, say
from console.cli.trial_options import opened_lab

if TYPE_CHECKING:
    from personas.persona import Persona
    from soak.lab.to_order import Ordered


def fill(
    count: int, share: float, against: str, archive: str, *, rounds: int | None, seed: int, jobs: int | None
) -> dict["Persona", "Ordered"]:
    from soak.lab.to_order import order_opponents
    from soak.who import resolve_opponent

    who = resolve_opponent(against, archive)
    with opened_lab(archive, jobs) as lab:
        ordered = order_opponents(lab, who, count, share, rounds=rounds, seed=seed)
    if len(ordered) < count:
        note(f"warning: only {len(ordered)} personas take about {share:.0%} from {who.name} at any skill")
    return ordered


def as_json(ordered: "Ordered") -> dict[str, Any]:
    share = ordered.share
    taken = {"share": share.mean, "low": share.low, "high": share.high, "battles": share.n}
    return {
        "name": ordered.name,
        "skill": ordered.skill,
        **taken,
        "description": ordered.description,
        "measures": ordered.measures,
    }


def show(ordered: Sequence["Ordered"]) -> None:
    rows = [
        (
            each.name,
            each.description,
            f"{each.skill:g}",
            f"{share.mean:.0%} ({100 * share.low:.0f} to {100 * share.high:.0f})",
        )
        for each in ordered
        for share in [each.share]
    ]
    print_table(["bot", "how it plays", "skill", "share (95% interval)"], rows, left=2)
    say(f"Each share is from {ordered[0].share.n} fresh battles, which played no part in setting the skill.")
