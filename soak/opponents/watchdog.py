"""Runs one command. Once standard input closes, ends everything that it started and removes its workspace.

The pipe closes however the host dies, so even a host that is killed outright leaves no bot behind.
This file is run as a script, and imports nothing of the project.
"""

import ctypes
import os
import shutil
import signal
import subprocess
import sys
import threading
from contextlib import suppress

import psutil

_PR_SET_CHILD_SUBREAPER = 36
_NOT_FOUND = 127


def run(command: list[str]) -> int:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)  # children that daemonise stay ours
    released = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    threading.Thread(target=lambda: (os.read(0, 1), released.set()), daemon=True).start()  # type: ignore[func-returns-value]
    try:
        bot = subprocess.Popen(command, stdin=subprocess.DEVNULL, start_new_session=True)
    except OSError as error:
        print(f"cannot run {command[0]}: {error.strerror}", flush=True)
        return _NOT_FOUND
    try:
        while not released.wait(0.1):
            status = bot.poll()
            # A script may put the bot in the background and end well; only on Linux can we tell that none is left.
            if status or (status == 0 and sys.platform == "linux" and not _descendants()):
                return status if status >= 0 else 128 - status
        return 0
    finally:
        _end_all(bot.pid)


def _descendants() -> list[psutil.Process]:
    _, alive = psutil.wait_procs(psutil.Process().children(recursive=True), timeout=0)
    return alive


def _end_all(group: int) -> None:
    if sys.platform != "win32":
        with suppress(OSError):
            os.killpg(group, signal.SIGKILL)
    for _ in range(20):  # again, in case one forked as it died
        processes = _descendants()
        if not processes:
            return
        for process in processes:
            with suppress(psutil.Error):
                process.kill()
        psutil.wait_procs(processes, timeout=0.2)


if __name__ == "__main__":
    try:
        sys.exit(run(sys.argv[2:]))
    finally:
        shutil.rmtree(sys.argv[1], ignore_errors=True)
