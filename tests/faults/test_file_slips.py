"""Ordinary slips with an archive's file. Each ends in a sound archive or a clear refusal."""

import gzip
import json
import os
import pty
import re
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing, nullcontext
from pathlib import Path, PureWindowsPath
from subprocess import PIPE

import psutil
import pytest

from archive_server import database
from archive_server.client import ArchiveClient
from archive_server.errors import Gone
from archive_server.keys import key_path, load_key
from archive_server.store import Store
from personas.roles import Role
from soak.search.learner import Learner
from soak.workers import open_pool
from tests.archive_server.builders import KEY as API_KEY
from tests.archive_server.builders import api_server, begin, blocks, campaign, persona, send
from tests.faults.farm import KEY, check_archive
from tests.faults.test_old_archives import FIXTURES
from tests.processes import PATIENCE, python, wait_until

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the slips are made with Linux's signals and files")

FILE = Path("personas.db")
SOAK = ("soak", "--port", 0, "--jobs", 1, "--json")


@pytest.fixture
def archive():
    with ArchiveClient.open(FILE, create=True) as client:
        begin(client)
        send(client, persona(1), campaign(0.6))
        yield client


def files(folder="."):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def released_archive(*, with_log):
    """As 0.1.0 left it: in WAL mode, and after a closed terminal with its last change still in the log."""
    Path("running.db").write_bytes(gzip.decompress((FIXTURES / "schema-1.db.gz").read_bytes()))
    with closing(sqlite3.connect("running.db", isolation_level=None)) as db:
        db.executescript("PRAGMA journal_mode = WAL; UPDATE meta SET value = 2 WHERE name = 'pin'")
        if with_log:
            shutil.copy("running.db", FILE)
            shutil.copy("running.db-wal", f"{FILE}-wal")
    os.remove("running.db") if with_log else os.rename("running.db", FILE)


def damage(path):
    with closing(sqlite3.connect(path)) as db:
        ((page, size),) = db.execute(
            "SELECT rootpage, page_size FROM sqlite_master, pragma_page_size WHERE name='history'"
        )
    with open(path, "r+b") as file:
        file.seek((page - 1) * size)
        file.write(b"\xff" * size)


@pytest.mark.parametrize("with_log", [False, True])
def test_reading_a_released_archive_changes_nothing_and_writing_makes_it_one_file(cli, with_log):
    released_archive(with_log=with_log)
    before = files()
    assert (cli("grid", "--json").json["pin"]["id"], cli("log").status, files()) == (2, 0, before)
    with ArchiveClient.open(FILE) as reader:
        assert cli("learning", "off").status == 0
        assert (reader.overview().settings.learning, reader.overview().pin.id) == (False, 2)
    assert (os.listdir(), FILE.read_bytes()[18:20]) == ([FILE.name], b"\1\1")
    assert check_archive(FILE, []) == json.loads((FIXTURES / "schema-1.json").read_text())["samples"]


@pytest.mark.parametrize("released", [False, True])
def test_a_read_only_archive_in_a_read_only_folder_is_read_and_refuses_a_change(cli, cheap_archive, released):
    released_archive(with_log=True) if released else shutil.copy(cheap_archive, FILE)
    before = files()
    for name in before:
        os.chmod(name, 0o444)
    os.chmod(".", 0o555)
    try:
        if os.access(".", os.W_OK):
            pytest.skip("nothing is read-only to root")
        assert cli("grid", "--json").json["epoch"]
        assert "permissions" in cli("learning", "off").error
    finally:
        os.chmod(".", 0o755)
    assert files() == before


def test_a_backup_copied_over_a_file_that_left_a_log_is_refused_and_restore_mends_it(cli, cheap_archive):
    released_archive(with_log=True)
    shutil.copy(cheap_archive, FILE)
    before = files()
    assert "personas restore" in cli("new-epoch").error
    assert files() == before
    assert cli("restore", cheap_archive, "--json").json["epoch"] == 1
    assert (check_archive(FILE, []), Path(f"{FILE}.replaced-1-wal").exists()) == (0, True)


def test_damage_stops_a_writer_and_a_backup_and_restore_mends_it(archive, cli):
    cli("backup", "good.db")
    good = Path("good.db").read_bytes()
    damage(FILE)
    damaged = FILE.read_bytes()
    for command in (("new-epoch",), ("serve", "--port", 0), ("backup", "bad.db")):
        assert "is damaged" in cli(*command).error
    assert "is damaged" in cli("restore", FILE, "--archive", "good.db").error
    assert files() == {"good.db": good, FILE.name: damaged}
    assert cli("restore", "good.db").status == 0
    assert (check_archive(FILE, []), Path("good.db").read_bytes()) == (40, good)
    assert Path(f"{FILE}.replaced-1").read_bytes() == damaged


