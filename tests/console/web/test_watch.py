"""Replays and live runs, in a real browser."""

import gzip
import re

from playwright.sync_api import expect

from personas.game.battle import Battle
from personas.game.recorder import Recorder
from personas.game.setup import Setup
from personas.roles import Role
from tests.console.web.family import PANEL, breed


def picture(page):
    """The canvas, once the next frame has been painted."""
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    return page.locator("canvas").evaluate("canvas => canvas.toDataURL()")


def start_live_run(page, visit):
    visit("live")
    page.get_by_label("Verdict time").fill("30")
    page.get_by_role("button", name="Start").click()
    expect(page.get_by_text("Round 1 of 2")).to_be_visible()
    return page.get_by_role("complementary", name="This run")


def test_a_replay_plays_to_the_stored_samples_result(page, visit, http):
    stored = http.get("/console/activity").json()["samples"][0]
    visit("activity")
    page.get_by_role("link", name=f"Replay sample {stored['id']}").click()
    result = page.get_by_role("region", name="Result")
    expect(result).to_contain_text(f"Equals the stored sample: {stored['share']:.1%} in {stored['turns']:,} turns")

    page.get_by_role("button", name="16×").click()  # noqa: RUF001
    expect(page.get_by_role("button", name="Play", exact=True)).to_be_visible()  # it has run to its end
    expect(page.get_by_text("Round 2 of 2")).to_be_visible()

    page.get_by_role("slider", name="Turn").fill("60")
    at_sixty = picture(page)
    page.get_by_role("application").press("ArrowRight")
    expect(page.get_by_text("turn 61")).to_be_visible()
    assert picture(page) != at_sixty
    page.get_by_role("button", name="Step back").click()
    assert picture(page) == at_sixty
    page.get_by_role("checkbox", name="Aim").uncheck()
    assert picture(page) != at_sixty

    visit("replay?sample=1")  # whose score was made up
    expect(result).to_contain_text("Differs from the stored sample")


def test_a_live_runs_sample_lands_with_its_verdict(page, visit, http):
    before = http.get("/personas").json()["samples"]
    overlay = start_live_run(page, visit)
    flying = overlay.get_by_role("heading").first.inner_text()
    assert flying

    for corner in ("top-left", "top-right", "bottom-left", "bottom-right"):
        page.get_by_label("Corner").select_option(corner)
        panel, arena = overlay.bounding_box(), page.locator(".field-of-play").bounding_box()
        assert arena["y"] <= panel["y"] <= arena["y"] + arena["height"] - panel["height"]
        assert (panel["x"] - arena["x"] < arena["width"] / 2) == corner.endswith("left")

    page.get_by_role("button", name="Skip to the end").click()
    verdicts = page.get_by_role("region", name="Verdicts so far")
    expect(verdicts).to_contain_text("share against")
    landed = [sample for sample in http.get("/console/activity").json()["samples"] if sample["id"] == before + 1]
    assert landed[0]["finder"] != "soak"
    expect(verdicts).to_contain_text(f"{landed[0]['share']:.1%} share against {landed[0]['opponent_name']}")

    page.get_by_role("button", name="Next battle").click()
    expect(page.get_by_role("button", name="Skip to the end")).to_be_enabled()


def test_a_run_that_a_person_touched_posts_nothing(page, visit, archive):
    before = archive.overview().samples
    overlay = start_live_run(page, visit)
    page.get_by_role("application").press("ArrowUp")
    expect(overlay).to_contain_text("This run will not score")
    page.get_by_role("button", name="Skip to the end").click()
    expect(overlay).to_contain_text(re.compile("Not scored: a person had the controls.*Nothing was posted"))

    page.get_by_label("Opponent").select_option(label="Support-Strong #2")
    page.get_by_role("button", name="Play against").click()
    expect(overlay).to_contain_text(re.compile("You.*against Support-Strong #2.*will not score"))
    expect(page.get_by_role("application")).to_be_focused()
    page.get_by_role("button", name="Skip to the end").click()
    expect(overlay).to_contain_text("Not scored")
    assert archive.overview().samples == before


