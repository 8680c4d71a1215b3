"""The `personas` executable."""

import gc
import io
import os
import sys

INTERRUPTED = 130


def main() -> None:
    # Battles fill the cores themselves; idle BLAS threads would only spin beside them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports make a great many objects and no garbage. Collecting less often saves a fifth of a short command.
    gc.set_threshold(10_000)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a bot's name may not fit the output's encoding
    try:
        from console.cli.app import run  # imported here so that an early Ctrl-C is clean too

        status = run(sys.argv[1:])
        sys.stdout.flush()
    except KeyboardInterrupt:
        status = INTERRUPTED
    except BrokenPipeError:
        # The reader has left. Python flushes again on exit, and that must go nowhere.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = 1
    gc.freeze()  # nor is there any need to look through them all on the way out
    sys.exit(status)


if __name__ == "__main__":
    main()