def test_restore_refuses_what_is_no_backup_and_no_archive(archive, cli):
    Path("notes.txt").write_text("mine")
    before = files()
    for arguments, reason in [
        (("notes.txt",), "not a Personas archive"),
        (("absent.db",), "no archive at absent.db"),
        ((FILE,), "the archive itself"),
        ((FILE, "--archive", "notes.txt"), "not a Personas archive"),
        ((FILE, "--archive", "http://127.0.0.1:1"), "not a URL"),
    ]:
        assert reason in cli("restore", *arguments).error
    assert files() == before


@pytest.mark.parametrize("slip", ["delete", "move", "restore", "copy over"])
def test_a_file_that_changes_under_a_server_takes_no_more_samples(archive, cli, slip):
    cli("backup", "backup.db")
    with api_server(FILE) as url, ArchiveClient.open(url, key=API_KEY) as remote:
        send(remote, persona(2), blocks(1, 0.5))
        {
            "delete": FILE.unlink,
            "move": lambda: FILE.rename("moved.db"),
            "restore": lambda: cli("restore", "backup.db"),
            "copy over": lambda: shutil.copyfile("backup.db", FILE),
        }[slip]()
        with pytest.raises(Gone, match="while in use"):
            send(remote, persona(3), blocks(1, 0.5))


def test_a_soak_keeps_its_samples_when_its_file_was_deleted_under_a_server_and_is_then_moved(farm, cheap_archive):
    server = farm.serve()
    with ArchiveClient.open(farm.url, key=KEY) as console:
        console.change_settings(mutation_size=0.2)
    os.remove(farm.path)
    shutil.copy(cheap_archive, farm.path)
    soak = farm.soak()
    soak.wait_for_samples(50)
    assert server.end(signal.SIGHUP) == 0
    soak.wait_for_samples(50)
    os.rename(farm.path, "moved.db")
    assert soak.end() == 1
    assert "was moved" in soak.messages[-1]
    assert check_archive(Path("moved.db"), farm.acknowledged) == len(farm.acknowledged)
    assert KEY not in "".join([*soak.messages, *server.messages, server.process.stdout.read()])


def test_a_terminal_is_shown_the_key_and_closing_it_ends_the_soak_cleanly(cheap_archive):
    shutil.copy(cheap_archive, FILE)
    screen, terminal = pty.openpty()
    with python("-m", "console", *SOAK, stdout=PIPE, stderr=terminal) as soak:
        os.close(terminal)
        seen = b""
        while b"is in epoch" not in seen:
            seen += os.read(screen, 65536)
        with ArchiveClient.open(FILE) as archive:
            wait_until(lambda: archive.overview().samples, "samples")
        soak.send_signal(signal.SIGHUP)
        os.close(screen)
        report = json.loads(soak.communicate(timeout=PATIENCE)[0])
    assert (soak.returncode, sorted(os.listdir())) == (0, [FILE.name, f"{FILE}.key"])
    assert check_archive(FILE, []) == report["samples"]
    assert f"#key={Path(f'{FILE}.key').read_text().strip()}".encode() in seen


@pytest.mark.parametrize("command", [SOAK, ("serve", "--port", 0)], ids=["soak", "serve"])
def test_a_log_is_told_where_the_key_is_and_not_the_key(cheap_archive, command):
    shutil.copy(cheap_archive, FILE)
    log = Path("log")
    with log.open("w") as output, python("-m", "console", *command, stdout=output, stderr=output) as process:
        wait_until(lambda: "is in epoch" in log.read_text() or "Ctrl-C" in log.read_text(), "it to start")
        process.terminate()
        process.wait(PATIENCE)
    assert Path(f"{FILE}.key").read_text().strip() not in log.read_text()
    assert re.search(rf"add #key= and the text of .*{FILE}\.key", log.read_text())


def test_the_note_on_a_needless_from_scratch_shows_no_key(cheap_archive, cli):
    shutil.copy(cheap_archive, FILE)
    with api_server(FILE) as url:
        ran = cli("soak", "--jobs", 1, "--battles", 1, "--from-scratch", "--archive", f"{url}/#key={API_KEY}")
    assert ran.status == 0 and "--from-scratch" in ran.err
    assert API_KEY not in ran.out + ran.err


def test_a_seeded_soak_after_a_set_aside_stores_what_it_reports_and_shows_no_key(cheap_archive, cli):
    shutil.copy(cheap_archive, FILE)
    cli("learners", "--set-aside", cli(*SOAK, "--battles", 30, "--seed", 1).json["learner"])
    with api_server(FILE) as url:
        ran = cli(
            "soak",
            "--json",
            "--jobs",
            1,
            "--battles",
            30,
            "--seed",
            1,
            "--from-scratch",
            "--archive",
            f"{url}/#key={API_KEY}",
        )
    assert ran.json["samples"] == cli("grid", "--json").json["samples"] == 30
    assert "--from-scratch" in ran.err and API_KEY not in ran.err


