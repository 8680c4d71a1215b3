"""Gauntlets, kept by the name and content hash of who ran them. They promote nothing.

Their recordings are too large for the file, and lie in a folder beside it.
"""

from pathlib import Path
from typing import Annotated

from pydantic import Field

from archive_server.locations import is_url, path_of
from archive_server.models import Count, Figure, Fraction, Model, Name, Token, Word
from archive_server.sql import Connection, all_rows

MAX_GAUNTLET_BATTLES = 500  # against each opponent
MAX_GAUNTLET_ROWS = 100

Text = Annotated[str, Field(max_length=1000)]
RecordingName = Annotated[str, Field(pattern=r"^[a-z0-9-]{1,80}\.battle\.gz$", description="In `recordings_folder`.")]


class GauntletRow(Model):
    """Shares are from the side of the one who ran the gauntlet."""

    opponent: Name
    identity: Name = Field(description="The opponent's genome hash and skill, by which two gauntlets are compared.")
    description: Text = Field(description="How the opponent played, in words.")
    share: Fraction
    low: Fraction
    high: Fraction
    shares: list[Fraction] = Field(min_length=1, max_length=MAX_GAUNTLET_BATTLES)
    predicted: Fraction | None = Field(description="From the opponent's strength against stock opponents.")
    recording: RecordingName | None


class EvenMatch(Model):
    persona: Name
    skill: Fraction | None = Field(description="None if no skill gives an even match.")
    low: Fraction
    high: Fraction
    battles: Count
    text: Text


class Moment(Model):
    recording: RecordingName
    round: Count
    turn: Count
    text: Text = Field(description="What happens there.")


class Finding(Model):
    topic: Word
    weak: bool
    text: Text
    figures: dict[Name, Figure] = Field(max_length=MAX_GAUNTLET_ROWS)
    points: Figure | None = Field(
        default=None, description="Of the gauntlet's share, out of 100, that a cure might gain."
    )
    moment: Moment | None = None
    worst: list[RecordingName] = Field(default=[], max_length=8, description="The rows in which it costs most.")


class Gauntlet(Model):
    id: Token = Field(description="That of its trial.")
    name: Name
    content_hash: Token = Field(description="Of a bot's files, or of a persona's identity.")
    is_bot: bool
    time: float = Field(ge=0, le=1e11)
    golden_digest: str = Field(max_length=200)
    rounds: Count
    seed: int = Field(ge=0, lt=2**63)
    finished: bool
    share: Fraction = Field(description="Every opponent weighs the same.")
    low: Fraction
    high: Fraction
    rows: list[GauntletRow] = Field(min_length=1, max_length=MAX_GAUNTLET_ROWS, description="Worst first.")
    even: EvenMatch | None
    findings: list[Finding] = Field(max_length=32)
    measures: dict[Word, Figure] = Field(max_length=32)

    @property
    def leads(self) -> list[Finding]:
        """The weaknesses; or if there is none, the finding with the most to gain."""
        costed = [each for each in self.findings if each.points]
        weak = [each for each in self.findings if each.weak]
        return weak or sorted(costed, key=lambda each: each.points or 0)[-1:]

    @property
    def battles(self) -> int:
        return sum(len(row.shares) for row in self.rows) + (self.even.battles if self.even else 0)


def recordings_folder(location: str | Path, gauntlet: str) -> Path:
    """Beside an archive's file. With a server's address, they stay where the gauntlet was run."""
    archive = "personas" if is_url(location) else path_of(location)
    return Path(f"{archive}.recordings", gauntlet)


def insert(db: Connection, gauntlet: Gauntlet) -> int:
    """A gauntlet that has gone on takes the place of its earlier report."""
    for earlier in latest(db, None, gauntlet.id, 1):
        if earlier.battles < gauntlet.battles:
            db.execute("DELETE FROM gauntlets WHERE token = ?", [gauntlet.id])
    row = (gauntlet.id, gauntlet.name, gauntlet.content_hash, gauntlet.model_dump_json())
    return db.execute("INSERT OR IGNORE INTO gauntlets VALUES (NULL, ?, ?, ?, ?)", row).rowcount


def latest(db: Connection, name: str | None, token: str | None, limit: int) -> list[Gauntlet]:
    rows = all_rows(
        db,
        """SELECT report FROM gauntlets WHERE name = coalesce(?, name) AND token = coalesce(?, token)
           ORDER BY id DESC LIMIT ?""",
        (name, token, limit),
    )
    return [Gauntlet.model_validate_json(report) for (report,) in rows]
