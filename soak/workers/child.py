"""A worker process: proves its behaviour, then runs the tasks that arrive on standard input."""

import os
import pickle
import queue
import signal
import sys
import threading
from functools import partial
from typing import IO, Any

from personas.errors import PersonasError
from soak.workers.supervisor import Parent, Proof, Reply, relay, send


def _listen(requests: IO[bytes], inbox: "queue.SimpleQueue[Any]") -> None:
    relay(requests, inbox)
    # The pipe closes however the parent ends, kill -9 included. Battles release the GIL, so this runs in mid-battle.
    os._exit(0)


def _one_line(error: Exception) -> str:
    return " ".join(f"{type(error).__name__}: {error}".split())


def _prove() -> Proof | str:
    try:
        from personas.version import BEHAVIOUR_VERSION
        from soak.workers.golden import golden_digest

        return Proof(BEHAVIOUR_VERSION, golden_digest())
    except Exception as error:
        return _one_line(error)


def _run(task: bytes, parent: Parent) -> Reply:
    try:
        return Reply(pickle.dumps(pickle.loads(task)(parent)))
    except PersonasError as error:
        return Reply(failure=f"failed ({error})")
    except Exception as error:
        return Reply(failure=f"crashed ({_one_line(error)})")


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    requests = os.fdopen(os.dup(sys.stdin.fileno()), "rb")
    # On Windows, NumPy's libraries look at standard input as they load, and would wait for our read of the pipe.
    os.dup2(os.open(os.devnull, os.O_RDONLY), sys.stdin.fileno())
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # a stray print must not land among the replies
    inbox: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=[requests, inbox], daemon=True).start()
    parent = Parent(listen=lambda seconds: inbox.get(timeout=seconds), tell=partial(send, replies))
    try:
        send(replies, _prove())
        while True:
            send(replies, _run(inbox.get(), parent))
    except BrokenPipeError:
        os._exit(0)


if __name__ == "__main__":
    main()
