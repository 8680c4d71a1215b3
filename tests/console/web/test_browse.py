"""The archive's pages, in a real browser."""

import csv
import re
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from archive_server.models import LiveResult
from console.web.server import serving
from personas import persona_file
from personas.roles import Role
from tests.console.web.family import MARKUP, breed, genome

PAGES = {
    "": "Epoch 1",
    "persona/4": "Tank-Strong #4",
    "compare?first=4&second=2": "Compare",
    "charts": "Charts",
    "activity": "Activity",
    "epochs": "Epochs",
    "replay": "Replay",
    "live": "Live",
    "controls": "Controls",
}


def title(page):
    return page.get_by_role("heading", level=1)


def confirm(page, name):
    page.get_by_role("button", name=name, exact=True).click()
    page.wait_for_timeout(450)
    page.get_by_role("button", name="Click again").click()


def test_from_the_grid_to_a_persona_and_its_ancestors(page):
    cell = page.get_by_role("article", name="Tank-Strong")
    expect(cell).to_contain_text("70.0%")
    expect(cell).to_contain_text("6 held out")
    expect(page.get_by_role("article", name="Damage-Weak")).to_contain_text("Candidate")

    cell.get_by_role("link").click()
    expect(title(page)).to_contain_text("Tank-Strong #4")
    lineage = page.get_by_role("region", name="Lineage")
    expect(lineage).to_contain_text("crossover of Tank-Strong #3 and Support-Strong #2")
    expect(lineage).to_contain_text("distance 250 → 270")

    lineage.get_by_role("link", name="Tank-Strong #1").click()
    expect(title(page)).to_have_text("Tank-Strong #1")
    assert page.url.endswith("#/persona/1")
    page.go_back()
    expect(title(page)).to_contain_text("Tank-Strong #4")


def test_a_long_lineage_unfolds_down_to_its_founder(page, visit, archive):
    heir = 4
    for step in range(15):
        heir = breed(archive, Role.TANK, 0.3, parents=[heir], blocks=1, distance=300 + step).persona
    visit(f"persona/{heir}")
    names = page.locator(".lineage a.name")
    expect(names).to_have_count(12)
    page.get_by_role("button", name="Show older ancestors").click()
    expect(names).to_have_text([re.compile(f"#{number}$") for number in range(heir, 0, -1) if number != 5])
    expect(page.get_by_role("button", name="Show older ancestors")).to_have_count(0)


def test_the_printed_address_signs_in_and_loses_its_key(page, console):
    assert page.url == f"{console.url}/"
    page.reload()
    expect(title(page)).to_have_text("Epoch 1")

    page.get_by_role("button", name="Sign out").click()
    expect(title(page)).to_have_text("Sign in")
    for typed, outcome in (("clé", "That key does not open this archive"), (f" {console.sign_in} ", "Epoch 1")):
        page.get_by_label("Address or key").fill(typed)
        page.keyboard.press("Enter")
        expect(title(page)).to_have_text(outcome)


def test_an_update_flashes_the_cell_and_keeps_focus_selection_and_scroll(page, archive):
    page.set_viewport_size({"width": 1280, "height": 500})
    kept = page.get_by_role("article", name="Support-Strong").get_by_role("link")
    kept.focus()
    kept.evaluate("link => { getSelection().selectAllChildren(link); scrollTo(0, 120); }")

    breed(archive, Role.TANK, 0.9, parents=[4], distance=300)

    changed = page.get_by_role("article", name="Tank-Strong")
    expect(changed).to_contain_text(re.compile("New elite.*Tank-Strong #6"))
    expect(changed.locator(".flash")).to_have_count(1)
    expect(page.locator(".flash")).to_have_count(1)
    expect(kept).to_be_focused()
    assert page.evaluate("[getSelection().toString(), scrollY]") == ["Support-Strong #2", 120]


def test_a_double_click_pins_nothing_and_a_second_thought_does(page, visit, archive):
    visit("persona/3")
    held = []
    page.route("**/personas/pin", lambda route: held.append(route))
    button = page.get_by_role("button", name=re.compile("^Pin$|Click again"))
    button.dblclick()
    expect(button).to_have_text("Click again to pin")
    page.wait_for_timeout(450)
    assert not held

    with page.expect_request("**/personas/pin"):
        button.click()
    expect(button).to_be_disabled()
    while not held:
        page.wait_for_timeout(10)
    held[0].continue_()
    expect(title(page)).to_contain_text("Pinned")
    assert archive.overview().pin.id == 3

    page.unroute("**/personas/pin")
    confirm(page, "Clear pin")
    expect(title(page)).not_to_contain_text("Pinned")
    assert archive.overview().pin is None


