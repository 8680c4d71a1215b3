"""A person at the controls of a live run, in a real browser."""

import json
import re

import pytest
from playwright.sync_api import expect


@pytest.fixture
def sent(page):
    """What the page has sent on its live sockets."""
    commands = []
    page.on("websocket", lambda socket: socket.on("framesent", lambda frame: commands.append(json.loads(frame))))
    return commands


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def start(page, visit, how="Start"):
    visit("live")
    page.get_by_label("Verdict time").fill("30")
    button(page, how).click()
    expect(page.get_by_text("Round 1 of")).to_be_visible()


def finish(page):
    button(page, "Skip to the end").click()
    expect(button(page, "Next battle")).to_be_enabled()


def driving(page, sent, control):
    page.evaluate("new Promise(requestAnimationFrame)")
    return [command["driver"][control] for command in sent if "driver" in command]


def test_a_duel_keeps_the_keys_and_shows_power_skill_and_rounds(page, visit, sent):
    visit("live")
    page.get_by_label("Skill").fill("0.25")
    start(page, lambda _: None, "Play against")
    expect(page.get_by_role("complementary")).to_contain_text("at skill 0.25")
    page.keyboard.press("3")
    expect(button(page, "3")).to_have_attribute("aria-pressed", "true")

    layer = page.get_by_role("checkbox", name="Aim")
    layer.uncheck()
    page.keyboard.press("Space")
    assert driving(page, sent, "fire")[-2:] == [True, False]
    expect(layer).not_to_be_checked()

    page.keyboard.down("Space")
    finish(page)
    expect(page.get_by_text(re.compile(r"rounds won (?!0.0)\d.\d"))).to_be_visible()
    page.evaluate("document.activeElement.blur(); addEventListener('keydown', (event) => (window.last = event))")
    page.keyboard.down("Space")  # a repeat
    assert page.evaluate("last.repeat && last.defaultPrevented")
    page.keyboard.up("Space")

    button(page, "Next battle").click()
    expect(button(page, "Skip to the end")).to_be_enabled()
    sent.clear()
    page.keyboard.press("Space")
    assert driving(page, sent, "fire") == [True, False]
    assert {"skip": True} not in sent


def test_a_double_click_on_next_battle_skips_nothing_and_a_tap_is_released_at_once(page, visit, sent, archive):
    archive.change_settings(learning=False)
    start(page, visit)
    finish(page)
    sent.clear()
    button(page, "Next battle").click()
    expect(button(page, "Skip to the end")).to_be_enabled()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    page.evaluate("new Promise(requestAnimationFrame)")
    assert sent == [{"next": True}]

    page.get_by_role("application").press("ArrowUp")
    assert driving(page, sent, "drive") == [1, 0]


def test_the_heading_agrees_with_the_verdict_when_the_rules_change_in_mid_battle(page, visit, archive):
    before = archive.overview().samples
    plan, overlay = page.locator(".plan"), page.get_by_role("complementary")
    start(page, visit)
    archive.pin(2)
    finish(page)
    expect(overlay).to_contain_text("Not scored: Support-Strong #2 was pinned")
    expect(plan).to_contain_text("nothing is posted")

    button(page, "Next battle").click()
    expect(overlay).to_contain_text("Job: pinned")
    archive.pin(None)
    expect(plan).to_contain_text("Learning is on, but this battle does not count")
    finish(page)
    expect(overlay).to_contain_text("Nothing was posted")
    assert archive.overview().samples == before


def test_signing_out_in_another_tab_stops_this_ones_run(page, visit, console):
    with page.expect_websocket() as opened:
        start(page, visit, "Play against")
    other = page.context.new_page()
    other.goto(console.url)
    button(other, "Sign out").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Sign in")
    assert opened.value.is_closed() or opened.value.wait_for_event("close")


@pytest.mark.phone
def test_on_a_phone_the_pad_is_in_sight_and_stop_stays_put(page, visit):
    start(page, visit, "Play against")
    for part in (page.get_by_role("application"), button(page, "Fire"), button(page, "Stop")):
        expect(part).to_be_in_viewport(ratio=0.99)
    place = button(page, "Stop").bounding_box()
    finish(page)
    expect(page.get_by_role("complementary")).to_contain_text(re.compile("Not scored"))
    assert button(page, "Stop").bounding_box() == place
