"""Archives that real soaks wrote with each released schema. Every later release must open them: never remake one.

Beside each lies what its release made of it. Each has two epochs, a pin and changed settings. That of 0.2.0 has a
league, hurried to end its first epoch early, styles and a gauntlet; the others have a made-up live result.
"""

import gzip
import hashlib
import json
import re
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from archive_server import registry
from archive_server.client import ArchiveClient
from archive_server.measures import MeasureCodec
from archive_server.models import NewPersona
from archive_server.packing import packed, unpacked
from archive_server.store import Store
from archive_server.views import export
from personas.genome import Genome
from soak.epochs import EpochChange, start_epoch
from soak.opponents.stock import SIMPLE
from tests.faults.farm import check_archive

FILE = Path("personas.db")
FIXTURES = Path(__file__).resolve().parent.parent / "fixtures" / "archives"


@pytest.fixture(params=sorted(file.stem for file in FIXTURES.glob("schema-*.json")))
def stored(request):
    FILE.write_bytes(gzip.decompress((FIXTURES / f"{request.param}.db.gz").read_bytes()))
    return json.loads((FIXTURES / f"{request.param}.json").read_text())


def test_it_shows_what_it_showed(stored, cli):
    grid = cli("grid", "--json").json
    elites = {cell["elite"]["name"]: cell["elite"]["mean"] for cell in grid["cells"] if cell["elite"]}
    assert (grid["epoch"], elites) == (stored["epoch"], pytest.approx(stored["elites"]))
    assert check_archive(Path("personas.db"), []) == stored["samples"]
    with ArchiveClient.open("personas.db") as archive:
        overview = archive.overview()
        pinned = archive.profile(overview.pin.id)
        assert len(archive.styles().personas) == stored.get("styles", 0)
        benchmarks = [each.benchmark and each.benchmark.mean for each in archive.league().epochs]
        assert benchmarks == pytest.approx(stored.get("benchmarks", [None, None]))
    assert (pinned.persona.name, overview.settings.mutation_size) == (stored["pin"], stored["mutation_size"])
    assert [record.opponent for record in pinned.live] == stored["live_opponents"]
    assert Genome.from_json(pinned.genome)["distance"] == stored["pin_distance"]
    for command in ("show", stored["pin"]), ("lineage", stored["pin"]), ("log",), ("learners",):
        assert cli(*command).status == 0


def stored_rows(path):
    """Each persona's genome and each sample's measures, as their release wrote them."""
    with closing(sqlite3.connect(path)) as db:
        (dictionary,) = db.execute("SELECT value FROM meta WHERE name = 'genome_dictionary'").fetchone()
        genomes = {id: unpacked(blob, dictionary) for id, blob in db.execute("SELECT id, genome FROM personas")}
        return genomes, [json.loads(text) for (text,) in db.execute("SELECT measures FROM samples ORDER BY id")]


@pytest.fixture
def released():
    FILE.write_bytes(gzip.decompress((FIXTURES / "schema-2-of-0.2.0.db.gz").read_bytes()))
    return json.loads((FIXTURES / "schema-2-of-0.2.0.json").read_text())


@pytest.mark.parametrize("migrated", [False, True])
def test_an_archive_of_0_2_0_opens_whole(released, migrated):
    before, (genomes, measures) = FILE.read_bytes(), stored_rows(FILE)
    with Store.open(FILE, create=migrated) as store:
        for name, digest in released["tables"].items():
            table, epoch = name.split()
            text = "".join(export.csv_file(store, {"table": table, "epoch": epoch})[1])
            text = re.sub(",[^,]*\r\n", "\r\n", text) if table == "personas" else text  # without the new column
            assert hashlib.sha256(text[1:].encode()).hexdigest()[:16] == digest, name
        assert store.styles().qd_score == pytest.approx(released["qd_score"])
        assert [each.share for each in store.gauntlets()] == released["gauntlets"]
        with store.reading() as db:
            assert registry.genomes_of(db, genomes) == list(genomes.values())
            codec = MeasureCodec(db)
            assert [
                codec.unpack(each) for (each,) in db.execute("SELECT measures FROM samples ORDER BY id")
            ] == measures
    assert FILE.stat().st_size < 0.6 * len(before) if migrated else FILE.read_bytes() == before


