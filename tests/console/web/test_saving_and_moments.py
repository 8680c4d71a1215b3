"""What leaves a page: a chart as a file, and a link to a moment of a recording."""

import re
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from archive_server.gauntlets import recordings_folder
from archive_server.models import Job
from tests.console.web.conftest import PORTRAITS
from tests.console.web.family import gauntlet
from tests.console.web.test_league_pages import league, post_run  # noqa: F401


def add_style(archive, distance, share):
    measures = {"distance": distance, "speed": 4, "radial": 0.2}
    samples = [{"share": share, "measures": measures, "held_out": held_out} for held_out in (False, True)]
    post_run(archive, {"distance": distance}, Job.STYLE, samples)


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_saved_style_map_has_colours_that_any_program_reads(page, visit, archive, league, scheme):  # noqa: F811
    track = {"own": [[100, 100], [700, 500]], "enemy": [[0, 0]], "description": ""}
    page.route(PORTRAITS, lambda route: route.fulfill(json={str(id): track for id in range(20)}))
    page.emulate_media(color_scheme=scheme)
    add_style(archive, 150, 0.9)
    add_style(archive, 500, 0.6)
    visit("styles")
    expect(page.locator(".niche path.own")).to_have_count(2)
    with page.expect_download() as download:
        page.get_by_role("button", name="Save the chart").click()
    download.value.save_as("map.svg")
    picture = ElementTree.parse("map.svg")
    paints = {each.get(paint) for each in picture.iter() for paint in ("fill", "stroke")} - {None, "none"}
    assert all(re.fullmatch(r"rgb\(\d+, \d+, \d+\)", paint) for paint in paints)
    deep, pale = (each.get("fill") for each in picture.findall(".//{*}rect[@class='heat']"))
    assert deep == {"light": "rgb(63, 179, 165)", "dark": "rgb(11, 116, 104)"}[scheme] != pale


def test_a_weakness_leads_to_its_moment(page, visit, archive, archive_file, cli):
    archive.post_gauntlet(gauntlet(0))
    folder = recordings_folder(archive_file, gauntlet(0).id)
    folder.mkdir(parents=True)
    assert cli("battle", "default", "spinner", "--rounds", 2, "--record", folder / "worst.battle.gz").status == 0
    visit("bots")
    expect(page.get_by_role("region", name="Diagnosis")).to_contain_text("about 4.2 points")
    page.get_by_role("link", name="Round 2, turn 40").click()
    expect(page.get_by_text("Round 2 of 2")).to_be_visible()
    expect(page.get_by_text("turn 40")).to_be_visible()
