"""Real soaks and servers around one archive, and the checks that must hold whatever is done to them."""

import json
import os
import signal
import sqlite3
import threading
from collections import Counter
from contextlib import ExitStack, closing
from subprocess import PIPE

from archive_server.client import ArchiveClient
from archive_server.store import Store
from archive_server.tallies import FEW_SAMPLES
from soak.epochs import EpochChange, start_epoch
from soak.opponents.stock import SIMPLE
from tests.faults.witness import MARK
from tests.processes import PATIENCE, assert_all_end, descendants, free_port, python, wait_until

KEY = "the-key-of-the-fault-tests"


def start_cheap_archive(path):
    """One-round battles against two simple bots, so that posts and promotions come thick and fast."""
    with ArchiveClient.open(path, create=True) as archive:
        start_epoch(archive, EpochChange(rounds=1, panel=SIMPLE[:2], from_scratch=True), jobs=1)


class Command:
    def __init__(self, process):
        self.process, self.pid = process, process.pid
        self.acknowledged, self.messages = [], []
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()

    def _listen(self):
        for line in self.process.stderr:
            if line.startswith(MARK):
                self.acknowledged.append(tuple(json.loads(line.removeprefix(MARK))))
            else:
                self.messages.append(line)

    def _wait_for(self, condition, what):
        wait_until(lambda: condition() or self.process.poll() is not None, what)
        assert condition(), f"it ended before {what}: {''.join(self.messages)}"

    def wait_for_samples(self, more=1):
        wanted = len(self.acknowledged) + more
        self._wait_for(lambda: len(self.acknowledged) >= wanted, "more samples were acknowledged")

    def wait_to_say(self, text):
        self._wait_for(lambda: text in "".join(self.messages), f"it said {text!r}")

    def end(self, sent=None):
        """Send the signal, if any, and see the process and all that it started go."""
        family = descendants(self.pid)
        if sent:
            self.process.send_signal(sent)
        status = self.process.wait(PATIENCE)
        assert_all_end(family)
        self._listener.join(PATIENCE)
        assert not self._listener.is_alive(), "an orphan holds its standard error open"
        assert "Traceback" not in "".join(self.messages), "".join(self.messages)
        return status

    def finish(self, sent=signal.SIGTERM):
        """A soak's report, after a clean end."""
        assert self.end(sent) == 0, "".join(self.messages)
        report = json.loads(self.process.stdout.read())
        assert report["samples"] == len(self.acknowledged)
        return report


class Farm(ExitStack):
    def __init__(self, path):
        super().__init__()
        self.path, self.port = path, free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self._commands = []

    def run(self, *arguments):
        environment = {**os.environ, "PERSONAS_KEY": KEY}
        process = python("-m", "tests.faults.witness", *arguments, stdout=PIPE, stderr=PIPE, env=environment)
        self._commands.append(Command(self.enter_context(process)))
        return self._commands[-1]

    def soak(self, *arguments, archive=None):
        where = ("--archive", archive) if archive else ("--archive", self.path, "--port", 0)
        return self.run("soak", "--json", *where, *(arguments or ("--jobs", 1)))

    def serve(self):
        server = self.run("serve", "--archive", self.path, "--port", self.port)
        server.wait_to_say("Ctrl-C")
        return server

    @property
    def acknowledged(self):
        return [sample for command in self._commands for sample in command.acknowledged]

    def check(self):
        """Returns how many samples are stored. A killed soak may leave some that it never heard of."""
        return check_archive(self.path, self.acknowledged)


def check_archive(path, acknowledged):
    with closing(sqlite3.connect(path)) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert db.execute("PRAGMA foreign_key_check").fetchall() == []
        stored = db.execute("SELECT epoch, persona, opponent, seed, share FROM samples").fetchall()
        for table in ("cells", "learners"):
            assert db.execute(f"SELECT total(samples) FROM {table}").fetchone() == (len(stored),), table
        fought = Counter((epoch, persona) for epoch, persona, *_ in stored)
        for table in ("tallies", "standings"):
            rows = db.execute(f"SELECT epoch, persona, sum(samples) FROM {table} GROUP BY 1, 2")
            counted = {(epoch, persona): samples for epoch, persona, samples in rows}
            expected = {key: samples for key, samples in fought.items() if key in counted or samples > FEW_SAMPLES}
            assert counted == expected, table
    assert not Counter(acknowledged) - Counter(stored), "acknowledged samples are missing"
    # The probes of a batch share their seeds. This also finds a battle that is stored again under another epoch.
    assert len({(persona, opponent, seed) for _, persona, opponent, seed, _ in stored}) == len(stored), (
        "a battle is stored twice"
    )
    with Store.open(path) as store:
        overview = store.overview()
        scored = {cell: elite.persona.id for cell, elite in overview.elites.items() if elite.epoch == overview.epoch}
        assert scored == store.recomputed_elites()
    return len(stored)
