"""Whole soaks through a real archive, on the synthetic landscape."""

from statistics import fmean

import pytest

from archive_server.bodies import NewEpoch
from archive_server.client import ArchiveClient
from archive_server.errors import Conflict
from personas.errors import PersonasError
from personas.genome import Genome
from personas.persona import Persona
from personas.roles import CELLS, Cell, Role
from personas.skills import Skill
from personas.version import BEHAVIOUR_VERSION
from soak import epochs
from soak.lab.audit import audit, corrected_qd_score
from soak.opponents.melee_stock import stock_of
from soak.search.breeding import Breeding
from soak.search.learner import Learner
from soak.who import as_candidate, from_profile
from soak.workers import Outcome
from tests.soak.search.landscape import PANEL, Landscape, begin, soak
from tests.sql import query


@pytest.fixture(scope="module")
def soaked(tmp_path_factory):
    path, landscape = tmp_path_factory.mktemp("soaked") / "personas.db", Landscape(mistuning=0.2)
    with ArchiveClient.open(path, create=True) as archive:
        begin(archive, landscape)
        soak(archive, landscape, 6000)
        yield archive, landscape


def test_a_soak_fills_the_grid_early_and_beats_the_default(soaked):
    archive, landscape = soaked
    assert query("SELECT min(samples) FROM history WHERE coverage = 12", archive.location)[0][0] < 1500
    best = max(landscape.truth(from_profile(archive.profile(str(cell))).persona) for cell in CELLS)
    assert best > landscape.truth(Persona(Genome())) + 0.02
    assert archive.overview().samples == 6000


def test_every_part_of_the_search_breeds_within_the_thinking_budget(soaked):
    archive, _ = soaked
    emitters = {name for (name,) in query("SELECT emitter FROM personas", archive.location)}
    assert emitters >= {"founder", "probe", "centre", "nudge", "crossover", "cma"}
    budget = archive.epoch().spec.thinking
    for (id,) in query("SELECT id FROM personas WHERE id % 25 = 0", archive.location):
        genome = Genome.from_json(archive.profile(id).genome)
        assert genome.replace(budget).hash == genome.hash


def test_shown_scores_survive_an_audit_that_changes_nothing(soaked, monkeypatch):
    archive, landscape = soaked
    monkeypatch.setattr("soak.lab.audit.benchmark_of", lambda game: dict(enumerate(PANEL[5:])))
    before = archive.overview()
    result = audit(archive, landscape, battles=195, compare_battles=2000, counter_battles=200, seed=0)
    assert (archive.overview(), result.battles, result.empty) == (before, 200, [])
    assert abs(fmean(each.entry.standing.shown.mean - each.fresh.score.mean for each in result.elites)) < 0.015
    assert min(each.fresh.in_role for each in result.elites) >= 0.7
    assert result.corrected_qd_score == pytest.approx(sum(each.fresh.score.mean for each in result.elites))
    assert result.comparison.panel.low > 0
    compared = next(e.entry.persona.id for e in result.elites if e.entry.persona.name == result.comparison.name)
    lead = landscape.truth(from_profile(archive.profile(compared)).persona) - landscape.truth(Persona(Genome()))
    assert result.comparison.panel.mean == pytest.approx(lead, abs=0.005)
    counters = [each.counter for each in result.elites if each.cell.skill == "strong"]
    assert all(each.persona.genome["mover"] == "charge" and each.share.low > 0.6 for each in counters)
    # Two elites that turn out to play one role count once.
    one, other = (each.fresh for each in result.elites[:2])
    assert corrected_qd_score([("weak", one), ("weak", other)]) == max(one.score.mean, other.score.mean)


def test_a_wide_cluster_is_still_fed_with_probes(soaked):
    learner = Learner(soaked[0], seed=0)
    flying = [learner.take() for _ in range(2000)]
    assert sum(each.part_of.job == "probe" for each in flying) > 1400


def jobs_since(sample):
    job = "CASE WHEN job IN ('probe', 'style') THEN 'mutate' WHEN job = 'elite' THEN job ELSE 'candidate' END"
    counts = dict(query(f"SELECT {job}, count(*) FROM samples WHERE id > {sample} GROUP BY 1"))
    return {job: count / sum(counts.values()) for job, count in counts.items()}


