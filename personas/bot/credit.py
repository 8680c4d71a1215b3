"""Whose an exported bot is, and on what terms."""

import re
from dataclasses import dataclass

from personas.errors import PersonasError

RUMBLE_LICENSES = ("MIT", "Apache-2.0", "BSD-3-Clause", "GPL-3.0-or-later")
# The official API's limits.
_MOST_AUTHORS = 5
_LONGEST_AUTHOR = 50


@dataclass(frozen=True)
class Credit:
    authors: tuple[str, ...] = ()
    license: str | None = None
    version: str | None = None
    name_is_given: bool = False  # so the bot must bear it, and not one that is free

    def __post_init__(self) -> None:
        object.__setattr__(self, "authors", tuple(author.strip() for author in self.authors))
        if len(self.authors) > _MOST_AUTHORS:
            raise PersonasError(f"a bot has at most {_MOST_AUTHORS} authors, not {len(self.authors)}")
        for author in self.authors:
            if not (0 < len(author.encode("utf-16-le", "replace")) // 2 <= _LONGEST_AUTHOR and author.isprintable()):
                raise PersonasError(
                    f"an author must be 1 to {_LONGEST_AUTHOR} printable characters, not {author!r:.70}"
                )
        if self.license is not None:
            if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9.+-]{0,63}", word := self.license.strip()):
                raise PersonasError(f"a licence must be an SPDX identifier, such as MIT, not {self.license!r:.70}")
            spelt = {known.casefold(): known for known in RUMBLE_LICENSES}
            object.__setattr__(self, "license", spelt.get(word.casefold(), word))
        if self.version is not None:
            # It is part of a jar's name, and both games split a bot's full name at its spaces.
            if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9.-]{0,19}", word := self.version.strip()):
                raise PersonasError(f"a version must be 1 to 20 letters, digits, dots and hyphens, not {word!r:.40}")
            object.__setattr__(self, "version", word)


NO_CREDIT = Credit()
