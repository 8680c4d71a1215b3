import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from archive_server import database
from archive_server.bodies import NewEpoch
from archive_server.client import ArchiveClient
from archive_server.errors import ArchiveError, Conflict, NotFound
from archive_server.models import LiveResult, NewPersona
from personas.genome import GENES
from personas.roles import Role
from personas.version import BEHAVIOUR_VERSION
from tests.archive_server.builders import begin, blocks, campaign, elite_ids, persona, post, send, spec


def dump(path="personas.db"):
    with closing(sqlite3.connect(path)) as db:
        return list(db.iterdump())


def test_a_repeated_battle_is_not_new_evidence(archive):
    samples = blocks(1, 0.5)
    first = archive.post(post(persona(1), samples + samples[:2]))
    again = archive.post(post(persona(1), [each.model_copy(update={"held_out": True}) for each in samples]))
    assert (first.accepted, first.duplicates, again.accepted, again.duplicates) == (10, 2, 0, 10)
    assert again.verdicts == first.verdicts
    assert [(each.samples, each.turns) for each in archive.learners()] == [(10, 10_000)]


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"epoch": 2}, "epoch 2"),
        ({"behaviour_version": 99}, "behaviour version 99"),
        ({"genome_schema": 99}, "genome schema 99"),
        ({"golden_digest": "other"}, "golden digest 'other'"),
    ],
)
def test_samples_that_are_not_comparable_are_refused_with_the_reason(archive, fields, reason):
    before = dump()
    with pytest.raises(Conflict, match=reason):
        send(archive, persona(1), blocks(1, 0.5), **fields)
    assert dump() == before


@pytest.mark.parametrize(
    ("who", "reason"),
    [
        (7, "no persona #7"),
        (persona(2, parents=[7]), "no persona #7"),
        (NewPersona(genome={"genes": {"powr": 2}}, skill="weak"), "did you mean 'power'"),
        (NewPersona(genome={"genes": {"power": "high"}}, skill="weak"), "must be a number"),
        (NewPersona(genome={"schema": 99, "genes": {}}, skill="weak"), "schema 99"),
    ],
)
def test_one_bad_run_undoes_the_whole_post(archive, who, reason):
    before = dump()
    good, bad = post(persona(1), campaign(0.5)), post(who, blocks(1, 0.5))
    with pytest.raises(ArchiveError, match=reason):
        archive.post(good.model_copy(update={"runs": good.runs + bad.runs}))
    assert dump() == before


def test_a_stored_genome_is_complete_and_clamped(archive):
    send(archive, NewPersona(genome={"genes": {"power": 99}}, skill="weak"), blocks(1, 0.5))
    genes = archive.profile(1).genome["genes"]
    assert (genes.keys(), genes["power"]) == (GENES.keys(), GENES["power"].high)


def test_lineage_follows_both_parents_and_names_the_changed_genes(archive):
    for number, parents in enumerate([[], [1], [], [1], [2, 3]], 1):
        send(archive, persona(number, parents=parents), blocks(1, 0.5))
    line = archive.lineage("#5")
    assert [(each.persona.id, each.persona.generation) for each in line.ancestors] == [(5, 2), (3, 0), (2, 1), (1, 0)]
    assert [tuple(change.model_dump().values()) for change in line.ancestors[0].changes] == [
        ("distance", 300.02, 300.05)
    ]
    assert (line.complete, archive.lineage(5, limit=3).complete) == (True, False)
    assert archive.lineage(5, limit=2, skip=1).ancestors == line.ancestors[1:3]


@pytest.mark.parametrize(
    ("who", "reason"),
    [
        ("tank-stron", "did you mean 'tank-strong'"),
        ("Damage-Weak #1", "did you mean 'Tank-Strong #1'"),
        ("9", "1 to 1"),
    ],
)
def test_an_unknown_name_is_told_the_nearest(archive, who, reason):
    send(archive, persona(1), blocks(1, 0.5))
    with pytest.raises(NotFound, match=reason):
        archive.profile(who)


def test_a_new_epoch_starts_from_the_elites_which_must_be_scored_again(archive):
    send(archive, persona(1), campaign(0.6, role=Role.DAMAGE))
    send(archive, persona(2), blocks(1, 0.6))
    archive.pin(2)
    begin(archive)
    begin(archive, rounds=5)
    overview = archive.overview()
    assert (overview.epoch, overview.samples, overview.elites, overview.pin.id) == (3, 0, {}, 2)
    assert [(seed.persona.id, str(seed.cell)) for seed in overview.carried] == [(1, "damage-strong")]
    assert elite_ids(archive, epoch=1) == {"damage-strong": 1}
    assert send(archive, 1, campaign(0.4, role=Role.DAMAGE), epoch=3).outcome == "promoted"
    assert archive.overview().carried == []


