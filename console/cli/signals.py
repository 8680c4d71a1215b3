"""The signals that end a command which runs until it is told to stop."""

import os
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_STANDARD_OUTPUTS = (1, 2)


def interrupt() -> None:
    raise KeyboardInterrupt


def stop_or_interrupt(stop: threading.Event) -> Callable[[], None]:
    """The first signal asks the command to stop, and a second interrupts it."""
    return lambda: interrupt() if stop.is_set() else stop.set()


@contextmanager
def on_stop_signals(action: Callable[[], None]) -> Iterator[None]:
    """Ctrl-C, SIGTERM, and the SIGHUP of a closed terminal unless `nohup` has turned that off."""
    terminals = [output for output in _STANDARD_OUTPUTS if os.isatty(output)]

    def hang_up(number: int, _: object) -> None:
        signal.signal(number, signal.SIG_IGN)  # the shell and the system each send one
        with open(os.devnull, "wb") as nowhere:
            for terminal in terminals:  # or the last report would fail
                os.dup2(nowhere.fileno(), terminal)
        action()

    earlier = {number: signal.signal(number, lambda *_: action()) for number in (signal.SIGINT, signal.SIGTERM)}
    if os.name == "posix" and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        earlier[signal.SIGHUP] = signal.signal(signal.SIGHUP, hang_up)
    try:
        yield
    finally:
        for number, handler in earlier.items():
            if signal.getsignal(number) != signal.SIG_IGN:
                signal.signal(number, handler)
