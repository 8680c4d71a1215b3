"""Errors that a user can act on."""

from collections.abc import Iterable
from difflib import get_close_matches


class PersonasError(Exception):
    """One line that names the cause. The command line prints it without a traceback."""


def suggestion(word: str, known: Iterable[str]) -> str:
    """The tail of an "unknown name" message: the nearest known name, or nothing."""
    by_folded_name = {name.casefold(): name for name in known}
    nearest = get_close_matches(word.casefold(), by_folded_name, n=1, cutoff=0.5)
    return f"; did you mean {by_folded_name[nearest[0]]!r}?" if nearest else ""
