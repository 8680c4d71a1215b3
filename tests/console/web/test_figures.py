"""That the pages, the charts and the exports tell one story, in a real browser."""

import re
import time
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect
from scipy.stats import ttest_ind

from archive_server.models import Sample
from archive_server.views import activity
from personas.roles import Role
from personas.skills import Skill
from tests.console.web.family import LEARNER, begin_epoch, breed, post, table

OUTSIDE_THEIR_CHARTS = """[...document.querySelectorAll(".chart > svg")].flatMap((svg) =>
    [...svg.querySelectorAll(".trace, .band, .promotion, .demotion")].filter((mark) => {
        const [inner, outer] = [mark, svg].map((element) => element.getBoundingClientRect());
        return inner.left < outer.left || inner.right > outer.right || inner.top < outer.top;
    }).map(() => svg.ariaLabel))"""
OVERPRINTED = """[...document.querySelectorAll(".chart > svg")].flatMap((svg) => {
    const labels = [...svg.querySelectorAll("text:not(.initial)")].map((text) => [text, text.getBoundingClientRect()]);
    const meet = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
    return labels.filter(([text, a]) => labels.some(([other, b]) => other !== text && meet(a, b)))
        .map(([text]) => text.textContent);
})"""
CONTRAST = """(element) => {
    const canvas = document.createElement("canvas").getContext("2d");
    const luminance = (...layers) => {
        for (canvas.fillStyle of layers) canvas.fillRect(0, 0, 1, 1);
        const [r, g, b] = canvas.getImageData(0, 0, 1, 1).data;
        const linear = (c) => (c <= 10 ? c / 3294.6 : ((c / 255 + 0.055) / 1.055) ** 2.4);
        return 0.2126 * linear(r) + 0.7152 * linear(g) + 0.0722 * linear(b) + 0.05;
    };
    const [page, own] = [document.documentElement, element].map((each) => getComputedStyle(each));
    const ratio = luminance(own.color) / luminance(page.backgroundColor, own.backgroundColor);
    return Math.max(ratio, 1 / ratio);
}"""


def test_charts_and_exports_end_where_the_grid_stands_in_mid_block(page, visit, archive, http):
    figures = {"survival": 0.1, "distance": 250, "power": 0.9, "turns": 1000}
    post(archive, 4, [Sample(opponent=0, seed=10**9, held_out=True, share=0.1, **figures)])
    expect(page.get_by_role("article", name="Tank-Strong")).to_contain_text("62.5%")
    last = {(row["role"], row["skill"]): row for row in table(http, "scores")}["tank", "strong"]
    assert (float(last["score"]), float(last["qd_score"])) == pytest.approx((0.625, 1.225))
    visit("charts")
    expect(page.get_by_role("group", name="QD-score")).to_have_attribute("aria-label", re.compile(r"now 1\.2[23]$"))


def test_the_personas_export_has_the_pages_blocks_and_role(page, visit, archive, http):
    far = {"share": 0.5, "survival": 0.5, "distance": 700, "power": 0.1, "turns": 1000}
    post(archive, 5, [Sample(opponent=0, seed=10**9 + seed, **far) for seed in range(9)])
    for row in table(http, "personas"):
        visit(f"persona/{row['persona']}")
        expect(page.get_by_role("heading", level=1)).to_contain_text(row["name"])
        facts = rf"Samples{row['samples']} {row['blocks']} blocks?Role{row['role'].title()} {Role(row['role']).label}"
        expect(page.get_by_role("region", name="Standing")).to_contain_text(re.compile(facts))


def test_charts_stay_readable_when_a_learner_is_set_aside_and_restored(page, visit, archive, http):
    posted = archive.overview().samples
    for set_aside in (True, False):
        archive.set_aside(LEARNER, set_aside)
        breed(archive, Role.UTILITY, 0.5, learner="4567cdef", distance=555 + set_aside)
        posted += 24
        chart = http.get("/console/charts").json()
        along = [row["samples"] for row in chart["history"]]
        assert along == sorted(along)
        assert along[-1] == chart["posted"] == posted
        marked = {row["learner"] for row in table(http, "samples") if row["learner_set_aside"] == "1"}
        assert marked == ({LEARNER} if set_aside else set())
        visit(f"charts?after={posted}")
        expect(page.get_by_role("group", name="Score of Utility-Strong")).to_be_visible()
        assert page.evaluate(OUTSIDE_THEIR_CHARTS) == []

    begin_epoch(archive, previous=1)
    archive.set_aside(LEARNER, True)
    along = [row["samples"] for row in http.get("/console/charts?epoch=1").json()["history"]]
    assert along == sorted(along)


