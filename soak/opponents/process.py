"""A booted bot's processes, and the tail of what they printed."""

import os
import shutil
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

from personas.errors import PersonasError
from soak.opponents.folder import BotFolder
from soak.opponents.workspace import copy_folder, environment

_WATCHDOG = Path(__file__).with_name("watchdog.py")
_KEPT_BYTES = 8192


class BotProcess:
    def __init__(self, folder: BotFolder, server_url: str, *, in_place: bool) -> None:
        workspace = Path(tempfile.mkdtemp(prefix="personas-bot-"))
        try:
            self._watchdog = subprocess.Popen(
                [sys.executable, "-P", str(_WATCHDOG), str(workspace), *folder.command],
                cwd=folder.path if in_place else copy_folder(folder.path, workspace),
                env=environment(folder, workspace, server_url),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                start_new_session=True,  # Ctrl-C is for the host, which then ends the bot
            )
        except BaseException as error:
            shutil.rmtree(workspace, ignore_errors=True)
            if isinstance(error, OSError):
                raise PersonasError(f"cannot start the bot in {folder.path}: {error}") from None
            raise
        self._tail = b""
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def _read(self) -> None:
        assert self._watchdog.stdout is not None
        with self._watchdog.stdout as pipe:
            while chunk := os.read(pipe.fileno(), 65536):
                self._tail = (self._tail + chunk)[-_KEPT_BYTES:]

    @property
    def output(self) -> str:
        return self._tail.decode(errors="replace")

    def exit_status(self, seconds: float = 0.0) -> int | None:
        """None while the bot runs."""
        try:
            return self._watchdog.wait(seconds)
        except subprocess.TimeoutExpired:
            return None

    def stop(self) -> None:
        """Returns once no process of the bot is left, nor its workspace."""
        assert self._watchdog.stdin is not None
        self._watchdog.stdin.close()
        self._watchdog.wait()
        self._reader.join(1)
