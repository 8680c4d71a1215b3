import itertools
import json
import random
import re
from functools import partial
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from pydantic_core import to_json

from archive_server.bodies import DuelPost, NewEpoch
from archive_server.client import ArchiveClient
from archive_server.epoch_spec import Axis, PanelMember, StyleSpec
from archive_server.errors import ArchiveError
from archive_server.models import Duel
from archive_server.store import Store
from personas.roles import Role
from personas.version import GOLDEN_DIGEST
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


@pytest.mark.parametrize("counters", [0, 1])
def test_a_panel_keeps_its_last_fixed_member(archive, counters):
    send(archive, persona(1), campaign(0.99), learner=BAD)
    send(archive, persona(2), blocks(1, 0.9), learner=BAD)
    *_, elite, counter = panel_with(archive, 1, 2)
    bot = PanelMember(name="Knob", genome={}, offered=elite.offered, kind="bot", content_hash="0123abcd")
    begin(archive, panel=[elite, bot, *[counter.model_copy(update={"kind": "counter", "persona": 2})] * counters])
    archive.set_aside(BAD)
    assert (archive.overview().epoch, archive.epoch().spec.panel) == (2 + counters, [elite, bot])


def test_what_could_not_be_read_back_is_not_stored(archive):
    counters = [member.model_copy(update={"kind": "counter"}) for member in spec().panel]
    new = NewEpoch(previous=1, spec=spec()).model_copy(update={"spec": spec().model_copy(update={"panel": counters})})
    with pytest.raises(ArchiveError, match="needs a fixed member"):
        archive.start_epoch(new)
    with Store.open(Path("personas.db")) as store, pytest.raises(ValueError, match="needs a fixed member"):
        store.start_epoch(new)
    assert archive.overview().epoch == 1


LEARNERS = ["aaaaaaaa", "bbbbbbbb", BAD]


def live_through(archive, dice, epochs, without=None):
    """Three learners fight a few personas, over epochs that change the axes and the format, and are pruned."""
    seeds = itertools.count()
    archive.add([persona(number) for number in range(6)])
    for epoch in range(1, epochs + 1):
        styles = StyleSpec(axes=[Axis(measure="speed", low=0, high=8, bins=dice.choice([4, 7]))], jury=["rival-0"])
        given = [persona(number) for number in dice.sample(range(6), 2)]
        begin(archive, given, styles=styles, league_age=epoch - 1, rounds=dice.choice([10, 10, 10, 5]))
        for _ in range(dice.randint(0, 5)):
            number, learner, share = dice.randint(1, 6), dice.choice(LEARNERS), dice.uniform(0.2, 0.8)
            fought = campaign(partial(dice.uniform, share - 0.1, share + 0.1), role=list(Role)[number % 2])
            samples = [
                each.model_copy(update={"seed": next(seeds), "measures": {"speed": round(number + dice.random(), 3)}})
                for each in fought[dice.choice([0, 0, 0, 25]) :]
            ]
            if learner != without:
                send(archive, number, samples, epoch=epoch, learner=learner)
                duel = Duel(persona=number, opponent="walls", seed=samples[0].seed, share=share)
                archive.post_duels(DuelPost(golden_digest=GOLDEN_DIGEST, learner=learner, duels=[duel]))


def picture(archive):
    """The grid of every epoch, the map and the league, to nine decimals and without their times."""
    grids = [archive.overview(epoch) for epoch in range(1, archive.overview().epoch + 1)]
    text = to_json([grids, archive.styles(), archive.league()])
    return json.loads(
        text,
        parse_float=lambda figure: round(float(figure), 9),
        object_hook=lambda fields: {k: v for k, v in fields.items() if k not in ("latest_event", "created", "started")},
    )


@settings(max_examples=25)
@given(seed=st.integers(0, 10**6), epochs=st.integers(1, 5), pruned=st.booleans())
def test_setting_learners_aside_and_restoring_them_is_a_round_trip(tmp_path_factory, seed, epochs, pruned):
    dice = random.Random(seed)
    with ArchiveClient.open(tmp_path_factory.mktemp("trip") / "personas.db", create=True) as archive:
        live_through(archive, dice, epochs)
        if pruned:
            archive.prune()
        before, known = picture(archive), [each.id for each in archive.learners()]
        chosen = dice.sample(known, min(dice.randint(1, 2), len(known)))
        for aside in (True, False):
            for learner in chosen:
                archive.set_aside(learner, aside)
                with ArchiveClient.open(archive.location):  # which compares its tables
                    pass
        assert picture(archive) == before


@settings(max_examples=10)
@given(seed=st.integers(0, 10**6), epochs=st.integers(2, 4))
@example(seed=131072, epochs=2)  # a persona that was given to an epoch, and carried into it too
def test_a_learner_that_is_set_aside_might_never_have_posted(tmp_path_factory, seed, epochs):
    pictures = []
    for without in (None, BAD):
        with ArchiveClient.open(tmp_path_factory.mktemp("twin") / "personas.db", create=True) as archive:
            live_through(archive, random.Random(seed), epochs, without)
            if BAD in [each.id for each in archive.learners()]:
                archive.set_aside(BAD)
            pictures.append(re.sub(r"\w+-Strong #", "#", json.dumps(picture(archive))))  # a name outlasts its samples
    assert pictures[0] == pictures[1]
