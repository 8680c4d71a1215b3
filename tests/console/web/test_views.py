"""What the console's routes answer."""

import pytest

from archive_server.client import ArchiveClient
from archive_server.views import export
from console.web.server import serving
from personas.game.battle import fight
from personas.persona import Persona
from personas.roles import Role
from tests.console.web.family import begin_epoch, breed, genome, table


def test_an_export_holds_each_row_of_its_epoch_once(http, archive, monkeypatch):
    monkeypatch.setattr(export, "_PAGE", 7)
    first_epoch = archive.overview().samples
    begin_epoch(archive, previous=1)
    assert table(http, "samples") == []
    breed(archive, Role.UTILITY, 0.5, distance=555)

    assert [int(row["sample"]) for row in table(http, "samples", epoch=1)] == list(range(1, first_epoch + 1))
    assert len(table(http, "samples")) == 24
    assert [row["name"] for row in table(http, "personas")] == ["Utility-Strong #6"]
    assert [row["kind"] for row in table(http, "events")] == ["epoch", "promotion"]
    assert float(table(http, "scores", epoch=1)[-1]["qd_score"]) == pytest.approx(0.7 + 0.6)


def test_thinned_history_ends_where_the_grid_stands(http):
    for view in ("grid", "charts"):
        answer = http.get(f"/console/{view}").json()
        latest = {(row["role"], row["skill"]): row["score"] for row in answer["history"]}
        elites = [cell for cell in answer["overview"]["cells"] if cell["elite"]]
        assert latest == {(cell["role"], cell["skill"]): cell["elite"]["standing"]["shown"]["mean"] for cell in elites}


def test_a_replay_of_two_personas_is_their_battle(http):
    query = {"first": "tank-strong", "second": "#2", "seed": 2**63 - 1, "rounds": 2}
    first, second = (http.get("/console/replay", params=query | {"round": n}).json()["film"] for n in (1, 2))
    tank, support = Persona(genome(distance=270, power=1.25)), Persona(genome(distance=520, power=2.5))
    result = fight(tank, support, rounds=2, seed=2**63 - 1)

    assert first["battle"]["share"] == result.share
    frames = first["frames"] + second["frames"]
    assert len(frames) == result.turns
    hits = [event["side"] for frame in frames for event in frame["events"] if event["kind"] == "hit"]
    assert [hits.count(0), hits.count(1)] == [side.hits for side in result.sides]
    assert any(wave["danger"] for frame in frames for wave in frame["view"]["waves"])


def test_bad_requests_are_told_why(http, tmp_path):
    (tmp_path / "mine.json").write_text('{"schema": 1, "genes": {}}')
    pair = "replay?first=1&second="
    for path, reason in {
        f"{pair}defalt": "did you mean 'default'",
        f"{pair}{tmp_path / 'mine.json'}": "no persona, cell or opponent",
        f"{pair}99": "no persona #99",
        f"{pair}2&rounds=36": "less than or equal to 35",
        f"{pair}2&round=4": "no round 4",
        f"{pair}2&seed=-1": "seed",
        "replay?sample=9999": "no sample 9999",
        "grid?epoch=7": "no epoch 7",
        "charts?epoch=x": "whole number",
        "export?table=sample": "did you mean 'samples'",
        "nowhere": "not found",
    }.items():
        response = http.get(f"/console/{path}")
        assert response.is_client_error, path
        assert reason in response.json()["error"]
    assert http.post("/console/epoch", json={"previous": 0}).status_code == 409


def test_a_sample_of_another_behaviour_version_says_that_it_cannot_be_replayed(http, tmp_path):
    with ArchiveClient.open(tmp_path / "old.db", create=True) as archive:
        begin_epoch(archive, behaviour_version=3)
        breed(archive, Role.TANK, 0.5)
    with serving(tmp_path / "old.db", port=0) as console:
        http.headers["Authorization"] = f"Bearer {console.key}"
        assert not http.get(f"{console.url}/console/activity").json()["samples"][0]["replayable"]
        assert "cannot be replayed" in http.get(f"{console.url}/console/replay?sample=1").json()["error"]
