"""Helpers for tests that start, watch and kill real processes."""

import contextlib
import socket
import subprocess
import sys
import time

import psutil

# Generous, since only a failing test waits this long and a cold compile may be under way.
PATIENCE = 180


def wait_until(condition, what, seconds=PATIENCE):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.05)
    return value


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def descendants(pid=None):
    try:
        return psutil.Process(pid).children(recursive=True)
    except psutil.NoSuchProcess:
        return []


def battle_workers(pid=None):
    found = []
    for process in descendants(pid):
        with contextlib.suppress(psutil.NoSuchProcess):
            if "soak.workers.child" in process.cmdline():
                found.append(process)
    return found


def assert_all_end(processes):
    wait_until(lambda: not any(map(is_alive, processes)), f"orphans to end: {processes}", seconds=30)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextlib.contextmanager
def python(*arguments, **options):
    """A Python process that is gone, with all its descendants, when the block ends."""
    with subprocess.Popen([sys.executable, *map(str, arguments)], text=True, **options) as process:
        try:
            yield process
        finally:
            family = descendants(process.pid) if process.poll() is None else []
            process.kill()
            for member in family:
                with contextlib.suppress(psutil.NoSuchProcess):
                    member.kill()


class Cluster(contextlib.ExitStack):
    """A real Dask scheduler on loopback, started as the docs say."""

    def __enter__(self):
        port = free_port()
        self.address = f"tcp://127.0.0.1:{port}"
        self.scheduler = self._dask("scheduler", "--port", port, "--dashboard-address", "127.0.0.1:0")
        return self

    def add_worker(self, *extra, threads=1, **options):
        """Without a nanny, so that a killed worker stays dead."""
        arguments = self.address, "--nthreads", threads, "--no-nanny", "--dashboard-address", "127.0.0.1:0"
        return self._dask("worker", *arguments, *extra, **options)

    def _dask(self, *arguments, **options):
        command = "-m", "dask", *arguments, "--host", "127.0.0.1", "--no-dashboard"
        return self.enter_context(python(*command, stderr=subprocess.DEVNULL, **options))
