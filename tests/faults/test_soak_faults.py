"""A soak takes seconds to start, so each test puts one through several faults. The benchmark kills a hundred times."""

import random
import signal
import sqlite3
import sys
import time
from contextlib import closing, contextmanager

import psutil
import pytest

from archive_server.client import ArchiveClient
from archive_server.errors import ArchiveError
from archive_server.models import NewPersona
from soak.epochs import EpochChange, start_epoch
from tests.faults.farm import KEY, check_archive
from tests.faults.lossy_link import lossy_link
from tests.processes import Cluster, assert_all_end, battle_workers, wait_until

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the faults are made with Linux's signals and limits")


def at_a_random_moment():
    time.sleep(random.uniform(0, 0.3))


@contextmanager
def full_disk(command):
    """No file of this process takes another byte."""
    process = psutil.Process(command.pid)
    soft, hard = process.rlimit(psutil.RLIMIT_FSIZE)
    process.rlimit(psutil.RLIMIT_FSIZE, (0, hard))
    yield
    process.rlimit(psutil.RLIMIT_FSIZE, (soft, hard))


def test_a_soak_on_a_file_survives_its_worker_and_a_full_disk_and_resumes_after_kill_9(farm):
    soak = farm.soak()
    soak.wait_for_samples(100)
    at_a_random_moment()
    battle_workers(soak.pid)[0].kill()
    soak.wait_for_samples(100)
    with full_disk(soak):
        soak.wait_to_say("is the disk full?")
    soak.wait_for_samples(100)
    at_a_random_moment()
    soak.end(signal.SIGKILL)
    before = farm.check()

    again = farm.soak()
    again.wait_to_say(f"has {before:,} samples")
    again.wait_for_samples(50)
    report = again.finish(signal.SIGTERM)
    assert farm.check() == before + report["samples"]


def test_a_soak_outlasts_lost_replies_a_killed_server_and_a_new_epoch(farm):
    server = farm.serve()
    with lossy_link(farm.port) as link:
        soak = farm.soak(archive=link.url)
        soak.wait_for_samples(50)
        link.replies_to_lose = 3
        wait_until(lambda: not link.replies_to_lose, "three replies to be lost")
        for away_seconds in (0, 1.5):
            soak.wait_for_samples(50)
            at_a_random_moment()
            server.end(signal.SIGKILL)
            time.sleep(away_seconds)
            server = farm.serve()
        soak.wait_for_samples(50)
        with ArchiveClient.open(farm.url, key=KEY) as archive:
            start_epoch(archive, EpochChange(objective="survival"))
        soak.wait_to_say("Epoch 2 has begun")
        soak.wait_for_samples(100)
        report = soak.finish(signal.SIGINT)
    assert server.end(signal.SIGTERM) == 0
    assert farm.check() == report["samples"]
    assert {epoch for epoch, *_ in farm.acknowledged} == {1, 2}


def test_two_soaks_the_console_and_a_backup_share_one_file(farm, cli, tmp_path):
    soaks = [farm.soak(), farm.soak()]
    server = farm.serve()
    with ArchiveClient.open(farm.url, key=KEY) as console:
        for soak in soaks:
            soak.wait_for_samples(100)
        wait_until(lambda: console.overview().elites, "an elite")
        console.change_settings(mutation_size=0.2)
    before_backup = farm.acknowledged
    assert cli("backup", tmp_path / "copy.db", "--archive", farm.path).status == 0
    samples = sum(soak.finish()["samples"] for soak in soaks)
    assert server.end(signal.SIGTERM) == 0
    assert farm.check() == samples
    assert check_archive(tmp_path / "copy.db", before_backup) <= samples


def test_a_soak_on_dask_survives_a_killed_worker(farm):
    pytest.importorskip("distributed")
    with Cluster() as cluster:
        victim, _ = cluster.add_worker(), cluster.add_worker()
        soak = farm.soak("--scheduler", cluster.address)
        children = wait_until(lambda: battle_workers(victim.pid), "the worker to start a battle process")
        soak.wait_for_samples(150)
        at_a_random_moment()
        victim.kill()
        assert_all_end(children)
        soak.wait_for_samples(150)
        report = soak.finish()
    assert (farm.check(), report["failed_battles"]) == (report["samples"], 0)


def test_the_checks_notice_a_lost_sample_and_a_wrong_elite(farm):
    with pytest.raises(AssertionError, match="missing"):
        check_archive(farm.path, [(1, 1, 0, 5, 0.5)])
    with ArchiveClient.open(farm.path) as archive:
        genome = archive.epoch().spec.panel[0].genome
        persona = archive.pin(NewPersona(genome=genome, skill="weak")).id
    with closing(sqlite3.connect(farm.path)) as db, db:
        db.execute("UPDATE cells SET elite = ? WHERE role = 'tank' AND skill = 'weak'", [persona])
    with pytest.raises(ArchiveError, match="cells and events disagree"):
        check_archive(farm.path, [])
