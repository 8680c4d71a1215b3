"""Progress, Styles, Why it wins and Gauntlets, and the grid in a league."""

import re

import pytest
from playwright.sync_api import expect

from archive_server.bodies import DuelPost, NewEpoch, Post, Run
from archive_server.epoch_spec import StyleSpec
from archive_server.gauntlets import recordings_folder
from archive_server.models import Duel, Job, NewPersona, Sample
from personas.roles import Role
from personas.version import GOLDEN_DIGEST
from soak.formats import axis_of
from soak.opponents.stock import BENCHMARK
from tests.console.web.conftest import PORTRAITS, fits
from tests.console.web.family import BUILD, LEARNER, MARKUP, begin_epoch, breed, gauntlet, genome, table

RIVAL = BENCHMARK[0].name


def post_run(archive, genes, job, samples, **about):
    persona = NewPersona(genome=genome(**genes).to_json(), skill="strong", **about)
    usual = {"opponent": 0, "survival": 0.5, "distance": 250, "power": 1, "turns": 100}
    run = Run(
        persona=persona, job=job, samples=[Sample(seed=seed, **usual | each) for seed, each in enumerate(samples)]
    )
    archive.post(Post(epoch=2, learner=LEARNER, finder="soak", runs=[run], **BUILD))


@pytest.fixture
def league(archive):
    """In epoch 2, #3 joins the panel and #6 takes Tank-Strong and the title; Support-Strong #2 waits to be scored."""
    spec = archive.epoch().spec
    counter = {"name": "Counter #3", "kind": "counter", "persona": 3, "reason": "it took 61%"}
    styles = StyleSpec(
        axes=[axis_of("distance", 4), axis_of("speed", 2), axis_of("radial", 2)], jury=[spec.panel[0].name]
    )
    changes = {"panel": [*spec.panel, spec.panel[0].model_copy(update=counter)], "styles": styles, "league_age": 1}
    archive.start_epoch(NewEpoch(previous=1, spec=spec.model_copy(update=changes)))
    breed(archive, Role.TANK, 0.8, parents=[4], opponents=3, distance=280, power=1.25)
    breed(archive, Role.DAMAGE, 0.4, opponents=3, distance=200, power=2.9)
    shares = {(4, RIVAL): 0.5, (6, RIVAL): 0.6, (6, 4): 0.7}
    duels = [
        Duel(persona=persona, opponent=opponent, seed=seed, share=share + 0.01 * (seed - 1))
        for (persona, opponent), share in shares.items()
        for seed in range(3)
    ]
    archive.post_duels(DuelPost(golden_digest=GOLDEN_DIGEST, duels=duels))


@pytest.mark.phone
def test_progress_says_what_was_gained_and_leads_to_a_fight(page, visit, league):
    visit("progress")
    expect(page.get_by_text("Stronger: +10.0 points")).to_be_visible()
    expect(page.get_by_role("table", name="Cross-table").get_by_role("link", name="%")).to_have_text(["70%", "30%"])
    expect(page.get_by_role("region", name="Who joined the panel")).to_contain_text("Counter #3It took 61%")
    assert fits(page)
    page.get_by_role("table", name="Benchmark opponents").get_by_role("link").click()
    expect(page.get_by_role("img", name=RIVAL).first).to_be_visible()


def test_an_elite_that_waits_is_marked_and_stays_out_of_the_epochs_charts(page, visit, http, league):
    expect(page.get_by_role("article", name="Support-Strong")).to_contain_text("Epoch 1 score")
    expect(page.get_by_role("article", name="Tank-Strong")).not_to_contain_text("Epoch 1 score")
    expect(page.get_by_text("The panel holds 1 bred opponent")).to_be_visible()
    history = http.get("/console/charts").json()["history"]
    assert {row["role"] for row in history if row["scored_in"] == 2} == {"tank", "damage"}
    visit("charts")
    expect(page.get_by_text("Support-Strong #2 had 60.0% in epoch 1")).to_be_visible()
    visit("epochs")
    expect(page.get_by_role("region", name="Epoch 2")).to_contain_text("1 with an earlier score")
    visit("live")
    expect(page.get_by_role("option", name="Support-Strong #2")).to_have_count(1)
    visit("persona/2")
    expect(page.get_by_text("waits to be scored against the new panel")).to_be_visible()
    visit("activity")
    expect(page.get_by_text("Counter #3 joined the panel")).to_be_visible()