def test_starting_an_epoch_keeps_the_old_one_readable(page, visit, archive):
    visit("controls")
    page.get_by_label("Objective").select_option("survival")
    confirm(page, "Start epoch 2")
    expect(page.get_by_text("Epoch 2 has begun.")).to_be_visible()
    assert archive.epoch(2).spec.objective == "survival"

    visit("")
    expect(page.get_by_role("article", name="Tank-Strong")).to_contain_text(re.compile("Candidate.*Tank-Strong #4"))
    visit("epochs")
    page.get_by_role("region", name="Epoch 1").get_by_role("link", name="Grid").click()
    expect(page.get_by_text("Epoch 1 is over.")).to_be_visible()
    expect(page.get_by_role("article", name="Tank-Strong")).to_contain_text("70.0%")


def test_settings_are_saved_or_refused_with_the_reason(page, visit, archive):
    visit("controls")
    page.get_by_label("Mutate share").fill("0.6")
    page.get_by_role("button", name="Off").click()
    expect(page.get_by_role("button", name="Off")).to_have_attribute("aria-pressed", "true")
    page.get_by_role("button", name="Save").click()  # what was typed has outlasted that update
    refusal = "Not saved. Mutate share, Candidate share and Elite share must add up to 1, not 0.9"
    expect(page.get_by_role("alert")).to_have_text(refusal)

    page.get_by_label("Elite share").fill("0.2")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Saved the settings.")).to_be_visible()
    settings = archive.overview().settings
    assert (settings.learning, settings.mutate_share, settings.elite_share) == (False, 0.6, 0.2)


def test_names_stay_text_in_pages_and_exports(page, visit, archive):
    figures = {"rounds": 10, "rounds_won": 7, "share": 0.6}
    archive.post_live([LiveResult(id="00000001", persona=4, finder="linux", opponent=MARKUP, **figures)])
    visit("persona/4")
    for region in ("Results by opponent", "Live record"):
        expect(page.get_by_role("region", name=region)).to_contain_text(MARKUP)
    assert page.locator("main img").count() == 0

    visit("epochs")
    with page.expect_download() as download:
        page.get_by_role("button", name="Samples").click()
    rows = list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))
    assert len(rows) == archive.overview().samples
    assert rows[1]["opponent"] == f"'{MARKUP}"


def test_a_download_carries_the_personas_skill(page, visit):
    visit("persona/5")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    assert persona_file.load(download.value.path()).skill == "weak"


def test_a_downloaded_genome_loads_and_two_personas_compare(page, visit):
    visit("persona/4")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    assert persona_file.load(download.value.path()).genome == genome(distance=270, power=1.25)

    page.get_by_role("main").get_by_role("link", name="Compare").click()
    differing = page.get_by_role("region", name="Genes that differ")
    expect(differing.locator("code")).to_have_text(["power"])
    page.get_by_label("Second").fill("suport-strong")
    page.keyboard.press("Enter")
    expect(page.get_by_text("did you mean 'support-strong'?")).to_be_visible()


def test_the_charts_mark_each_change_of_hands(page, visit):
    visit("charts")
    tank = page.get_by_role("group", name="Score of Tank-Strong")
    expect(tank.locator(".promotion")).to_have_count(2)
    expect(tank.locator(".demotion")).to_have_count(1)
    page.get_by_role("link", name="Support-Strong #2").press("Enter")
    expect(title(page)).to_contain_text("Support-Strong #2")


@pytest.mark.parametrize("width", [360, 768])
def test_no_page_is_wider_than_a_small_screen(page, visit, width):
    page.set_viewport_size({"width": width, "height": 800})
    for address, heading in PAGES.items():
        visit(address)
        expect(title(page)).to_contain_text(heading)
        assert page.evaluate("document.documentElement.scrollWidth") <= width, address


def test_an_empty_archive_and_a_stopped_server_say_what_to_do(blank_page, tmp_path):
    page = blank_page
    with serving(tmp_path / "empty.db", port=0) as console:
        page.goto(console.sign_in)
        for address in ("charts", "activity", "epochs", "persona/tank-strong", ""):
            page.goto(f"{console.url}/#/{address}")
            expect(page.get_by_role("main")).to_contain_text(re.compile("[Rr]un personas soak"))
        expect(title(page)).to_have_text("The grid")
    expect(page.get_by_text("this is the last that it sent")).to_be_visible()
    page.get_by_role("link", name="Styles").click()
    expect(title(page)).to_have_text("The server is not answering")

    with serving(tmp_path / "empty.db", port=urlsplit(console.url).port):
        expect(title(page)).to_have_text("Styles")
