"""`add`, `table`, `show` and `genes --importance`, on an archive that a soak filled on the landscape."""

import csv
import gzip
import json
import shutil
from pathlib import Path

import pytest

from archive_server.client import ArchiveClient
from console.web.server import serving
from personas.game.measures import in_words
from personas.genome import GENES, Genome
from personas.persona import Persona
from tests.soak.search.landscape import Landscape, begin, soak

OWN = {"distance": 600, "power": 2.9, "mover": "walls"}


@pytest.fixture(scope="module")
def soaked(tmp_path_factory):
    path, landscape = tmp_path_factory.mktemp("research") / "other.db", Landscape()
    with ArchiveClient.open(path, create=True) as archive:
        begin(archive, landscape)
        soak(archive, landscape, 3000)
    return path


@pytest.fixture(autouse=True)
def _files(soaked):
    shutil.copy(soaked, "personas.db")
    Path("own.json").write_text(json.dumps({"role": "tank", "genes": OWN}))


def test_an_added_or_pinned_persona_is_scored_and_takes_the_role_that_it_plays(cli):
    (added,) = cli("add", "own.json", "own.json", "--skill", "weak", "--json").json["personas"]
    pinned = cli("pin", "own.json", "--json").json["pin"]
    assert (added["skill"], added["scored"], pinned["name"]) == ("weak", False, f"Tank-Strong #{pinned['id']}")
    assert "not measured" in cli("show", pinned["id"]).out
    with ArchiveClient.open("personas.db") as archive:
        begin(archive, Landscape())  # they must outlast an epoch that never scored them
        soak(archive, Landscape(), 1200)
        for each in (added, pinned):
            standing = archive.profile(each["id"]).standing
            assert (standing.role, standing.blocks > 0) == ("support", True)
    assert cli("add", "own.json", "--json").json["personas"][0]["scored"]


def test_another_archives_elites_and_styles_come_to_a_new_one(cli):
    Path("personas.db").rename("other.db")
    added = cli("add", "--from", "other.db", "--json").json["personas"]
    with ArchiveClient.open("other.db") as other, ArchiveClient.open("personas.db") as archive:
        styles = other.styles().personas
        assert {each["from"] for each in added} == {
            e.persona.name for e in [*styles, *other.overview().elites.values()]
        }
        begin(archive, Landscape())
        soak(archive, Landscape(), 4 * 3 * len(added))
        assert sum(each.persona.emitter == "import" for each in archive.styles().personas) >= 0.7 * len(styles)


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (("add",), "name the personas"),
        (("add", "own.json", "lost.json"), "no genome file"),
        (("add", "own.json", "--skill", "0.3"), "holds only"),
        (("add", "own.json", "--from", "own.json"), "not a Personas archive"),
        (("table", "gene"), "did you mean 'genes'"),
        (("table", "genes", "--out", "own.json"), "already exists"),
        (("table", "genes", "--epoch", 9), "no epoch 9"),
        (("genes", "--importance", "--cell", "tank-strnog"), "did you mean 'tank-strong'"),
        (("genes", "--cell", "tank-strong"), "go with --importance"),
    ],
)
def test_a_refusal_changes_nothing(cli, arguments, reason):
    before = [Path(name).read_bytes() for name in ("personas.db", "own.json")]
    assert reason in cli(*arguments).error
    assert [Path(name).read_bytes() for name in ("personas.db", "own.json")] == before


def test_a_table_has_every_gene_and_measure_and_is_the_same_from_a_server(cli):
    text = cli("table", " Genes ").out
    header, *rows = csv.reader(text.splitlines())
    assert len(set(header)) == len(header)
    shown = cli("show", "support-weak", "--json").json
    row = next(dict(zip(header, row, strict=True)) for row in rows if row[0] == str(shown["id"]))
    assert Genome({name: GENES[name].parse(row[name]) for name in GENES}) == Genome(shown["genome"]["genes"])
    assert float(row["held_out_mean"]) == pytest.approx(shown["standing"]["shown"]["mean"])
    assert float(row["measure_speed"]) == pytest.approx(shown["measures"]["speed"], abs=0.1)
    with serving(Path("personas.db"), port=0) as console:
        assert cli("table", "genes", "--out", "genes.csv", "--archive", console.sign_in).status == 0
    assert Path("genes.csv").read_bytes().decode("utf-8-sig") == text


def test_show_leads_with_the_style_and_the_genes_that_differ(cli):
    _, style, *rest = cli("show", "own.json").out.splitlines()
    assert "hugs the walls" in style
    assert {line.split()[0] for line in rest if line} & GENES.keys() == {"mover", "power"}  # walls ignores distance
    assert all(f"\n{gene.name} " in cli("show", "own.json", "--all").out for gene in Genome(OWN).active_genes()[:3])
    assert in_words(cli("show", "tank-strong", "--json").json["measures"]) in cli("show", "tank-strong").out


def test_importance_agrees_with_the_landscape(cli):
    report = cli("genes", "--importance", "--json").json
    elite = Genome(cli("show", report["persona"], "--json").json["genome"]["genes"])
    truth = Landscape().truth

    def holds(gene):
        start, end = (truth(Persona(elite.replace({gene["name"]: gene[side]}))) for side in ("start", "end"))
        return gene["low"] <= end - start <= gene["high"]

    assert sum(map(holds, report["genes"])) > 0.85 * len(report["genes"]) > 50
    assert f"--sweep {report['genes'][0]['name']}=" in cli("genes", "--importance", report["cell"]).out


def test_importance_reads_the_probes_of_the_first_release(cli):
    old = Path(__file__).parent.parent / "fixtures" / "archives" / "schema-1.db.gz"
    Path("personas.db").write_bytes(gzip.decompress(old.read_bytes()))
    with ArchiveClient.open("personas.db") as archive:
        cell = max(map(str, archive.overview().elites), key=lambda each: len(archive.probes(each).probes))
    report = cli("genes", "--importance", "--cell", cell, "--json").json
    assert report["probes"] > 0
    assert not any(gene["clear"] for gene in report["genes"])
