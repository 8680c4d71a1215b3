"""Archives that real soaks wrote with each released schema. Every later release must open them: never remake one.

Beside each lies what its release made of it. Each has two epochs, a pin, changed settings and a made-up live result.
"""

import gzip
import json
from pathlib import Path

import pytest

from archive_server.client import ArchiveClient
from archive_server.database import migrations
from personas.genome import Genome
from soak.epochs import EpochChange, start_epoch
from soak.opponents.stock import SIMPLE
from tests.faults.farm import check_archive

FIXTURES = Path(__file__).resolve().parent.parent / "fixtures" / "archives"


@pytest.fixture(params=range(1, len(migrations()) + 1))
def stored(request):
    Path("personas.db").write_bytes(gzip.decompress((FIXTURES / f"schema-{request.param}.db.gz").read_bytes()))
    return json.loads((FIXTURES / f"schema-{request.param}.json").read_text())


def test_it_shows_what_it_showed(stored, cli):
    grid = cli("grid", "--json").json
    elites = {cell["elite"]["name"]: cell["elite"]["mean"] for cell in grid["cells"] if cell["elite"]}
    assert (grid["epoch"], elites) == (stored["epoch"], pytest.approx(stored["elites"]))
    assert check_archive(Path("personas.db"), []) == stored["samples"]
    with ArchiveClient.open("personas.db") as archive:
        overview = archive.overview()
        pinned = archive.profile(overview.pin.id)
    assert (pinned.persona.name, overview.settings.mutation_size) == (stored["pin"], stored["mutation_size"])
    assert [record.opponent for record in pinned.live] == stored["live_opponents"]
    assert Genome.from_json(pinned.genome)["distance"] == stored["pin_distance"]
    for command in ("show", stored["pin"]), ("lineage", stored["pin"]), ("log",), ("learners",):
        assert cli(*command).status == 0


def test_its_elites_carry_on_into_a_new_epoch(stored):
    with ArchiveClient.open("personas.db") as archive:
        start_epoch(archive, EpochChange(panel=SIMPLE[:1]), jobs=1)
        assert {seed.persona.name for seed in archive.overview().carried} >= stored["elites"].keys()
