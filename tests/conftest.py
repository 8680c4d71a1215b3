"""What every test gets: a folder of its own to run in, none of the user's settings, and the command line."""

import json
import os
import signal
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from console.cli.app import run

CHECKOUT = Path(__file__).resolve().parent.parent
RECORDINGS = CHECKOUT.parent / "shared" / "tank-royale"

settings.register_profile(
    "personas", derandomize=True, deadline=None, database=None, max_examples=50, suppress_health_check=list(HealthCheck)
)
settings.load_profile("personas")

# Child processes (`python -m console`) must run this checkout, whatever folder they start in.
os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(CHECKOUT), os.environ.get("PYTHONPATH")]))
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
for setting in ("PERSONAS_ARCHIVE", "PERSONAS_KEY", "PERSONAS_PARTS", "SERVER_URL", "SERVER_SECRET"):
    os.environ.pop(setting, None)
# Under `nohup`, or in a script's background, children would inherit these ignored. They do not inherit a handler.
for number in (signal.SIGHUP, signal.SIGINT) if os.name == "posix" else ():
    if signal.getsignal(number) == signal.SIG_IGN:
        signal.signal(number, lambda *_: None)


@pytest.fixture(autouse=True)
def _run_in_own_folder(tmp_path, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("PERSONAS_STATE", str(tmp_path_factory.mktemp("state")))
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def recordings():
    """The full set of official recordings, where it lies beside the checkout."""
    if not RECORDINGS.is_dir():
        pytest.skip("the full set of recordings is not beside this checkout")
    return RECORDINGS


@dataclass(frozen=True)
class Ran:
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)

    @property
    def error(self):
        """The one line of a command that must have failed."""
        assert self.status != 0, self.out
        (line,) = [line for line in self.err.splitlines() if line.startswith("error: ")]
        return line


@pytest.fixture
def cli(capsys):
    """Runs a command line in this process: `cli("grid", "--json").json`."""

    def run_command(*arguments):
        capsys.readouterr()
        status = run([str(argument) for argument in arguments])
        return Ran(status, *capsys.readouterr())

    return run_command
