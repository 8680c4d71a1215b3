import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from archive_server.store import Store
from archive_server.views.persona import dossier
from personas.errors import PersonasError
from personas.genome import Genome
from personas.persona import Persona
from personas.persona_file import from_document, load, save, to_text
from personas.roles import Role
from soak.who import resolve
from tests.personas.genomes import random_genome


@given(st.randoms(use_true_random=True), st.floats(0, 1), st.text(min_size=1), st.sampled_from([None, *Role]))
def test_a_persona_survives_its_file(rng, skill, name, role):
    persona = Persona(random_genome(rng), skill, name, role)
    assert from_document(json.loads(to_text(persona))) == persona


def test_saving_replaces_a_file_only_when_told_to():
    save(Persona(Genome(), "weak"), "mine.json")
    with pytest.raises(PersonasError, match="exists"):
        save(Persona(Genome()), "mine.json")
    assert load("mine.json").skill == "weak"
    save(Persona(Genome()), "mine.json", overwrite=True)
    assert load("mine.json").skill == "strong"


@pytest.mark.parametrize(
    ("document", "message"),
    [
        ({"genes": {"powr": 2}}, "did you mean 'power'"),
        ({"genes": {"power": float("nan")}}, "finite"),
        ({"genes": {"power": "2"}}, "must be a number"),
        ({"genes": {"power": True}}, "must be a number"),
        ({"genes": {"gun": "nueral"}}, "did you mean 'neural'"),
        ({"genes": {"gun": 3}}, "must be one of"),
        ({"genes": {"power": 1, "Power": 2}}, "twice"),
        ({"schema": 2, "genes": {}}, "upgrade"),
        ({"schema": "1", "genes": {}}, "whole number"),
        ({"power": 2}, "must look like"),
        ({"genes": {"power": 25}}, "power must be a number from 0.1 to 3"),
        ({"genes": {"surf_waves": 1.5}}, "surf_waves must be a whole number"),
        ({"genes": {}, "Power": 2}, 'power belongs inside "genes"'),
        ({"genome": {"genes": {}}, "power": 2.9}, 'power belongs inside "genes"'),
        ({"genome": {"genes": {}, "skill": "weak"}, "skill": 1}, "twice"),
        ({"genes": {}, "skil": "weak"}, "did you mean 'skill'"),
        ({"genes": {}, "skill": 1.5}, "from 0 to 1"),
        ({"genes": {}, "skill": True}, "from 0 to 1"),
        ({"genes": {}, "skill": float("nan")}, "from 0 to 1"),
        ({"genes": {}, "role": "healer"}, "role must be"),
        ([], "must look like"),
    ],
)
def test_a_bad_file_is_named_with_its_fault(document, message):
    Path("bad.json").write_text(json.dumps(document))
    with pytest.raises(PersonasError, match=f"bad.json.*{message}"):
        load("bad.json")


@pytest.mark.parametrize("content", ["", "{", "[" * 100_000, " " * 2_000_000, '{"genes": {"power": 1, "power": 2}}'])
def test_a_file_that_is_no_genome_is_refused(content):
    Path("bad.json").write_text(content)
    with pytest.raises(PersonasError, match=r"bad\.json"):
        load("bad.json")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_as_people_save_it_reads_the_same(encoding):
    Path("mine.json").write_text('{\r\n "genes": {" Gun ": "Head_On ", "POWER": 3}\r\n}\r\n', encoding=encoding)
    assert load("mine.json").genome == Genome({"gun": "head-on", "power": 3})


def test_what_show_prints_fights_as_the_persona_does_and_skill_overrides_it(cli):
    def digest(who, *options):
        return cli("battle", who, "spinner", "--rounds", 1, "--json", *options).json["digest"]

    shown = cli("show", "support-weak", "--json").json
    Path("whole.json").write_text(json.dumps(shown))
    Path("part.json").write_text(json.dumps(shown["genome"]))
    assert digest("whole.json") == digest("part.json") == digest("support-weak") == digest("part.json", "--skill", 0)
    assert digest("part.json", "--skill", "Strong") == digest("support-weak", "--skill", 1) != digest("part.json")


def test_the_consoles_download_is_the_persona_at_its_skill(cli):
    assert cli("pin", "support-weak").status == 0
    with Store.open(Path("personas.db"), create=False) as store:
        downloaded = from_document(dossier(store, {"who": "1"})["file"])
    assert downloaded.identity == resolve("support-weak", "personas.db").persona.identity
    assert downloaded.skill == "weak"
