"""Holds a JVM to one core. Robocode hands each turn from thread to thread, which takes a third longer between cores."""

import os
import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psutil

_CLAIM = "\0personas-core-"


@contextmanager
def on_a_core_of_its_own(process: psutil.Process) -> Iterator[None]:
    """It gets every core if other battles have claimed them all. Only Linux lets us choose."""
    if sys.platform != "linux":
        yield
        return
    with socket.socket(socket.AF_UNIX) as claim:
        cores = _claim_a_core(claim)
        with suppress(psutil.Error):
            for thread in process.threads():
                with suppress(OSError):  # it has ended
                    os.sched_setaffinity(thread.id, cores)
        yield


def _claim_a_core(claim: socket.socket) -> set[int]:
    """The socket is only a name that no other process can take, and that is free again however this one ends."""
    allowed, here = os.sched_getaffinity(0), psutil.Process().cpu_num()
    for core in sorted(allowed, key=lambda each: each != here):  # the system has just found ours the least busy
        with suppress(OSError):
            claim.bind(f"{_CLAIM}{core}")
            return {core}
    return allowed
