"""Trials: A/B tests, ladders, gauntlets and tunes, with each battle that they have fought. They promote nothing.

A battle is filed under a hash of its bout, so any trial that plans the same bout finds it. What a result or a report
holds is the business of whoever fought it.
"""

import zlib
from typing import Annotated, Literal

from pydantic import Field
from pydantic_core import from_json

from archive_server.models import Count, Model, Token
from archive_server.sql import Connection, all_rows, one_value

MAX_BATTLES_PER_POST = 50

Kind = Literal["ab", "ladder", "gauntlet", "tune", "order"]
Time = Annotated[float, Field(ge=0, le=1e11)]
Line = Annotated[str, Field(max_length=500)]
Json = Annotated[str, Field(max_length=2**17)]


class StoredTrial(Model):
    id: Token = Field(description="A hash of the plan and the seed.")
    kind: Kind
    plan: Token = Field(description="A hash of who fights whom, and how, without the seed or the number of battles.")
    seed: int = Field(ge=0, lt=2**63)
    title: Line
    time: Time = Field(description="When it was last worked on.")
    seconds: Time = Field(default=0, description="Spent on it, over all its runs.")
    battles: Count = 0
    sizes: list[Time] = Field(default=[], max_length=1000, description="Each size that it has reached.")
    finished: bool = False
    summary: Line = ""
    progress: Line = Field(default="", description="How far it has come, in words. Empty once its run has ended.")
    part_done: float = Field(default=0, ge=0, le=1, description="Of what `progress` counts.")
    report: str = Field(default="", max_length=2**24, description="As JSON. A list of trials leaves it out.")


class TrialBattle(Model):
    bout: Token
    result: Json
    note: Json = Field(default="", description="What the trial was asking, where its plan does not say.")


class TrialPost(Model):
    trial: StoredTrial
    battles: list[TrialBattle] = Field(max_length=MAX_BATTLES_PER_POST)


class TrialId(Model):
    id: Token


def insert(db: Connection, post: TrialPost) -> int:
    """A post without a report leaves the stored one."""
    trial = post.trial
    about, report = trial.model_dump_json(exclude={"report"}), trial.report.encode()
    number = one_value(
        db,
        """INSERT INTO trials VALUES (NULL, ?, ?, ?, ?, ?) ON CONFLICT (token) DO UPDATE
           SET time = excluded.time, about = excluded.about, report = coalesce(excluded.report, report) RETURNING id""",
        (trial.id, trial.plan, trial.time, about, zlib.compress(report) if report else None),
    )
    db.executemany(
        "INSERT INTO trial_battles VALUES (NULL, ?, ?, ?, ?) ON CONFLICT (bout) DO UPDATE SET result = excluded.result",
        [(number, each.bout, zlib.compress(each.result.encode()), each.note) for each in post.battles],
    )
    return len(post.battles)


def latest(db: Connection, token: str | None, plan: str | None, limit: int) -> list[StoredTrial]:
    """Newest first. Only a trial that is asked for by its id comes with its report."""
    rows = all_rows(
        db,
        """SELECT about, iif(token = :token, report, NULL) FROM trials
           WHERE token = coalesce(:token, token) AND plan = coalesce(:plan, plan) ORDER BY time DESC LIMIT :limit""",
        {"token": token, "plan": plan, "limit": limit},
    )
    return [
        StoredTrial(**from_json(about), report=zlib.decompress(report).decode() if report else "")
        for about, report in rows
    ]


def battles(db: Connection, token: str | None, bout: str | None, skip: int, limit: int) -> list[TrialBattle]:
    """The battle of one bout, or else those that a trial fought, in order."""
    where = "bout = :bout" if bout else "trial = (SELECT id FROM trials WHERE token = :token)"
    rows = all_rows(
        db,
        f"SELECT bout, result, note FROM trial_battles WHERE {where} ORDER BY id LIMIT :limit OFFSET :skip",
        {"token": token, "bout": bout, "limit": limit, "skip": skip},
    )
    return [TrialBattle(bout=bout, result=zlib.decompress(result).decode(), note=note) for bout, result, note in rows]


def forget(db: Connection, token: str) -> int:
    db.execute("DELETE FROM gauntlets WHERE token = ?", [token])
    return db.execute("DELETE FROM trials WHERE token = ?", [token]).rowcount
