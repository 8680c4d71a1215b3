import os
import subprocess
import sys
from contextlib import ExitStack

import psutil
import pytest

from soak.opponents.classic.core import on_a_core_of_its_own


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux lets us choose a core")
def test_no_two_battles_are_held_to_one_core_and_one_too_many_gets_them_all(monkeypatch):
    monkeypatch.setattr(
        "soak.opponents.classic.core._CLAIM", f"\0test-{os.getpid()}-"
    )  # apart from other tests' battles
    allowed, held = os.sched_getaffinity(0), []
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as child, ExitStack() as battles:
        for _ in range(len(allowed) + 1):
            battles.enter_context(on_a_core_of_its_own(psutil.Process(child.pid)))
            held.append(os.sched_getaffinity(child.pid))
    assert sorted(map(list, held[:-1])) == [[core] for core in sorted(allowed)] and held[-1] == allowed
