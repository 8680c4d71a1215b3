"""Runs one command. Once standard input closes, ends everything that it started and removes its workspace.

    python -S watchdog.py WORKSPACE FOLDER COMMAND...

The pipe closes however the host dies, so even a host that is killed outright leaves no bot behind.
This file is run as a script for every battle, so it imports little, and nothing of the project.
"""

import ctypes
import os
import queue
import shutil
import signal
import subprocess
import sys
import threading
from contextlib import suppress

_PR_SET_CHILD_SUBREAPER = 36
_NOT_FOUND = 127


def run(folder: str, command: list[str]) -> int:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)  # children that daemonise stay ours
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    # Windows would look for the program on our own PATH and in our own folder, and not in the bot's.
    program = os.path.join(folder, command[0]) if os.path.dirname(command[0]) else shutil.which(command[0])
    if program is None:
        print(f"cannot run {command[0]}: it is not on the PATH", flush=True)
        return _NOT_FOUND
    try:
        bot = subprocess.Popen([program, *command[1:]], cwd=folder, stdin=subprocess.DEVNULL, start_new_session=True)
    except OSError as error:
        print(f"cannot run {command[0]}: {error.strerror}", flush=True)
        return _NOT_FOUND
    ended: queue.SimpleQueue[int] = queue.SimpleQueue()
    threading.Thread(target=_await_release, args=[ended], daemon=True).start()
    threading.Thread(target=_await_exit, args=[bot, ended], daemon=True).start()
    try:
        return ended.get()
    finally:
        _end_all(bot)


def _await_release(ended: "queue.SimpleQueue[int]") -> None:
    # On Windows a library that loads looks at standard input, and would wait for this read if that were the pipe.
    pipe = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.read(pipe, 1)
    ended.put(0)


def _await_exit(bot: "subprocess.Popen[bytes]", ended: "queue.SimpleQueue[int]") -> None:
    """A script may put the bot in the background and end well; only on Linux can we tell that none is left."""
    if status := bot.wait():
        ended.put(status if status > 0 else 128 - status)
    elif sys.platform == "linux":
        with suppress(ChildProcessError):
            while True:
                os.wait()
        ended.put(0)


def _end_all(bot: "subprocess.Popen[bytes]") -> None:
    if sys.platform != "win32":
        with suppress(OSError):
            os.killpg(bot.pid, signal.SIGKILL)
        bot.wait()
        try:
            os.waitpid(-1, os.WNOHANG)
        except ChildProcessError:
            return
    import site

    site.main()  # we start without the installed packages, which cost more than all the rest and are seldom needed
    import psutil

    for _ in range(20):  # again, in case one forked as it died
        _, processes = psutil.wait_procs(psutil.Process().children(recursive=True), timeout=0)
        if not processes:
            return
        for process in processes:
            with suppress(psutil.Error):
                process.kill()
        psutil.wait_procs(processes, timeout=0.2)


def _remove(workspace: str) -> None:
    shutil.rmtree(workspace, ignore_errors=True)
    for folder, folders, files in os.walk(workspace):  # what is read-only is left, such as a file on Windows
        for path in (os.path.join(folder, name) for name in (*folders, *files)):
            if not os.path.islink(path):
                with suppress(OSError):
                    os.chmod(path, 0o700)
    shutil.rmtree(workspace, ignore_errors=True)


if __name__ == "__main__":
    try:
        sys.exit(run(sys.argv[2], sys.argv[3:]))
    finally:
        _remove(sys.argv[1])