def test_it_reads_the_same_before_and_after_it_is_migrated(stored):
    overviews = []
    for migrated in (False, True):
        with ArchiveClient.open(FILE, create=migrated) as archive:
            overviews.append([archive.overview(epoch) for epoch in (1, 2)])
    assert overviews[0] == overviews[1]


def test_an_epoch_that_0_2_0_began_with_no_fixed_member_gets_the_panel_before_it(released, cli):
    with closing(sqlite3.connect(FILE)) as db, db:
        spec = json.loads(db.execute("SELECT spec FROM epochs WHERE number = 2").fetchone()[0])
        bred = [member for member in spec["panel"] if member["kind"] != "fixed"]
        db.execute("INSERT INTO epochs VALUES (3, 0, 0, ?)", [json.dumps(spec | {"panel": bred})])
        db.execute("INSERT INTO cells (epoch, role, skill) SELECT 3, role, skill FROM cells WHERE epoch = 2")
        db.execute("INSERT INTO seeds SELECT 3, elite, role FROM cells WHERE epoch = 2 AND elite IS NOT NULL")
        db.execute("INSERT INTO events (epoch, time, samples, kind, reason) VALUES (3, 0, 0, 'epoch', '')")
    assert cli("grid", "--json").json["epoch"] == 3
    with ArchiveClient.open(FILE, create=True) as archive:
        assert archive.epoch(3).spec == archive.epoch(2).spec


def test_its_elites_carry_on_into_a_new_epoch(stored):
    with ArchiveClient.open("personas.db") as archive:
        start_epoch(archive, EpochChange(panel=SIMPLE[:1]), jobs=1)
        assert {seed.persona.name for seed in archive.overview().carried} >= stored["elites"].keys()


def test_rows_that_share_an_identity_or_met_an_added_gun_all_survive(cli):
    FILE.write_bytes(gzip.decompress((FIXTURES / "schema-1.db.gz").read_bytes()))
    echo = {"echo_gain": 0.5, "rack_echo": "off", "blend_echo": "off"}
    with closing(sqlite3.connect("personas.db")) as db, db:
        (dictionary,) = db.execute("SELECT value FROM meta WHERE name = 'genome_dictionary'").fetchone()
        base = unpacked(db.execute("SELECT genome FROM personas WHERE id = 1").fetchone()[0], dictionary)["genes"]
        base |= {"gun": "blend", "mover": "spin"}
        variants = [base | echo, base | {"surf_dive_fear": 0.123}, base | echo | {"blend_echo": "on"}]
        for number, genes in enumerate(variants, 1):
            blob = packed({"schema": 1, "genes": genes}, dictionary)
            db.execute(
                "UPDATE personas SET genome = ?, hash = printf('%016x', id), skill = 'weak' WHERE id = ?",
                (blob, number),
            )
        db.execute("UPDATE epochs SET spec = json_set(spec, '$.panel[0].genome.genes.echo_gain', 1.0)")
        (count,) = db.execute("SELECT count(*) FROM personas").fetchone()
    with ArchiveClient.open("personas.db") as archive:
        assert archive.pin(NewPersona(genome={"genes": base | {"surf_dive_fear": 0.2}}, skill="weak")).id == 1
        newest = archive.profile(count)
        assert archive.pin(NewPersona(genome=newest.genome, skill=newest.persona.skill)).id <= count
        assert all(Genome.from_json(member.genome) for member in archive.epoch().spec.panel)
    assert cli("show", 1).status == 0
    assert cli("show", 2, "--json").json["genome"]["genes"]["surf_dive_fear"] == 0.123
    assert "echo" in cli("show", 3).error