def test_jobs_follow_the_split_and_a_running_learner_picks_up_a_new_one(archive, landscape):
    begin(archive, landscape)
    soak(archive, landscape, 900)
    learner = Learner(archive, seed=0)

    def learn(battles):
        for number in range(1, battles + 1):
            assignment = learner.take()
            learner.finish(assignment, landscape.fight(assignment.bout))
            if number % 10 == 0:
                learner.flush()

    learn(1500)
    split = jobs_since(900)
    assert split["elite"] == pytest.approx(0.1, abs=0.04)
    assert 0 < split["candidate"] <= 0.22  # with nobody worth a race, the others take the turn
    assert split["mutate"] >= 0.62
    archive.change_settings(mutate_share=0.2, candidate_share=0, elite_share=0.8)
    learn(1000)
    assert jobs_since(2600) == pytest.approx({"mutate": 0.2, "elite": 0.8}, abs=0.12)


def test_a_seed_fixes_a_soak_and_a_resumed_soak_fights_new_battles(tmp_path, landscape):
    for name in ("one.db", "two.db"):
        with ArchiveClient.open(tmp_path / name, create=True) as archive:
            begin(archive, landscape)
            for _ in range(2):
                soak(archive, landscape, 400, seed=7)
    one, two = (query("SELECT persona, opponent, seed, share FROM samples", name) for name in ("one.db", "two.db"))
    assert (len(one), one) == (800, two)


def test_a_new_epoch_in_mid_batch_is_joined_and_its_seeds_are_scored_first(archive, landscape):
    begin(archive, landscape)
    soak(archive, landscape, 900)
    learner = Learner(archive, seed=0)
    finished, flying = learner.take(), learner.take()
    learner.finish(finished, landscape.fight(finished.bout))
    outgoing = {elite.persona.id for elite in archive.overview().elites.values()}
    epoch = epochs.start_epoch(archive, epochs.EpochChange(objective="survival", rounds=5), landscape)
    assert learner.flush() == []
    learner.finish(flying, landscape.fight(flying.bout))
    assert (learner.epoch, learner.dropped, learner.take().bout.rounds, archive.overview().elites) == (epoch, 2, 5, {})
    soak(archive, landscape, 800)
    first = query("SELECT persona FROM samples WHERE epoch = 2 GROUP BY persona ORDER BY min(id) LIMIT 12")
    assert {persona for (persona,) in first} == outgoing
    assert len(archive.overview().elites) >= 10


def test_an_elite_that_a_new_epoch_puts_out_of_its_role_is_followed_by_its_own_child(soaked, tmp_path):
    soaked[0].download(tmp_path / "copy.db")
    landscape = Landscape(mistuning=0.2)
    with ArchiveClient.open(tmp_path / "copy.db") as archive:
        before = {cell: each for cell, each in archive.overview().elites.items() if cell.skill == "strong"}
        before = {cell: each for cell, each in before.items() if abs(each.standing.distance) < 130}
        assert before
        spec = archive.epoch().spec
        stricter = spec.model_copy(update={"rules": spec.rules.model_copy(update={"distance_margin": 160})})
        archive.start_epoch(NewEpoch(previous=1, spec=stricter))
        soak(archive, landscape, 2500)
        for cell, old in before.items():
            heir, parent = (from_profile(archive.profile(each)) for each in (str(cell), old.persona.id))
            assert heir.stored.epoch == 2
            assert old.persona.id in [each.persona.id for each in archive.lineage(heir.stored.id).ancestors]
            assert landscape.truth(heir.persona) > landscape.truth(parent.persona) - 0.03


def test_a_new_archive_takes_the_starters_unless_it_is_from_scratch(tmp_path, landscape, monkeypatch):
    monkeypatch.setattr(epochs, "starters_for", lambda game: {CELLS[0]: Genome({"distance": 222})})
    for from_scratch in (False, True):
        with ArchiveClient.open(tmp_path / f"{from_scratch}.db", create=True) as archive:
            begin(archive, landscape, from_scratch=from_scratch)
            assert [seed.cell for seed in archive.overview().carried] == ([] if from_scratch else [CELLS[0]])
            assert (Learner(archive).take().bout.first.genome["distance"] == 222) != from_scratch


class Crashing(Landscape):
    def __init__(self, crashes):
        super().__init__()
        self.crashes = crashes

    def submit(self, bout, tag=None):
        if not self.crashes(bout):
            return super().submit(bout, tag)
        self.pending += 1
        self._done.put(Outcome(bout, tag, None, f"a battle crashed: seed {bout.seed}"))


def test_crashed_battles_are_reported_and_the_soak_goes_on_unless_all_crash(archive, landscape):
    begin(archive, landscape)
    warnings = []
    runner = soak(archive, Crashing(lambda bout: bout.seed % 50 == 0), 1500, warn=warnings.append)
    assert len(warnings) == runner.failures > 10
    assert (archive.overview().samples, len(archive.overview().elites)) == (1500, 12)
    with pytest.raises(PersonasError, match="in a row"):
        soak(archive, Crashing(lambda bout: True), 100)


