"""A writer dies in mid-commit, and the user then moves files about."""

import os
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from archive_server.client import ArchiveClient
from archive_server.epoch_spec import Axis, StyleSpec
from archive_server.errors import ArchiveError
from personas.roles import Role
from tests.archive_server.builders import begin, blocks, campaign, persona, send
from tests.faults.test_file_slips import FILE, files

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the writer is killed by Linux's limit on files")

JOURNAL = Path(f"{FILE}-journal")
PAGE = 4096
STYLES = StyleSpec(axes=[Axis(measure="speed", low=0, high=8, bins=4)], jury=["rival-0", "rival-1"])
# The system kills it at its first write past a limit, when the pages below that are already in the file.
DYING_WRITER = """
import resource, signal, sqlite3, sys
db = sqlite3.connect(sys.argv[1])
db.executescript("BEGIN; UPDATE cells SET shown = 0.99; UPDATE samples SET turns = 1001 WHERE id > 570")
signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (24 * 4096, 24 * 4096))
db.commit()
"""


def dump(path):
    with closing(sqlite3.connect(path)) as db:
        return list(db.iterdump())


def measured(samples):
    return [each.model_copy(update={"measures": {"speed": 3.0}}) for each in samples]


@pytest.fixture
def sound():
    with ArchiveClient.open(FILE, create=True) as archive:
        begin(archive, styles=STYLES)
        for number in range(15):
            send(archive, persona(number), measured(campaign(0.5)))
    return dump(FILE)


@pytest.fixture
def crashed(sound, cli):
    cli("backup", "backup.db")
    before = FILE.read_bytes()
    assert subprocess.run([sys.executable, "-c", DYING_WRITER, FILE]).returncode == -signal.SIGXFSZ
    assert JOURNAL.exists() and FILE.read_bytes() != before
    return sound


def test_a_file_is_mended_by_its_own_journal(crashed, cli):
    assert cli("grid", "--json").json["samples"] == 600
    assert (JOURNAL.exists(), dump(FILE)) == (False, crashed)


def test_a_file_that_was_renamed_without_its_journal_loses_nothing(crashed, cli):
    FILE.rename("moved.db")
    before = files()
    for command in (("new-epoch",), ("serve", "--port", 0), ("add", "default")):
        assert "personas.db-journal was left by a crash of another archive" in cli(*command).error
    assert "personas.db-journal to moved.db-journal" in cli("grid", "--archive", "moved.db").error
    assert (cli("grid", "--archive", "backup.db").status, files()) == (0, before)
    JOURNAL.rename("moved.db-journal")
    assert (cli("grid", "--archive", "moved.db").status, dump("moved.db")) == (0, crashed)


@pytest.mark.parametrize("newcomer", ["backup.db", os.devnull])
def test_a_journal_is_never_applied_to_a_file_that_took_its_name(crashed, cli, newcomer):
    FILE.rename("moved.db")
    shutil.copyfile(newcomer, FILE)
    before = files()
    assert all("left by a crash of another" in cli(command).error for command in ("grid", "new-epoch"))
    assert files() == before
    assert "personas.db.replaced-1-journal" in cli("restore", "backup.db").out
    assert Path(f"{FILE}.replaced-1-journal").read_bytes() == before[JOURNAL.name]
    assert "replaced-1-journal to moved.db-journal" in cli("grid", "--archive", "moved.db").error


def test_the_journal_of_a_commit_too_large_for_memory_is_known_too(sound, cli):
    os.rename(FILE, "running.db")
    with closing(sqlite3.connect("running.db", isolation_level=None)) as db:
        db.executescript("PRAGMA cache_size = 1; BEGIN; UPDATE samples SET share = 0; UPDATE tallies SET score = 0")
        shutil.copy("running.db", "moved.db")
        shutil.copy("running.db-journal", JOURNAL)
    assert "is half written" in cli("grid", "--archive", "moved.db").error
    os.rename("moved.db", FILE)
    assert (cli("grid").status, dump(FILE)) == (0, sound)


def test_the_log_of_a_moved_file_of_the_first_release_is_kept(cli):
    Path(f"{FILE}-wal").write_bytes(b"its last commits")
    assert "personas.db-wal was left" in cli("new-epoch").error
    assert os.listdir() == [f"{FILE}-wal"]


COMMITS = {
    "a promotion": lambda archive: send(archive, persona(99, parents=[1]), measured(campaign(0.9, role=Role.DAMAGE))),
    "a change of hands": lambda archive: send(archive, persona(99), measured(campaign(0.9))),
    "a re-check": lambda archive: send(archive, 1, measured(blocks(1, 0.9, held_out=True))),
    "a probe": lambda archive: send(archive, persona(99, parents=[1]), blocks(1, 0.5)[:3]),
    "a new epoch": lambda archive: begin(archive, styles=STYLES),
}


def shown(path):
    with ArchiveClient.open(path) as archive:
        overview = archive.overview()
        people = [archive.profile(each.persona.id) for each in overview.elites.values()]
        return overview, people, archive.styles(), archive.events(), archive.learners(), archive.epoch()


@pytest.mark.parametrize("commit", COMMITS)
def test_a_file_with_part_of_a_commit_is_never_shown_as_sound(sound, commit):
    """A crash leaves the commit's first pages, a copy may take its last, and a power cut may lose any."""
    old, states = FILE.read_bytes(), [shown(FILE)]
    with ArchiveClient.open(FILE) as archive:
        COMMITS[commit](archive)
    new = FILE.read_bytes()
    states.append(shown(FILE))
    changed = [start for start in range(0, len(new), PAGE) if old[start : start + PAGE] != new[start : start + PAGE]]
    cuts = range(len(changed))
    for written in [part for at in cuts for part in (changed[:at], changed[at:], changed[:at] + changed[at + 1 :])]:
        Path("torn.db").write_bytes(old)
        with open("torn.db", "r+b") as torn:
            for start in written:
                os.pwrite(torn.fileno(), new[start : start + PAGE], start)
        try:
            assert shown("torn.db") in states, written
        except ArchiveError as error:
            assert "is damaged" in str(error)
