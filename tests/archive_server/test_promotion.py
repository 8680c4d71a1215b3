import random
import statistics
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from archive_server.client import ArchiveClient
from archive_server.errors import SetAside
from archive_server.scorecard import ASSUMED_SPREAD, Scorecard
from archive_server.store import Store
from personas.roles import Role
from personas.skills import Skill
from tests.archive_server.builders import begin, blocks, campaign, elite_ids, persona, send, spec


def recomputed(path="personas.db"):
    with Store.open(Path(path)) as store:
        return {str(cell): elite for cell, elite in store.recomputed_elites().items()}


def test_a_cell_takes_three_selecting_blocks_and_a_held_out_one(archive):
    assert send(archive, persona(1), blocks(2, 0.6) + blocks(1, 0.5, held_out=True)).outcome == "candidate"
    third = blocks(1, 0.6)
    assert send(archive, 1, third[:-1]).outcome == "candidate"
    assert send(archive, 1, third[-1:]).outcome == "promoted"
    assert send(archive, persona(2), blocks(5, 0.9)).outcome == "candidate"
    assert send(archive, 2, blocks(1, 0.9, held_out=True)).outcome == "promoted"
    assert [(event.kind, event.persona) for event in archive.events(3)] == [
        ("promotion", 2),
        ("demotion", 1),
        ("promotion", 1),
    ]
    assert "beaten by Tank-Strong #2" in archive.events(2)[1].reason


def test_held_out_scores_are_shown_and_never_choose(archive):
    send(archive, persona(1), blocks(3, 0.6) + blocks(4, 0.1, held_out=True))
    send(archive, persona(2), blocks(3, 0.5) + blocks(4, 0.9, held_out=True))
    (elite,) = archive.overview().elites.values()
    assert (elite.persona.id, elite.standing.shown.mean, elite.standing.shown.samples) == (1, pytest.approx(0.1), 40)


def test_more_samples_give_an_opponent_no_more_weight(archive):
    easy = [sample for sample in blocks(20, 1.0) if sample.opponent == 0]
    rest = [sample for sample in blocks(1, 0.5) if sample.opponent]
    assert send(archive, persona(1), easy + rest).standing.mean == pytest.approx(0.55)


def test_a_members_weight_counts_in_the_score_its_error_and_the_race(archive):
    panel = [each.model_copy(update={"weight": 1 if at else 3}) for at, each in enumerate(spec().panel)]
    begin(archive, panel=panel)

    def shares(first, others):
        return [each.model_copy(update={"share": first}) if not each.opponent else each for each in campaign(others)]

    standing = send(archive, persona(1), shares(0.4, 0.8), epoch=2).standing
    assert (standing.mean, standing.shown.mean) == pytest.approx((0.7, 0.7))
    assert [each.weight for each in archive.profile(1).opponents] == [3] + [1] * 9
    # It is ahead by the plain mean.
    send(archive, persona(2), shares(0.2, 0.85), epoch=2)
    assert elite_ids(archive) == recomputed() == {"tank-strong": 1}
    one_block = send(archive, persona(3), blocks(1, 0.5), epoch=2).standing
    assert one_block.error == pytest.approx(ASSUMED_SPREAD * (3**2 + 9) ** 0.5 / 12)


@pytest.mark.parametrize(("survival", "winner"), [(0.6, 2), (0.5, 1), (0.4, 1)])
def test_survival_breaks_a_tie_and_the_elite_keeps_a_full_one(archive, survival, winner):
    send(archive, persona(1), campaign(0.5, survival=0.5))
    send(archive, persona(2), campaign(0.5, survival=survival))
    assert elite_ids(archive) == {"tank-strong": winner}


def test_under_the_survival_objective_share_breaks_ties(archive):
    begin(archive, objective="survival")
    for number, (share, survival) in enumerate([(0.9, 0.5), (0.25, 1.0), (0.5, 1.0), (0.375, 1.0)]):
        send(archive, persona(number), campaign(share, survival=survival), epoch=2)
    assert elite_ids(archive) == {"tank-strong": 3}
    assert archive.profile(3).opponents[0].share == 0.5


def test_a_persona_belongs_to_the_role_that_it_shows(archive):
    verdict = send(archive, persona(1, Skill.WEAK, target=Role.TANK), campaign(0.5, role=Role.SUPPORT))
    assert (verdict.name, elite_ids(archive)) == ("Support-Weak #1", {"support-weak": 1})
    assert archive.profile("Tank-Weak #1") == archive.profile(" support-weak #1") == archive.profile("SUPPORT_weak")


