"""The first page's verdict, with Pin and the downloads, and a ladder's unseen curve."""

import zipfile
from pathlib import Path

import pytest
from playwright.sync_api import expect

from archive_server.bodies import DuelPost, NewEpoch
from archive_server.client import ArchiveClient
from archive_server.models import Duel, NewPersona
from console.web.server import serving
from personas.game.setup import GAMES
from personas.roles import Role
from personas.version import GOLDEN_DIGEST
from soak.epochs import benchmark_of
from tests.console.web.conftest import fits
from tests.console.web.family import MARKUP, begin_epoch, breed, genome

STARTER = NewPersona(genome=genome(distance=333).to_json(), skill="strong", target="utility", emitter="starter")


def post_duels(archive, shares):
    """Each persona's share from each opponent. Persona 0 is the starter."""
    archive.post_duels(DuelPost(golden_digest=GOLDEN_DIGEST, starter=STARTER, duels=[]))
    starter = archive.league().starter_id
    duels = [
        Duel(persona=persona or starter, opponent=opponent, seed=seed, share=share + 0.01 * (-1) ** seed)
        for persona, row in shares.items()
        for opponent, share in row.items()
        for seed in range(10)
    ]
    archive.post_duels(DuelPost(golden_digest=GOLDEN_DIGEST, duels=duels))
    return starter


@pytest.mark.phone
@pytest.mark.parametrize("is_better", [True, False])
def test_the_verdict_stands_above_the_grid_and_pins_the_better_one(page, archive, is_better):
    verdict = page.get_by_role("region", name="Verdict")
    expect(verdict).to_contain_text("Tank-Strong #4 has yet to be compared")
    starter = post_duels(
        archive, {0: {"miser": 0.6, "bully": 0.7}, 4: {"miser": 0.55, "bully": 0.65 + 0.2 * is_better}}
    )
    expect(verdict).to_contain_text("beats the best starter" if is_better else "is weaker than the best starter")
    expect(verdict).to_contain_text(f"Ahead against {int(is_better)} of 2")
    expect(verdict.get_by_role("listitem").filter(has_text="miser")).to_have_text("miser60 → 55%\N{MINUS SIGN}5.0")
    assert verdict.bounding_box()["y"] < page.get_by_role("article").first.bounding_box()["y"]
    assert fits(page)
    for _ in range(2):
        verdict.get_by_role("button", name="pin").tap()
        page.wait_for_timeout(450)
    expect(verdict.get_by_role("button", name="Clear pin")).to_be_visible()
    assert archive.overview().pin.id == (4 if is_better else starter)


def test_the_downloads_are_what_export_writes(page, cli):
    def downloaded(label):
        with page.expect_download() as download:
            page.get_by_role("button", name=label).click()
        download.value.save_as(name := download.value.suggested_filename)
        return Path(name)

    folder = Path(cli("export", "champion", "bots", "--java", "--json").json["path"])
    with zipfile.ZipFile(downloaded("Tank Royale bot")) as packed:
        written = {f"{folder.name}/{path.relative_to(folder).as_posix()}": path for path in folder.rglob("*.*")}
        assert {name: packed.read(name) for name in written} == {name: at.read_bytes() for name, at in written.items()}
        assert packed.getinfo(f"{folder.name}/{folder.name}.sh").external_attr >> 16 & 0o100
    with zipfile.ZipFile(downloaded("Classic robot")) as packed:
        assert any(name.endswith("personas/TankStrong4.properties") for name in packed.namelist())


@pytest.mark.phone
def test_a_ladders_curve_is_of_the_unseen_bots_that_it_has_now(page, visit, archive):
    def begin(epoch, names):
        spec = archive.epoch().spec
        bots = [
            spec.panel[0].model_copy(update={"name": name, "genome": {}, "kind": "ladder", "content_hash": f"{at:08x}"})
            for at, name in names.items()
        ]
        changes = {"panel": [*spec.panel[:2], bots[0]], "unseen": bots[1:]}
        archive.start_epoch(NewEpoch(previous=epoch - 1, spec=spec.model_copy(update=changes)))
        champion = breed(archive, Role.TANK, 0.9, opponents=3, distance=280 + epoch).persona
        keys = archive.epoch().spec.unseen_by_key
        post_duels(archive, {0: dict.fromkeys(keys, 0.8), champion: dict.fromkeys(keys, 0.78 + 0.01 * epoch)})

    begin(2, {1: "seen.Bot", 2: "old.Bot", 3: "older.Bot"})
    for epoch in 3, 4:
        begin(epoch, {1: "seen.Bot", 4: MARKUP, 5: "new.Bot"})
    post_duels(archive, {3: dict.fromkeys(archive.epoch().spec.unseen_by_key, 0.7)})  # one that an epoch outlasted
    assert [round(100 * each.gain.mean) for each in archive.league().unseen_gains] == [-10, 1, 2]
    expect(page.get_by_role("region", name="Verdict").get_by_role("listitem")).to_contain_text([MARKUP, "new.Bot"])
    for address in "ladders", "progress":
        visit(address)
        unseen = page.get_by_role("region", name="The unseen bots")
        expect(unseen).to_contain_text("+2.0 points against the ladder's unseen bots")
        expect(unseen.get_by_role("group", name="of 3 champions: now +2.0 points")).to_be_visible()
        assert fits(page)
    visit("epochs")
    expect(page.get_by_role("region", name="Epoch 4")).to_contain_text("Ladder1 and 2 unseen")


@pytest.mark.phone
@pytest.mark.parametrize(
    ("game", "words", "sides"), [("melee", "a fair share is 10%", 10), ("twin-duel", "team of two", 2)]
)
def test_an_archive_of_another_game_says_so_and_plays_that_game(blank_page, tmp_path, game, words, sides):
    page, rival = blank_page, next(iter(benchmark_of(GAMES[game])))
    with ArchiveClient.open(tmp_path / "other.db", create=True) as archive:
        begin_epoch(archive, game=game)
        breed(archive, Role.TANK, 0.2)
        post_duels(archive, {1: {rival: 0.15}})
    with serving(tmp_path / "other.db", port=0) as console:
        page.goto(console.sign_in)
        expect(page.get_by_text(words)).to_be_visible()
        if game == "twin-duel":
            with page.expect_download() as download:
                page.get_by_role("button", name="Tank Royale team").tap()
            with zipfile.ZipFile(download.value.path()) as packed:
                assert any(b"teamMembers" in packed.read(name) for name in packed.namelist() if name.endswith(".json"))
        page.get_by_role("link", name="Progress").tap()
        link = page.get_by_role("table", name="Benchmark opponents").get_by_role("link")
        expect(link).to_have_text("15.0%")
        expect(page.get_by_role("region", name="Champion against champion")).to_have_count(int(sides == 2))
        with page.expect_response("**/console/replay?*") as replay:
            page.goto(f"{console.url}/{link.get_attribute('href').replace('rounds=10', 'rounds=1')}")
        expect(page.get_by_label("Game")).to_have_value(game)
        names = replay.value.json()["film"]["battle"]["names"]
        assert len(names) == sides * GAMES[game].team_size
        assert sum(rival in name for name in names) == (3 if game == "melee" else 2)
        assert fits(page)