def test_two_learners_with_one_seed_each_count_only_what_they_stored(cheap_archive):

    shutil.copy(cheap_archive, FILE)
    with ArchiveClient.open(FILE) as archive, open_pool(1) as pool:
        first, second = Learner(archive, seed=1), Learner(archive, seed=1)
        for source in (first, second, first, second):
            taken = [source.take() for _ in range(4)]
            for assignment, result in zip(taken, pool.fight_all(each.bout for each in taken), strict=True):
                source.finish(assignment, result)
            source.flush()
        assert (first.samples, second.samples, archive.overview().samples) == (8, 4, 12)


@pytest.mark.parametrize(
    "command",
    [("pin", "default"), ("add", "default"), ("export", "tank-strong", "bots"), ("battle", "tank-strong", "default")],
)
def test_a_named_archive_that_is_missing_is_an_error(cli, monkeypatch, command):
    assert "no archive at personas.db" in cli(*command, "--archive", FILE).error
    monkeypatch.setenv("PERSONAS_ARCHIVE", "persnas.db")
    assert "no archive at persnas.db" in cli(*command).error
    assert os.listdir() == []


def test_an_address_without_its_scheme_does_not_show_its_key(cli):
    assert "secret" not in cli("grid", "--archive", "127.0.0.1:1/#key=secret").error


def test_a_recording_replaces_only_a_recording_of_ours(archive, cli):
    Path("genome.json").write_text('{"genes": {}}')
    Path("official.battle.gz").write_bytes(gzip.compress(b'{"type":"GameStartedEventForObserver"}\n'))
    before, battle = files(), ("battle", "default", "default", "--rounds", 1, "--record")
    for name in before:
        assert "already exists" in cli(*battle, name).error
    assert files() == before
    assert [cli(*battle, "ours.battle.gz").status for _ in range(2)] == [0, 0]


def test_a_cell_with_no_elite_names_its_last_one_or_else_its_starter(archive, cli):
    send(archive, persona(2), blocks(1, 0.5, role=Role.SUPPORT))
    begin(archive)
    names = [cli("show", cell, "--json").json["name"] for cell in ("tank-strong", "support-strong")]
    assert names == ["Tank-Strong #1", "Support-Strong starter"]


def test_the_log_says_which_figure_is_which_and_filters_by_cell(archive, cli):
    send(archive, persona(2), blocks(3, 0.7) + blocks(1, 0.57, held_out=True))
    send(archive, persona(3), campaign(0.5, role=Role.SUPPORT))
    events = cli("log", "--cell", " Tank Strong", "--json").json["events"]
    assert [event["persona"] for event in events] == [1, 1, 2]
    assert "selected on 70.0%" in events[-1]["reason"]
    assert "shown score goes from 60.0% (10 held-out battles) to 57.0%" in cli("log").out
    assert "did you mean 'tank-strong'" in cli("log", "--cell", "tank-strnog").error


@pytest.mark.parametrize("in_use", [False, True])
def test_restore_works_where_an_open_file_cannot_be_renamed(cli, cheap_archive, monkeypatch, in_use):
    """As on Windows."""

    def rename(path, target):
        if str(path.resolve()) in {each.path for each in psutil.Process().open_files()}:
            raise PermissionError(13, "The file is being used by another process")
        os.rename(path, target)
        return target

    shutil.copy(cheap_archive, FILE)
    monkeypatch.setattr(Path, "rename", rename)
    with ArchiveClient.open(FILE) if in_use else nullcontext():
        ran = cli("restore", cheap_archive)
    assert ("stop what is using it" in ran.err, Path(f"{FILE}.replaced-1").exists()) == (in_use, not in_use)


def test_a_key_is_made_on_a_disk_without_hard_links(archive, monkeypatch):
    monkeypatch.delattr(os, "link")
    assert load_key(FILE) == load_key(FILE)
    assert (sorted(os.listdir()), key_path(FILE).stat().st_mode & 0o777) == ([FILE.name, f"{FILE}.key"], 0o600)


def test_sqlite_takes_the_address_of_a_file_on_a_windows_share(archive):
    """Linux reads //tmp/x as /tmp/x, so the first folder can stand in for the host."""
    address = database._address(PureWindowsPath(f"/{FILE.absolute()}"), "rw")
    with closing(sqlite3.connect(address, uri=True)) as db:
        assert db.execute("SELECT count(*) FROM samples").fetchone() == (40,)


def test_opening_the_file_again_keeps_the_locks_of_this_process(archive):
    locked = "import sqlite3; sqlite3.connect('personas.db', timeout=0).execute('BEGIN EXCLUSIVE')"
    with Store.open(FILE) as store, store.reading():
        with ArchiveClient.open(FILE):
            pass
        assert "locked" in subprocess.run([sys.executable, "-c", locked], capture_output=True, text=True).stderr
