"""A booted bot's processes, and the start and the tail of what they printed."""

import os
import shutil
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

from personas.children import beyond_ctrl_c
from personas.errors import PersonasError
from soak.opponents.folder import BotFolder
from soak.opponents.workspace import copy_bot, environment

_WATCHDOG = Path(__file__).with_name("watchdog.py")
_KEPT_BYTES = 8192


class BotProcess:
    """Runs from a fresh copy of the bot's files, unless it is given one. `variables` join its environment."""

    def __init__(self, bot: BotFolder, variables: dict[str, str], copy: Path | None = None) -> None:
        workspace = Path(tempfile.mkdtemp(prefix="personas-bot-")).resolve()
        try:
            copy = copy or copy_bot(bot, workspace)
            self._watchdog = subprocess.Popen(
                [sys.executable, "-PS", str(_WATCHDOG), str(workspace), str(copy), *bot.command],
                cwd=workspace.parent,  # Windows removes no folder that a process is in
                env=environment(bot, copy, workspace, variables),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                **beyond_ctrl_c(),
            )
        except BaseException as error:
            shutil.rmtree(workspace, ignore_errors=True)
            if isinstance(error, OSError):
                raise PersonasError(f"cannot start the bot in {bot.path}: {error}") from None
            raise
        self._head = self._tail = b""
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def _read(self) -> None:
        assert self._watchdog.stdout is not None
        with self._watchdog.stdout as pipe:
            while chunk := os.read(pipe.fileno(), 65536):
                self._head += chunk[: _KEPT_BYTES - len(self._head)]
                self._tail = (self._tail + chunk)[-_KEPT_BYTES:]

    @property
    def first_output(self) -> str:
        return self._head.decode(errors="replace")

    @property
    def output(self) -> str:
        return self._tail.decode(errors="replace").replace("\r\n", "\n")

    def exit_status(self, seconds: float = 0.0) -> int | None:
        """None while the bot runs."""
        self._reader.join(seconds)  # it ends with the watchdog, and `wait` would only poll for that
        return self._watchdog.poll() if self._reader.is_alive() else self._watchdog.wait()

    def stop(self) -> None:
        """Returns once no process of the bot is left, nor its workspace."""
        assert self._watchdog.stdin is not None
        self._watchdog.stdin.close()
        self._watchdog.wait()
        self._reader.join(1)