def test_a_replay_by_cell_keeps_its_persona_when_the_cell_changes_hands(page, visit, archive, http):
    visit("replay?first=tank-strong&second=2&rounds=3")
    expect(page.get_by_role("region", name="Result")).to_contain_text("Tank-Strong #4 took")
    breed(archive, Role.TANK, 0.9, distance=400)
    with page.expect_response(re.compile("round=3")) as asked:
        page.get_by_role("button", name="Round 3").click()
    assert asked.value.json()["film"] == http.get("/console/replay?first=4&second=2&round=3").json()["film"]


def test_a_dropped_recording_plays_with_its_battles_figures(page, visit, tmp_path):
    battle = Battle(*PANEL, rounds=3, seed=5)
    with Recorder(tmp_path / "duel.battle.gz", [side.name for side in PANEL], Setup(), 3) as recorder:
        while not battle.over:
            battle.advance()
            recorder.write(battle)
    packed, sides = (tmp_path / "duel.battle.gz").read_bytes(), battle.result().sides
    visit("replay")
    dropped = """(bytes) => {
        const data = new DataTransfer();
        data.items.add(new File([new Uint8Array(bytes)], "duel.battle.gz"));
        return data;
    }"""
    page.get_by_role("heading", name="Replay").dispatch_event(
        "drop", {"dataTransfer": page.evaluate_handle(dropped, list(packed))}
    )
    figures = [
        *(f"{side.rounds_won}" for side in sides),
        *(f"{side.hits / side.shots:.1%}" for side in sides),
        *(f"{side.mean_power:.2f}" for side in sides),
    ]
    cells = page.get_by_role("table", name="Result").locator("tr:not(:first-child) td.number")
    expect(cells).to_have_text(figures)
    expect(page.get_by_text("Round 1 of 3")).to_be_visible()

    lines = gzip.decompress(packed).splitlines()
    for content, words in {
        b"\xef\xbb\xbf" + b"\r\n".join(lines[1:]): f"{PANEL[0].name} took",
        packed[: len(packed) // 2]: "stops before the battle",
        b"dear diary\n": "line 1 is no observer",
        b"": "holds no turn",
    }.items():
        page.get_by_label("Recording", exact=True).set_input_files(
            {"name": f"{len(content)}.battle", "mimeType": "", "buffer": content}
        )
        expect(page.get_by_text(f"The recording {len(content)}.battle")).to_be_visible()
        expect(page.get_by_role("main")).to_contain_text(re.compile(words))


def test_a_melee_is_replayed_driven_and_read_from_a_recording_with_every_tank(page, visit, tmp_path):
    visit("replay?first=starter:melee&second=spinner,rammer&game=melee&rounds=1")
    rows, tanks = page.get_by_role("table", name="Result").locator("tbody tr"), page.locator(".scoreboard .side")
    expect(rows).to_have_count(10)
    expect(tanks).to_have_count(10)
    page.get_by_role("button", name="Pause").click()
    page.get_by_role("slider", name="Turn").fill("90")
    aiming = picture(page)
    assert picture(page) == aiming
    page.get_by_role("checkbox", name="Aim").uncheck()
    assert picture(page) != aiming

    battle = Battle(*[(side, side) for side in PANEL], rounds=2, seed=5)
    names = [side.name for side in battle.personas]
    with Recorder(tmp_path / "twin.battle.gz", names, battle.setup, 2, battle.arena) as recorder:
        while not battle.over:
            battle.advance()
            recorder.write(battle)
    page.get_by_label("Recording", exact=True).set_input_files(tmp_path / "twin.battle.gz")
    expect(tanks).to_have_count(4)
    expect(page.get_by_role("region", name="Result")).to_contain_text(f"took {battle.result().share:.1%}")

    visit("live")
    page.get_by_label("Game").select_option("melee")
    page.get_by_role("button", name="Play against").click()
    expect(tanks).to_have_count(10)
    page.get_by_role("button", name="Skip to the end").click()
    expect(page.get_by_role("complementary", name="This run")).to_contain_text("Not scored")
