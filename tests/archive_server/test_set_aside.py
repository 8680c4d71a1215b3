from archive_server.epoch_spec import PanelMember
from personas.roles import Role
from tests.archive_server.builders import begin, blocks, campaign, elite_ids, persona, post, send, spec

BAD = "bad0bad0"


def panel_with(archive, *personas):
    stock = spec().panel
    bred = [archive.profile(each) for each in personas]
    added = [PanelMember(name=each.persona.name, genome=each.genome, offered=stock[0].offered) for each in bred]
    return stock[len(added) :] + added


def carried(archive):
    return [entry.persona.id for entry in archive.overview().carried]


def test_a_bad_learners_persona_is_no_old_elite_candidate_or_opponent(archive):
    send(archive, persona(1), campaign(0.6))
    send(archive, persona(2), campaign(0.99), learner=BAD)
    send(archive, persona(3), campaign(0.6, role=Role.SUPPORT))
    send(archive, 2, blocks(1, 0.5))  # an honest re-check does not keep it on the panel
    panel = panel_with(archive, 2, 3)
    begin(archive, panel=panel)
    begin(archive, panel=panel, rounds=5)
    assert carried(archive) == [2, 3]
    assert archive.set_aside(BAD) == 1
    assert (elite_ids(archive, 1), carried(archive)) == ({"tank-strong": 1, "support-strong": 3}, [1, 3])
    assert archive.epoch().spec == spec(panel=[each for each in panel if each.name != "Tank-Strong #2"], rounds=5)
    assert archive.epoch(3).spec.panel == panel
    archive.set_aside(BAD, False)
    assert (elite_ids(archive, 1)["tank-strong"], carried(archive)) == (2, [2, 3])


def test_an_opponent_that_has_since_won_a_cell_honestly_stays(archive):
    send(archive, persona(1), campaign(0.99), learner=BAD)
    begin(archive, panel=panel_with(archive, 1))
    send(archive, 1, campaign(0.6), epoch=2)
    archive.set_aside(BAD)
    assert (archive.overview().epoch, elite_ids(archive, 1), elite_ids(archive)) == (2, {}, {"tank-strong": 1})
    assert (archive.overview(1).samples, archive.overview().samples) == (0, 40)


def test_a_bred_opponent_that_was_never_an_elite_goes_with_its_samples(archive):
    send(archive, persona(1), blocks(1, 0.99), learner=BAD)
    begin(archive, candidates=[persona(2)], panel=panel_with(archive, 1))
    archive.set_aside(BAD)
    assert ([each.name for each in archive.epoch().spec.panel if "#" in each.name], carried(archive)) == ([], [2])


def test_a_receipt_tells_another_learners_battles_from_a_post_sent_twice(archive):
    samples = blocks(1, 0.5)
    receipts = [archive.post(post(persona(1), samples, learner=learner)) for learner in (BAD, BAD, "aaaaaaaa")]
    assert [(each.duplicates, each.repeats) for each in receipts] == [(0, 0), (10, 0), (10, 10)]