def test_a_run_that_never_fired_is_the_lightest(archive):
    assert send(archive, persona(1, target=Role.DAMAGE), blocks(1, 0.1, depth=(120, 1.7))).standing.role == Role.TANK


@pytest.mark.parametrize("depth", [(55, 0.7), (120, 0.3)])
def test_a_persona_near_a_border_holds_no_cell(archive, depth):
    send(archive, persona(1), campaign(0.9, depth=depth))
    assert elite_ids(archive) == {}
    assert archive.overview().cells[2].candidates[0].persona.id == 1


def test_a_role_that_holds_only_on_average_holds_no_cell(archive):
    samples = campaign(0.9, depth=(300, 0.7))
    strayed = [sample.model_copy(update={"distance": 410}) if sample.opponent < 3 else sample for sample in samples]
    verdict = send(archive, persona(1), strayed)
    assert (verdict.outcome, verdict.standing.in_role) == ("candidate", pytest.approx(0.7))


def test_a_recheck_demotes_a_lucky_elite(archive):
    send(archive, persona(1), campaign(0.6))
    send(archive, persona(2), campaign(0.7))
    assert send(archive, 2, blocks(6, 0.45)).outcome == "demoted"
    assert elite_ids(archive) == {"tank-strong": 1}


def test_a_recheck_demotes_an_elite_that_leaves_its_role(archive):
    send(archive, persona(1), campaign(0.6, depth=(70, 0.7)))
    assert send(archive, 1, blocks(1, 0.6, depth=(40, 0.7))).outcome == "elite"
    assert send(archive, 1, blocks(2, 0.6, depth=(10, 0.7))).outcome == "demoted"
    assert elite_ids(archive) == {}
    assert "no longer well inside tank" in archive.events(1)[0].reason


def test_setting_a_learner_aside_recomputes_the_elites_and_can_be_undone(archive):
    send(archive, persona(1), campaign(0.6))
    send(archive, persona(2), campaign(0.99), learner="bad0bad0")
    send(archive, persona(3), campaign(0.99, role=Role.UTILITY), learner="bad0bad0")
    before = archive.overview()
    assert archive.set_aside("bad0bad0") == 2
    assert (elite_ids(archive), archive.overview().samples) == ({"tank-strong": 1}, 40)
    with pytest.raises(SetAside):
        send(archive, 2, blocks(1, 0.99), learner="bad0bad0")
    assert archive.set_aside("bad0bad0", False) == 2
    assert archive.overview().cells == before.cells


@settings(max_examples=8)
@given(st.integers(0, 2**32))
def test_elites_follow_from_the_samples_however_they_were_batched(tmp_path_factory, seed):
    rng = random.Random(seed)
    path = tmp_path_factory.mktemp("batched") / "personas.db"
    with ArchiveClient.open(path, create=True) as archive:
        begin(archive)
        queues = {number: campaign(lambda: rng.uniform(0.3, 0.7)) for number in range(5)}
        for queue in queues.values():
            centre, depth = rng.uniform(0.3, 0.7), (rng.uniform(-20, 120), 0.7)
            queue += blocks(3, lambda centre=centre: centre + rng.uniform(-0.2, 0.2), depth=depth)
        while waiting := [number for number, queue in queues.items() if queue]:
            number, size = rng.choice(waiting), rng.randint(1, 25)
            send(archive, persona(number), queues[number][:size])
            del queues[number][:size]
        before = archive.overview()
        assert recomputed(path) == elite_ids(archive)
        assert archive.overview() == before


@pytest.mark.parametrize("held_out_blocks", [1, 5])
def test_the_shown_interval_covers_the_truth(held_out_blocks):
    rng, epoch = random.Random(1), spec()

    def covers():
        tally = Scorecard(epoch, Skill.STRONG, Role.TANK)
        for count, held_out in ((3, False), (held_out_blocks, True)):
            for sample in blocks(count, lambda: rng.gauss(0.5, 0.08), held_out=held_out):
                tally.add(sample)
        shown = tally.standing().shown
        return shown.low <= 0.5 <= shown.high

    assert 0.92 <= statistics.fmean(covers() for _ in range(500)) <= 0.98