def test_starting_an_epoch_twice_starts_it_once_and_a_rival_is_refused(archive):
    new = NewEpoch(previous=1, spec=spec(rounds=5))
    assert archive.start_epoch(new) == archive.start_epoch(new)
    with pytest.raises(Conflict, match="in epoch 2"):
        archive.start_epoch(NewEpoch(previous=1, spec=spec(rounds=6)))


@pytest.mark.parametrize("version", [BEHAVIOUR_VERSION - 1, BEHAVIOUR_VERSION + 1])
def test_an_epoch_goes_neither_back_a_version_nor_beyond_the_server(archive, version):
    with pytest.raises(Conflict, match="upgrade"):
        begin(archive, behaviour_version=version)


def test_prune_keeps_two_epochs_of_samples_and_all_the_history(archive):
    send(archive, persona(1), campaign(0.6))
    for epoch in (2, 3):
        assert archive.prune() == 0
        begin(archive)
        send(archive, persona(epoch, parents=[epoch - 1]), campaign(0.6), epoch=epoch)
    first, line = archive.overview(1).cells, archive.lineage(3)
    assert (archive.prune(), archive.prune()) == (40, 0)
    assert (archive.overview(1).cells, archive.lineage(3)) == (first, line)
    assert [archive.epoch(number).pruned for number in (1, 2, 3)] == [True, False, False]
    with closing(sqlite3.connect("personas.db")) as db:
        assert db.execute("SELECT epoch, count(*) FROM samples GROUP BY 1").fetchall() == [(2, 40), (3, 40)]


def test_live_results_are_kept_once_and_never_promote(archive):
    results = [
        LiveResult(
            id=f"{each:08x}",
            persona=persona(1),
            finder="linux",
            opponent="x'; --",
            rounds=35,
            rounds_won=30,
            share=share,
        )
        for each, share in enumerate([0.5, 1.0, None])
    ]
    assert (archive.post_live(results), archive.post_live(results)) == (3, 0)
    profile = archive.profile(1)
    assert [(each.opponent, each.battles, each.share) for each in profile.live] == [("x'; --", 3, 0.75)]
    assert (profile.standing, archive.overview().samples) == (None, 0)


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"mutation_sise": 0.1}, "did you mean 'mutation_size'"),
        ({"mutation_size": 9}, "less than or equal to 0.5"),
        ({"mutate_share": 0.5}, "add up to 1"),
        ({"learning": "maybe"}, "boolean"),
    ],
)
def test_a_bad_setting_changes_nothing(archive, changes, reason):
    before = dump()
    with pytest.raises(ArchiveError, match=reason):
        archive.change_settings(blocks_per_child=2, **changes)
    assert dump() == before


def foreign_database(path):
    with closing(sqlite3.connect(path)) as db:
        db.execute("CREATE TABLE mine (x)")


@pytest.mark.parametrize(
    "make", [foreign_database, lambda path: path.write_text("notes\n" * 99), lambda path: path.write_text("x")]
)
def test_a_file_that_is_no_archive_is_refused_untouched(tmp_path, make):
    make(path := tmp_path / "other.db")
    before = path.read_bytes()
    with pytest.raises(ArchiveError, match="not a Personas archive"), ArchiveClient.open(path, create=True):
        pass
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (before, [path])


def test_reading_creates_no_file(tmp_path):
    with pytest.raises(NotFound, match="no archive"), ArchiveClient.open("personas.db"):
        pass
    assert not list(tmp_path.iterdir())


def test_a_migration_happens_whole_or_not_at_all_and_older_releases_refuse_the_result(monkeypatch):
    with ArchiveClient.open("personas.db", create=True) as archive:
        begin(archive)
    path, released, before = Path("personas.db"), database.migrations(), dump()
    with monkeypatch.context() as later_release:
        later_release.setattr(database, "migrations", lambda: [*released, "CREATE TABLE later (x);\nnonsense;\n"])
        with pytest.raises(sqlite3.OperationalError):
            database.Database(path, create=True).close()
        assert dump() == before
        later_release.setattr(database, "migrations", lambda: [*released, "CREATE TABLE later (x);\n"])
        database.Database(path, create=True).close()
        assert set(dump()) - set(before) == {"CREATE TABLE later (x);"}
    with pytest.raises(ArchiveError, match="upgrade Personas"):
        database.Database(path, create=True).close()
