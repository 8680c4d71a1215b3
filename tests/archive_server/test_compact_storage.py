"""What is stored compactly comes back exactly."""

import random
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from archive_server import families, registry
from archive_server.database import Database
from archive_server.measures import MeasureCodec
from archive_server.models import NewPersona
from archive_server.sql import one_value
from archive_server.store import Store
from personas.genome import GENES, Genome
from tests.archive_server.builders import begin, blocks, persona, send

THOUSANDTHS = st.integers(-(10**9), 10**9).map(lambda number: number / 1000)


@pytest.fixture
def db():
    with closing(Database(Path("personas.db"), create=True)) as database, database.writing() as connection:
        yield connection


@given(st.dictionaries(st.sampled_from(["speed", "cpu_seconds", "wall_distance"]), THOUSANDTHS))
def test_measures_come_back_to_three_decimals(db, measures):
    assert MeasureCodec(db).unpack(MeasureCodec(db).pack(measures)) == measures


def test_genomes_come_back_across_families_that_fill_up(db, monkeypatch):
    monkeypatch.setattr(families, "_MOST_VALUES", len(Genome().to_json()["genes"]) + 300)
    dice, genomes = random.Random(0), {}
    numbers = [gene for gene in GENES.values() if not gene.choices]
    for step in range(300):
        parent = dice.choice([None, *genomes][-4:])
        moved = {gene.name: dice.uniform(gene.low, gene.high) for gene in dice.sample(numbers, 9 * (step < 40))}
        genome = genomes.get(parent, Genome()).replace(moved | {"distance": 200 + step})
        new = NewPersona(genome=genome.to_json(), skill="strong", parents=[parent] if parent else [])
        genomes[registry.register(db, new, "soak", 0)] = Genome.from_json(new.genome)
    assert registry.genomes_of(db, genomes) == [genome.to_json() for genome in genomes.values()]
    assert 3 < one_value(db, "SELECT count(*) FROM families") < 30


def test_a_genome_keeps_the_genes_and_keys_that_this_install_lacks(db):
    foreign = {"schema": 1, "genes": {"gun": "echo", "echo_gain": 0.5}, "parts": {"echo": "0123abcd"}}
    stored = families.Families(db)
    row = stored.add(foreign, None)
    stored.save()
    assert families.Families(db).genomes([row]) == [foreign]


def test_a_persona_with_few_battles_is_shown_as_any_other_and_keeps_them_when_it_has_more(archive):
    samples = blocks(2, 0.5, held_out=True)[:2] + blocks(2, random.Random(0).random)
    send(archive, persona(1), samples)
    for sample in samples:
        receipt = send(archive, persona(2), [sample])
        assert archive.profile(2).standing == receipt.standing
    assert archive.profile(2).standing == archive.profile(1).standing
    send(archive, persona(3), samples[:3])
    begin(archive)
    assert (archive.profile(3).epoch, archive.profile(3).standing.samples) == (1, 3)
    with Store.open(Path("personas.db")) as store, store.reading() as db:
        assert one_value(db, "SELECT count(DISTINCT persona) FROM tallies") == 2
