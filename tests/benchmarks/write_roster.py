"""Writes an archive's twelve elites as the package's starter roster.

python -m tests.benchmarks.write_roster ARCHIVE "THE COMMAND THAT MADE IT"
"""

import json
import sys
from pathlib import Path

import soak
from archive_server.client import ArchiveClient
from personas.roles import CELLS


def main():
    location, command = sys.argv[1:]
    with ArchiveClient.open(location) as archive:
        elites = [json.dumps({**cell._asdict(), "genome": archive.profile(str(cell)).genome}) for cell in CELLS]
        origin = json.dumps({"command": command, "battles": archive.overview().samples})
    text = origin.removesuffix("}") + ', "personas": [\n' + ",\n".join(elites) + "\n]}\n"
    Path(soak.__file__).with_name("roster.json").write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