@pytest.mark.phone
def test_on_a_phone_a_chart_is_read_by_touch_and_saved(page, visit):
    visit("charts")
    page.get_by_role("group", name="Score of Tank-Strong").tap()
    expect(page.locator(".readout")).to_contain_text("samples")
    assert page.evaluate(OVERPRINTED) == []
    page.get_by_role("heading", name="Tank-Median").tap()
    expect(page.locator(".readout")).to_have_count(0)

    with page.expect_download() as download:
        page.get_by_role("button", name="Save the chart: Score of Tank-Strong").tap()
    picture = ElementTree.parse(download.value.path())
    assert picture.find("{*}text").text == "Score of Tank-Strong"
    assert picture.find(".//{*}path[@class='trace']").get("stroke").startswith("rgb(")


def test_compare_gives_counts_doubt_and_skill_for_anyone(page, visit, archive, http):
    visit("compare")
    page.get_by_label("First").fill("tank-strong")
    page.get_by_label("Second").fill("5")
    page.keyboard.press("Enter")
    results = page.get_by_role("table", name="Results by opponent")
    expect(results).to_contain_text(re.compile(r"12 battles29\.0%1 battletoo few to tell"))

    shares = [
        [float(row["share"]) for row in table(http, "samples") if (row["persona"], row["opponent"]) == (who, opponent)]
        for opponent in [archive.epoch().spec.panel[0].name]
        for who in "43"
    ]
    leads = http.get("/console/compare?first=4&second=3").json()["leads"]
    lead, expected = leads[archive.epoch().spec.panel[0].name], ttest_ind(*shares, equal_var=False)
    assert (lead["low"], lead["high"]) == pytest.approx(tuple(expected.confidence_interval()))

    weak = breed(archive, Role.TANK, 0.2, skill=Skill.WEAK, distance=270, power=1.25).persona
    visit(f"compare?first=4&second={weak}")
    expect(page.get_by_text("but they differ in skill: strong against weak")).to_be_visible()
    visit("compare?first=default&second=Veteran")
    expect(page.get_by_role("table", name="Standing")).to_contain_text("defaultveteran")


def test_what_was_pruned_says_so(page, visit, archive, http):
    lone = breed(archive, Role.TANK, 0.5, blocks=1, opponents=1, distance=333).persona
    for previous in (1, 2):
        begin_epoch(archive, previous=previous)
    archive.prune()
    visit(f"persona/{lone}")
    expect(page.get_by_role("region", name="Standing")).to_contain_text("samples of epoch 1 were pruned")
    visit("persona/4")
    expect(page.get_by_text("These totals remain")).to_be_visible()
    visit("epochs")
    expect(page.get_by_role("region", name="Epoch 1").get_by_role("button")).to_have_text(
        ["Personas", "Genes", "Scores", "Events"]
    )
    assert "were pruned" in http.get("/console/export?table=samples&epoch=1").json()["error"]


def test_learning_is_idle_soon_after_the_last_post(page, archive, monkeypatch):
    breed(archive, Role.UTILITY, 0.5, learner="4567cdef", distance=555)
    page.reload()
    expect(page.locator(".figures")).to_contain_text("a minute")
    later = time.time() + 15
    monkeypatch.setattr(activity, "time", SimpleNamespace(time=lambda: later))
    page.reload()
    expect(page.locator(".figures")).to_contain_text("Idle")


def test_zeros_have_no_sign_code_has_no_backticks_and_tags_can_be_read(page, visit):
    written = "import('/static/js/core/format.js').then((f) => [f.signed, f.fixed, f.count].map((w) => w(-0.01)))"
    assert page.evaluate(written) == ["0.0", "0.0", "0"]
    visit("persona/utility-weak")
    expect(page.get_by_role("main").locator("code")).to_have_text("personas soak")

    visit("persona/4")
    tag = page.get_by_text("Elite", exact=True)
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        for role in Role:
            tag.evaluate(f"tag => tag.className = 'tag toned {role}'")
            assert tag.evaluate(CONTRAST) >= 4.5
