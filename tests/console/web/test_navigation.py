"""Signing in, polling, going back, and what stays put meanwhile, in a real browser."""

import re

import pytest
from playwright.sync_api import expect

from personas.roles import Role
from tests.conftest import CHECKOUT
from tests.console.web.conftest import fits
from tests.console.web.family import begin_epoch, breed


def title(page):
    return page.get_by_role("heading", level=1)


def test_an_old_key_in_an_address_leaves_the_good_one(page, console):
    page.goto(f"{console.url}/#key=old")
    expect(page.get_by_text("That key was refused")).to_be_visible()
    page.reload()
    expect(title(page)).to_have_text("Epoch 1")


def test_each_wrong_key_gets_an_answer(page):
    page.get_by_role("button", name="Sign out").click()
    for answer in ("That key does not open", "2 tries", "3 tries"):
        page.get_by_label("Address or key").fill("wrong")
        page.keyboard.press("Enter")
        expect(page.get_by_text(answer)).to_be_visible()


@pytest.mark.parametrize("answer", [{"status": 500, "body": "Internal Server Error"}, {"body": '{"cut off'}])
def test_polling_recovers_from_a_bad_answer(page, visit, answer):
    page.route("**/console/epochs", lambda route: route.fulfill(**answer), times=1)
    visit("epochs")
    expect(title(page)).to_have_text("This cannot be shown")
    expect(title(page)).to_have_text("Epochs")


def test_back_restores_scroll_filters_and_lineage(page, visit, archive):
    heir = 4
    for step in range(12):
        heir = breed(archive, Role.TANK, 0.3, parents=[heir], blocks=1, distance=300 + step).persona
    visit(f"persona/{heir}")
    page.get_by_role("button", name="Changed").click()
    page.get_by_role("button", name="Show older ancestors").click()
    founder = page.locator(".lineage a.name", has_text=re.compile("#1$"))
    founder.scroll_into_view_if_needed()
    scroll = page.evaluate("scrollY")
    founder.click()
    expect(title(page)).to_have_text("Tank-Strong #1")
    assert page.evaluate("scrollY") == 0 < scroll

    page.go_back()
    expect(founder).to_be_in_viewport()
    expect(page.get_by_role("button", name="Changed")).to_have_attribute("aria-pressed", "true")
    assert page.evaluate("scrollY") == scroll


def test_a_card_opens_wherever_it_is_clicked_and_in_its_own_epoch(page, visit, archive):
    begin_epoch(archive, previous=1)
    assert breed(archive, Role.TANK, 0.9, distance=270, power=1.25).persona == 4
    for figure in ("70.0%", "6 held out"):
        visit("?epoch=1")
        expect(page.get_by_text("Epoch 1 is over")).to_be_visible()
        box = page.get_by_role("article", name="Tank-Strong").get_by_text(figure).bounding_box()
        page.mouse.click(box["x"] + 10, box["y"] + 10)
        expect(page.get_by_role("region", name="Standing in epoch 1")).to_contain_text("70.0%")
    page.get_by_role("link", name="epoch 2").click()
    expect(page.get_by_role("region", name="Standing in epoch 2")).to_contain_text("90.0%")


@pytest.mark.phone
def test_the_feed_moves_on_after_a_tap_and_the_page_does_not(page, visit, archive):
    visit("activity")
    feed = page.get_by_role("table", name="Samples")
    feed.get_by_role("cell", name="%").first.tap()
    page.evaluate("scrollTo(0, 500)")
    breed(archive, Role.UTILITY, 0.5, blocks=4, distance=555)
    expect(feed).to_contain_text("Utility-Strong #6")
    assert page.evaluate("scrollY") == 500


@pytest.mark.phone
def test_what_is_being_read_stays_put_when_a_soak_fills_the_cells_above_it(page, archive):
    page.get_by_role("article", name="Utility-Strong").evaluate("cell => cell.scrollIntoView()")
    read, scroll = page.get_by_role("article", name="Utility-Median"), page.evaluate("scrollY")
    before = read.bounding_box()["y"]
    breed(archive, Role.DAMAGE, 0.5, distance=111)
    expect(page.get_by_role("article", name="Damage-Strong")).to_contain_text("#6")
    assert page.evaluate("scrollY") > scroll + 100
    assert read.bounding_box()["y"] == pytest.approx(before, abs=1)


@pytest.mark.phone
def test_five_doors_lead_to_every_page(page):
    doors, pages = (page.get_by_role("navigation", name=name).get_by_role("link") for name in ("Sections", "Pages"))
    expect(doors).to_have_text(["Roster", "Trials", "Watch", "Study", "Controls"])
    reached = set()
    for door in doors.all():
        door.tap()
        expect(door).to_have_attribute("aria-current", "true")
        for link in pages.all() or [door]:
            link.tap()
            expect(page).to_have_title(f"{link.inner_text()} · Personas")
            assert fits(page)
            reached.add(page.url.partition("#/")[2])
    manual = (CHECKOUT / "docs" / "console.md").read_text(encoding="utf-8")
    assert reached == set(re.findall(r"`#/(\w*)", manual)) - {"persona"}


def test_the_event_log_goes_back_to_its_start(page, visit, archive):
    for number in range(45):
        archive.pin(1 + number % 2)
    visit("activity")
    log = page.get_by_role("region", name="Event log")
    expect(log.get_by_role("listitem")).to_have_count(40)
    log.get_by_role("button", name="Show older events").click()
    expect(log.get_by_role("listitem")).to_have_count(len(archive.events(1000)))
    expect(log.get_by_role("button")).to_have_count(0)


@pytest.mark.phone
@pytest.mark.parametrize("address", ["persona/4", "controls"])
def test_two_taps_on_one_spot_pin(page, visit, archive, address):
    visit(address)
    if address == "controls":
        page.get_by_label("Persona to pin").fill("4")
    box = page.get_by_role("button", name="Pin", exact=True).bounding_box()
    for _ in range(2):
        page.touchscreen.tap(box["x"] + 8, box["y"] + 8)
        page.wait_for_timeout(450)
    expect(page.get_by_text("Pinned Tank-Strong #4.")).to_be_visible()


def test_enter_pins_and_the_epoch_form_says_what_it_will_do(page, visit, archive):
    visit("controls")
    page.get_by_label("Persona to pin").fill("support-strong")
    for _ in range(2):
        page.keyboard.press("Enter")
        page.wait_for_timeout(450)
    expect(page.get_by_text("Pinned Support-Strong #2.")).to_be_visible()

    rounds, elites = page.get_by_label("Rounds in a battle"), page.get_by_label("Add the strong elites")
    elites.check()
    rounds.clear()
    expect(rounds).to_have_attribute("placeholder", "2, as now")
    for _ in range(2):
        page.keyboard.press("Enter")
        page.wait_for_timeout(450)
    expect(page.get_by_text("Epoch 2 has begun.")).to_be_visible()
    assert archive.epoch().spec.rounds == 2
    expect(elites).not_to_be_checked()
