"""Wording that messages share."""


def counted(number: int, noun: str) -> str:
    """As in "1 round" and "1,200 rounds"."""
    return f"{number:,} {noun}{'s' * (number != 1)}"
