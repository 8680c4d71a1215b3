"""Writes an archive's twelve elites as the package's starter roster, and its most different styles beside them.

python -m tests.benchmarks.write_roster ARCHIVE "THE COMMAND THAT MADE IT"
"""

import json
import sys
from pathlib import Path

import soak
from archive_server.client import ArchiveClient
from personas.genome import Genome
from personas.roles import CELLS
from soak.lab.styles import picked_styles

STYLES = 12


def write(name, origin, personas):
    """A persona on each line."""
    text = json.dumps(origin).removesuffix("}") + ', "personas": [\n' + ",\n".join(map(json.dumps, personas)) + "\n]}\n"
    Path(soak.__file__).with_name(name).write_text(text, encoding="utf-8")


def main():
    location, command = sys.argv[1:]
    with ArchiveClient.open(location) as archive:
        genomes = {cell: Genome.from_json(archive.profile(str(cell)).genome) for cell in CELLS}
        elites = [{**cell._asdict(), "genome": genome.to_json()} for cell, genome in genomes.items()]
        origin = {"command": command, "battles": sum(each.samples for each in archive.league().epochs)}
        write("roster.json", origin | {"champion": archive.profile(archive.overview().champion).standing.role}, elites)
    styles = [
        {
            "score": round(each.score, 3),
            "measures": {name: round(value, 3) for name, value in each.measures.items()},
            "persona": {"name": f"Style {number} ({each.persona.genome['mover']})", **each.persona.genome.to_json()},
        }
        for number, each in enumerate(picked_styles(location, STYLES), 1)
    ]
    write("styles.json", origin, styles)


if __name__ == "__main__":
    main()