def join(archive, landscape, owns_archive):
    said = []
    return epochs.join_epoch(archive, landscape, from_scratch=True, owns_archive=owns_archive, say=said.append), said


def test_a_newer_soak_starts_an_epoch_on_its_own_file_but_not_on_a_shared_server(archive, landscape, monkeypatch):
    monkeypatch.setattr(epochs, "stock_of", lambda game: stock_of(game)._replace(panel=PANEL))
    with ArchiveClient.open("model.db", create=True) as model:
        older = begin(model, landscape).spec.model_copy(update={"behaviour_version": BEHAVIOUR_VERSION - 1})
    archive.start_epoch(NewEpoch(previous=0, spec=older))
    with pytest.raises(Conflict, match="personas new-epoch"):
        join(archive, landscape, owns_archive=False)
    epoch, (line,) = join(archive, landscape, owns_archive=True)
    assert (epoch.number, epoch.spec.behaviour_version) == (2, BEHAVIOUR_VERSION)
    assert "starting epoch 2" in line
    monkeypatch.setattr(epochs, "BEHAVIOUR_VERSION", BEHAVIOUR_VERSION - 1)
    with pytest.raises(Conflict, match="upgrade Personas"):
        join(archive, landscape, owns_archive=True)


def test_the_strong_elites_can_join_the_panel(archive, landscape):
    begin(archive, landscape)
    with pytest.raises(PersonasError, match="no strong elite"):
        epochs.start_epoch(archive, epochs.EpochChange(add_elites=True), landscape)
    soak(archive, landscape, 900)
    strong = [elite.persona.name for cell, elite in archive.overview().elites.items() if cell.skill == "strong"]
    panel = epochs.start_epoch(archive, epochs.EpochChange(add_elites=True), landscape).spec.panel
    assert panel[: len(PANEL)] == archive.epoch(1).spec.panel
    assert [opponent.name for opponent in panel[len(PANEL) :]] == strong


def test_personas_with_a_part_that_this_install_lacks_are_passed_over(archive, landscape, monkeypatch):
    begin(archive, landscape)
    own = Breeding({}, None).founder(Role.TANK).replace({"wall_stick": 111})
    archive.add([as_candidate(Persona(own, skill)) for skill in Skill])
    soak(archive, landscape, 1000)
    foreign, profile = (
        {each.persona.id for each in archive.overview().elites.values() if each.cell.role == "tank"},
        archive.profile,
    )

    def with_foreign_gun(who):
        found = profile(who)
        genome = {"schema": 1, "genes": {"gun": "echo", "echo_gain": 0.5}}
        return found.model_copy(update={"genome": genome}) if found.persona.id in foreign else found

    monkeypatch.setattr(archive, "profile", with_foreign_gun)
    epochs.start_epoch(archive, epochs.EpochChange(), landscape)
    assert soak(archive, landscape, 1000).learner.samples == 1000
    assert len(archive.overview().elites) == 12
    assert not foreign & {id for (id,) in query("SELECT persona FROM samples WHERE epoch = 2 AND job = 'candidate'")}


def test_a_shield_is_lowered_against_those_that_tell_roles_and_no_others(archive, landscape):
    spec, shielded = begin(archive, landscape).spec, Persona(Genome({"shield": "on"}))
    fixed = spec.panel[0]
    members = [fixed, fixed.model_copy(update={"kind": "counter"})]
    bouts = [epochs.sample_bout(spec, shielded, each, PANEL[0], 0) for each in members]
    assert [each.first.genome["shield"] for each in bouts] == ["off", "on"]
    released = spec.model_copy(update={"role_genes": {}})  # whose samples must replay as they were fought
    assert epochs.sample_bout(released, shielded, fixed, PANEL[0], 0).first == shielded


def test_a_soak_with_no_outside_bots_leaves_alone_what_only_they_reward(archive, landscape, monkeypatch):
    held = {"shield": "on", "shield_patience": 31, "power_steps": "on"}
    starter = Breeding({}, None).founder(Role.TANK).replace(held)
    monkeypatch.setattr(epochs, "starters_for", lambda game: {Cell(Role.TANK, Skill.STRONG): starter})
    begin(archive, landscape, from_scratch=False)
    soak(archive, landscape, 1500)
    own = "SELECT id FROM personas WHERE target = 'tank' AND skill = 'strong' AND emitter IN ('probe', 'centre')"
    children = [Genome.from_json(archive.profile(id).genome) for (id,) in query(own, archive.location)]
    assert len({each["distance"] for each in children}) > 1
    assert all(each[name] == value for each in children for name, value in held.items())