@pytest.mark.parametrize("rescored", [False, True])
def test_every_page_and_export_names_the_same_elites(archive, http, rescored):
    begin_epoch(archive, previous=1, league_age=1)
    if rescored:
        breed(archive, Role.TANK, 0.8, distance=280)
    expected = {"tank-strong": (6, 0.8) if rescored else (4, 0.7), "support-strong": (2, 0.6)}
    ids, total = {cell: id for cell, (id, _) in expected.items()}, sum(score for _, score in expected.values())
    assert {str(cell): each.persona.id for cell, each in archive.overview().elites.items()} == ids
    assert {each["id"] for each in http.get("/console/choices").json()["elites"]} == set(ids.values())
    assert [id for id in range(1, 6 + rescored) if archive.profile(id).elite] == sorted(ids.values())
    for name in ("personas", "genes"):
        assert {row["elite_of"]: int(row["persona"]) for row in table(http, name) if row["elite_of"]} == ids
    closing = [row for row in table(http, "scores") if not row["id"]]
    assert {f"{row['role']}-{row['skill']}": int(row["persona"]) for row in closing} == ids
    for totals in (
        http.get("/console/epochs").json()[0],
        *http.get("/console/charts").json()["history"][-3:],
        *closing,
    ):
        assert (int(totals["coverage"]), float(totals["qd_score"])) == (2, pytest.approx(total))


def test_the_epochs_come_ten_at_a_time(page, visit, archive):
    for previous in range(1, 12):
        begin_epoch(archive, previous)
    visit("epochs")
    expect(page.get_by_role("region")).to_have_count(10)
    page.get_by_role("link", name="Older epochs").click()
    expect(page.get_by_role("heading", level=2)).to_have_text(["Epoch 2", "Epoch 1"])
    expect(page.get_by_text("Current")).to_have_count(0)


@pytest.mark.phone
def test_the_map_fills_turns_and_opens_a_persona_with_its_track(page, visit, archive, league):
    def add_style(distance, radial, share):
        measures = {"distance": distance, "speed": 4, "radial": radial}
        samples = [{"share": share, "measures": measures, "held_out": held_out} for held_out in (False, True)]
        post_run(archive, {"distance": distance}, Job.STYLE, samples)

    page.unroute(PORTRAITS)
    add_style(150, 0.2, 0.9)
    add_style(160, 0.9, 0.7)
    visit("styles")
    squares = page.get_by_role("group", name="The style map").get_by_role("link")
    expect(squares).to_have_text(["90"])
    add_style(500, 0.2, 0.8)
    expect(squares).to_have_text(["90", "80"])
    page.get_by_role("combobox", name=re.compile("^Up")).select_option("radial")
    expect(squares).to_have_text(["70", "90", "80"])
    assert fits(page)
    squares.first.press("Enter")
    style = page.get_by_role("region", name="How it plays")
    expect(style).to_contain_text("Closes in")
    expect(page.get_by_role("region", name="Standing")).to_contain_text("On the style map70.0%")
    assert len(set(style.locator("path.own").get_attribute("d").split())) > 30


@pytest.mark.phone
def test_why_it_wins_leads_with_the_gene_and_the_step_that_mattered(page, visit, archive, league):
    for pair in range(16):
        for side in (1, -1):
            genes = {"distance": 280 + side * (50 + pair / 10), "power": 1.25 + 0.3 * side * (-1) ** pair}
            samples = [{"share": 0.5 + side * (0.05 + 0.001 * (pair % 3))}]
            post_run(archive, genes, Job.PROBE, samples, parents=[6], emitter="probe")
    visit("why?cell=tank-strong")
    genes = page.get_by_role("table", name="Genes that matter").get_by_role("button")
    expect(genes).to_have_text(["distance", "power"])
    genes.last.press("Enter")
    expect(page.get_by_role("group", name="power against the score")).to_be_visible()
    expect(page.get_by_role("list", name="The steps that gained most")).to_contain_text("+30.0 points")
    assert fits(page)
    page.get_by_role("combobox", name="Cell").select_option("utility-weak")
    expect(page.get_by_text("This cell has no elite yet")).to_be_visible()


@pytest.mark.phone
def test_a_bots_versions_and_recordings(page, visit, archive, archive_file, http, cli):
    for version in (0, 20):
        archive.post_gauntlet(gauntlet(version, MARKUP))
    folder = recordings_folder(archive_file, gauntlet(0).id)
    folder.mkdir(parents=True)
    assert cli("battle", "default", "spinner", "--rounds", 1, "--record", folder / "worst.battle.gz").status == 0
    (folder / "other.battle.gz").write_text("no gauntlet names this")
    assert http.get("/console/recording?trial=00000000&recording=other.battle.gz").status_code == 404

    visit("bots")
    expect(page.get_by_role("region", name=f"{MARKUP}, version abc00014")).to_contain_text("better, +10.0 points")
    expect(page.get_by_role("link", name="Watch the battle")).to_have_count(0)
    assert fits(page)
    page.get_by_role("button", name="abc00000").click()
    page.get_by_role("link", name="Watch the battle against Style 0").click()
    expect(page.get_by_text("Round 1 of 1")).to_be_visible()
