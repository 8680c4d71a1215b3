"""Ladders, tunes and A/B tests, from the commands that store them to their pages."""

import re
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect

from archive_server.store import Store
from archive_server.trials import StoredTrial, TrialPost
from console.web.trials import Trials
from personas.persona import Persona
from soak.lab.trial import Lab, Stopped
from soak.lab.tune import run
from soak.opponents.stock import OPPONENTS
from tests.console.web.conftest import fits
from tests.console.web.family import MARKUP, genome

QUICK = "--rounds", 1, "--jobs", 1, "--json"


@pytest.mark.phone
@pytest.mark.parametrize("game", ["duel", "melee"])
def test_a_ladder_names_who_costs_most_and_plays_the_fight(page, visit, cli, game):
    visit("ladders")
    expect(page.get_by_text("None yet")).to_be_visible()
    against = "--against", "spinner", "surfer", "orbiter", "starter"
    lead, _ = cli("ladder", "default", "orbiter", *against, "--battles", 2, "--game", game, *QUICK).json["entries"]
    expect(page.locator(".headline").first).to_have_text(f"{lead['share']:.1%}")
    rows = page.get_by_role("table", name="Costliest opponents").locator("tbody tr")
    expect(rows).to_contain_text([f"{row['opponent']}{row['share']:.1%}" for row in lead["rows"]])
    expect(page.get_by_role("link", name="Watch a fight")).to_have_count(min(3, len(lead["rows"])))
    assert fits(page)
    rows.first.get_by_role("link").tap()
    expect(page.get_by_text("Round 1 of 1")).to_be_visible()
    expect(page.get_by_role("region", name="Result")).to_contain_text("default took")


@pytest.mark.phone
def test_a_tune_is_shown_as_it_runs_stops_and_ends(page, visit, archive_file, monkeypatch):
    def tune(lab, battles):
        subject, genes = Persona(genome(power=0.1), name=MARKUP), ["power", "distance", "gun"]
        return run.run_tune(lab, subject, [OPPONENTS["matcher"]], run.TuneBudget(battles), genes=genes, rounds=1)

    monkeypatch.setattr("soak.lab.trial._SECONDS_BETWEEN_REPORTS", 0.2)
    visit("tunes")
    with ThreadPoolExecutor() as threads:
        running = threads.submit(tune, Lab(archive_file, jobs=1, stop=(stop := threading.Event())), 10**6)
        try:
            expect(page.get_by_role("progressbar")).to_have_accessible_name(re.compile("of 1,000,000 battles"))
            expect(page.get_by_role("group", name="power against the score")).to_be_visible()
            expect(page.get_by_role("list", name="The best choices of gun")).to_contain_text("linear")
            expect(page.get_by_text("Nothing is tested yet")).to_be_visible()
        finally:
            stop.set()
        assert isinstance(running.exception(), Stopped)
    expect(page.get_by_text("Stopped", exact=True)).to_be_visible()
    result = tune(Lab(archive_file, jobs=1), 200)
    expect(
        page.get_by_text(f"fresh test of {result.test_battles} battles they took {result.share:.1%}")
    ).to_be_visible()
    expect(page.get_by_role("heading", name=f"{MARKUP} against matcher")).to_be_visible()
    assert fits(page)


@pytest.mark.phone
def test_ab_tests_are_listed_and_each_has_an_address(page, visit, cli):
    test = "--against", "orbiter", "--battles", 6, *QUICK
    first = cli("ab", "spinner", "default", *test).json
    cli("ab", "default", "--sweep", "power=1,3", *test)
    visit("ab")
    expect(page.get_by_role("table", name="Arms").locator("tbody tr")).to_contain_text(["power=1", "power=3"])
    page.get_by_role("button", name="spinner - default").tap()
    expect(page.get_by_text("A is worse")).to_be_visible()
    assert page.url.endswith(f"#/ab?trial={first['trial']}")
    page.reload()
    expect(page.locator(".headline")).to_have_text(f"\N{MINUS SIGN}{-100 * first['difference']:.1f} points")
    assert fits(page)


def test_trials_in_the_state_folder_are_shown_only_on_loopback(http, archive_file, cli, tmp_path, monkeypatch):
    (tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir(tmp_path / "elsewhere")
    trial = cli("ladder", "default", "--against", "spinner", "--battles", 1, *QUICK).json
    assert [each["id"] for each in http.get("/console/trials?kind=ladder").json()] == [trial["trial"]]
    recording = {"trial": trial["trial"], "recording": trial["entries"][0]["rows"][0]["recording"]}
    assert http.get("/console/recording", params=recording).status_code == 200
    assert http.get("/console/recording", params=recording | {"recording": "../../trials.db"}).status_code == 404
    with Store.open(archive_file) as store:
        assert Trials(with_state_folder=False).listed(store, {"kind": "ladder"}) == []


def test_a_killed_trial_does_not_run_for_ever_and_a_damaged_report_is_named(archive, http):
    about = {"id": "0" * 12, "kind": "ab", "plan": "1" * 12, "seed": 0, "title": "", "progress": "3 of 9 battles"}
    archive.post_trial(TrialPost(trial=StoredTrial(**about, time=1, report="{}"), battles=[]))
    assert http.get("/console/trials?kind=ab").json()[0]["running"] is False
    assert "damaged" in http.get("/console/trial", params={"trial": "0" * 12}).json()["error"]
