from pathlib import Path

import pytest

from archive_server.client import ArchiveClient
from personas.errors import PersonasError
from personas.roles import CELLS, Role
from soak.opponents.stock import BENCHMARK
from soak.roster import champion_cell, starters
from soak.who import resolve, resolve_opponent, spelled_out
from tests.archive_server.builders import begin, campaign, persona, send


def test_a_starter_is_named_without_an_archive_and_wins_over_a_folder():
    Path("starter").mkdir()
    for who in ("starter", " Champion "):
        assert resolve_opponent(who, "none.db").genome == starters()[champion_cell()]
    for cell in CELLS:
        found = resolve(f"Starter: {cell.title}", "none.db").persona
        assert (found.genome, found.skill) == (starters()[cell], cell.skill)
    assert not Path("none.db").exists()


def test_the_champion_is_the_latest_epochs_that_had_one():
    with ArchiveClient.open("personas.db", create=True) as archive:
        begin(archive)
        send(archive, persona(1), campaign(0.6))
        best = send(archive, persona(2), campaign(0.7, role=Role.SUPPORT)).persona
        for _ in range(3):
            assert resolve("champion", "personas.db").stored.id == best
            begin(archive)


@pytest.mark.parametrize(
    ("who", "hint"), [("starter:tank-strnog", "'tank-strong'"), ("champoin", "'champion'"), ("benchmark", "--against")]
)
def test_a_slip_is_met_with_a_hint(who, hint):
    with pytest.raises(PersonasError, match=hint):
        resolve(who, "none.db")


def test_benchmark_stands_for_its_opponents():
    assert spelled_out(["surfer", " Benchmark"]) == ["surfer", *(each.name for each in BENCHMARK)]
