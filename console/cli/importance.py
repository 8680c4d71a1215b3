"""What `personas genes --importance` prints."""

from collections.abc import Collection
from dataclasses import asdict
from typing import TYPE_CHECKING

from console.cli.common import gene_text, print_json, print_table, say

if TYPE_CHECKING:
    from soak.lab.importance import GeneEffect


def report(archive: str, cell_name: str | None, names: Collection[str], limit: int | None, as_json: bool) -> None:
    from archive_server.client import ArchiveClient
    from archive_server.registry import require_cell
    from personas.genome import Genome
    from personas.version import BEHAVIOUR_VERSION
    from soak.lab.importance import LEAST_PROBES, importance, latest_epoch, leading_cell, opponent_weights

    with ArchiveClient.open(archive) as client:
        cell = leading_cell(client.overview()) if cell_name is None else require_cell(cell_name)
        elite, probes = client.profile(str(cell)), client.probes(str(cell), limit)
        spec = client.epoch(latest_epoch(probes.probes)).spec
    found = importance(probes.probes, Genome.from_json(elite.genome), opponent_weights(spec, cell), spec.game != "duel")
    genes, unprobed = [e for e in found.genes if e.name in names], [name for name in found.unprobed if name in names]
    if as_json:
        about = {"cell": str(cell), "persona": elite.persona.id} | probes.model_dump(exclude={"probes", "last_sample"})
        print_json(about | asdict(found) | {"genes": [asdict(each) for each in genes], "unprobed": unprobed})
        return
    if not found.genes:
        say(f"{cell} has {found.probes} probes, and a gene needs {LEAST_PROBES} that moved it; run `personas soak`.")
        return
    epochs = f"epochs {found.epochs[0]} to {found.epochs[-1]}" if found.epochs[1:] else f"epoch {found.epochs[0]}"
    say(f"{elite.persona.name}, from {found.probes:,} probes of {cell} in {found.battles:,} battles of {epochs}")
    if probes.behaviour_version != BEHAVIOUR_VERSION:
        say(f"They were fought by behaviour version {probes.behaviour_version}, and this is {BEHAVIOUR_VERSION}.")
    print_table(["gene", "now", "from", "to", "effect", "95% interval", ""], map(_row, genes))
    say(f"The effect is the gain in points of {probes.objective} against the panel, as the gene goes from and to.")
    say(f"{sum(each.clear for each in genes)} of {len(genes)} are clear: their sign is 99% sure.")
    say("A gene with no effect is idle, or already at its best.")
    if unprobed:
        say(f"Not probed enough to tell: {', '.join(unprobed)}.")
    if genes:
        first = genes[0]
        say(f"Check one: personas ab {elite.persona.id} --sweep {first.name}={first.start},{first.end}")


def _row(each: "GeneEffect") -> tuple[str, ...]:
    values = map(gene_text, (each.value, each.start, each.end))
    interval = f"{100 * each.low:+.2f} to {100 * each.high:+.2f}"
    return each.name, *values, f"{100 * each.effect:+.2f}", interval, "clear" * each.clear
