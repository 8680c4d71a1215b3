"""A booted bot's processes, and the tail of what they printed."""

import os
import subprocess
import sys
import threading
from pathlib import Path

from soak.spar.folder import BotFolder

_KEEPER = Path(__file__).with_name("keeper.py")
_KEPT_BYTES = 8192


class BotProcess:
    def __init__(self, folder: BotFolder, server_url: str) -> None:
        self._keeper = subprocess.Popen(
            [sys.executable, "-P", str(_KEEPER), *folder.command],
            cwd=folder.path,
            env=folder.environment(server_url),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,  # Ctrl-C is for the host, which then ends the bot
        )
        self._tail = b""
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def _read(self) -> None:
        assert self._keeper.stdout is not None
        with self._keeper.stdout as pipe:
            while chunk := os.read(pipe.fileno(), 65536):
                self._tail = (self._tail + chunk)[-_KEPT_BYTES:]

    @property
    def output(self) -> str:
        return self._tail.decode(errors="replace")

    def exit_status(self, patience: float = 0.0) -> int | None:
        """None while the bot runs."""
        try:
            return self._keeper.wait(patience)
        except subprocess.TimeoutExpired:
            return None

    def stop(self) -> None:
        """Returns once no process of the bot is left."""
        assert self._keeper.stdin is not None
        self._keeper.stdin.close()
        self._keeper.wait()
        self._reader.join(1)
