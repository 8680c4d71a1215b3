"""Progress on one scale, from battles that chose nothing: each epoch's champion, and the verdict on the latest."""

import json
from collections import defaultdict
from collections.abc import Iterable

from pydantic import Field

from archive_server import registry
from archive_server.epochs import current_epoch, spec_of
from archive_server.league import champions
from archive_server.models import Model, Score, StoredPersona
from archive_server.scorecard import ByOpponent, Scores, paired_lead, shown_score
from archive_server.sql import Connection, all_rows, one_value
from personas.version import GOLDEN_DIGEST

CHAMPIONS_COMPARED = 6

_DUELS = """
SELECT persona, opponent, count(*), sum(share), max(sum(share * share) - sum(share) * avg(share), 0) FROM duels
WHERE golden_digest = ? AND persona IN (SELECT value FROM json_each(?))
  AND (learner IS NULL OR learner NOT IN (SELECT token FROM learners WHERE set_aside))
GROUP BY persona, opponent
"""
_MET_UNSEEN = """
SELECT DISTINCT persona FROM duels WHERE golden_digest = ? AND +opponent IN (SELECT value FROM json_each(?))
"""


class PanelChange(Model):
    persona: int | None
    text: str


class LeagueEpoch(Model):
    epoch: int
    started: float
    samples: int
    champion: StoredPersona | None
    benchmark: Score | None
    has_ladder: bool
    unseen: Score | None = Field(description="On the unseen part of the epoch's ladder.")
    by_opponent: dict[str, Score]
    joined: list[PanelChange]
    left: list[PanelChange]


class Pairing(Model):
    first: int
    second: int
    score: Score = Field(description="The first's share.")


class SharesAgainst(Model):
    opponent: str
    champion: Score
    starter: Score


class StarterComparison(Model):
    """On the unseen part of the current ladder; without one, on the benchmark."""

    champion: StoredPersona | None
    has_ladder: bool
    starter_id: int | None = Field(description="The best starter's, once it has been posted.")
    starter: Score | None
    gain: Score | None = Field(description="The champion's lead over it.")
    verdict: str
    matchups: list[SharesAgainst]


class UnseenGain(Model):
    champion: StoredPersona
    gain: Score = Field(description="Its lead over the best starter, on the unseen bots that both have met.")


class LeagueReport(StarterComparison):
    epochs: list[LeagueEpoch]
    champions: list[StoredPersona] = Field(description="The latest few, newest first.")
    cross_table: list[Pairing]
    unseen_gains: list[UnseenGain] = Field(
        description="Of each champion that has met the current ladder's, oldest first."
    )
    fought: dict[int, dict[str, int]] = Field(description="The battles of each of them, by named opponent.")


def compared_with_starter(db: Connection) -> StarterComparison:
    """It costs the same however many epochs there are."""
    current, starter = current_epoch(db), one_value(db, "SELECT value FROM meta WHERE name = 'starter'")
    by_epoch = champions(db, current - 1, current) or champions(db, 1, current)
    champion = registry.persona_by_id(db, by_epoch[max(by_epoch)]) if by_epoch else None
    unseen = spec_of(db, current).unseen_by_key if current else {}
    pair = champion.id if champion else 0, starter
    duels = _duels(db, filter(None, pair))
    own, theirs = (_against(duels[each], set(unseen) or None) for each in pair)
    lead = paired_lead(own, theirs)
    gain = Score(mean=0, low=0, high=0, samples=0) if pair[0] == starter else lead.score if lead else None
    return StarterComparison(
        champion=champion,
        has_ladder=bool(unseen),
        starter_id=starter,
        starter=_score(theirs),
        gain=gain,
        verdict=_verdict(champion, gain, "the ladder's unseen bots" if unseen else "the benchmark"),
        matchups=[
            SharesAgainst(
                opponent=unseen[key].name if unseen else key,
                champion=shown_score({}, {key: own[key]}),
                starter=shown_score({}, {key: theirs[key]}),
            )
            for key in sorted(own.keys() & theirs.keys())
        ],
    )


def _duels(db: Connection, personas: Iterable[int], digest: str = GOLDEN_DIGEST) -> dict[int, dict[int | str, Scores]]:
    duels: dict[int, dict[int | str, Scores]] = defaultdict(dict)
    for persona, opponent, *sums in all_rows(db, _DUELS, [digest, str(list(personas))]):
        duels[persona][opponent] = Scores(*sums)
    return duels


def report(db: Connection) -> LeagueReport:
    current, comparison = current_epoch(db), compared_with_starter(db)
    by_epoch = champions(db, 1, current)
    personas = registry.personas_by_id(db, by_epoch.values())
    everyone = list(filter(None, [*personas, comparison.starter_id]))
    duels = _duels(db, everyone)
    # Battles of two behaviour versions are never mixed, but an older release's archive still shows its own.
    scored = duels if duels or not current else _duels(db, everyone, spec_of(db, current).golden_digest)
    changes: dict[tuple[int, str], list[PanelChange]] = defaultdict(list)
    for epoch, kind, persona, reason in all_rows(
        db, "SELECT epoch, kind, persona, reason FROM events WHERE kind IN ('joined', 'left') ORDER BY id"
    ):
        changes[epoch, kind].append(PanelChange(persona=persona, text=reason))
    epochs = []
    for number, started, samples, has_ladder in all_rows(
        db,
        """SELECT number, started, (SELECT sum(samples) FROM cells WHERE epoch = number),
                  json_array_length(spec, '$.unseen') FROM epochs""",
    ):
        champion, unseen = by_epoch.get(number, 0), set(spec_of(db, number).unseen_by_key) if has_ladder else None
        benchmark = _against(scored[champion], None)
        epochs.append(
            LeagueEpoch(
                epoch=number,
                started=started,
                samples=samples,
                champion=personas.get(champion),
                benchmark=_score(benchmark),
                has_ladder=bool(has_ladder),
                unseen=_score(_against(scored[champion], unseen or set())),
                by_opponent={name: shown_score({}, {name: sums}) for name, sums in benchmark.items()},
                joined=changes[number, "joined"],
                left=changes[number, "left"],
            )
        )
    latest = list(dict.fromkeys(by_epoch[epoch] for epoch in sorted(by_epoch, reverse=True)))[:CHAMPIONS_COMPARED]
    cross_table = [
        Pairing(first=first, second=second, score=shown_score({}, {second: duels[first][second]}))
        for place, first in enumerate(latest)
        for second in latest[place + 1 :]
        if second in duels[first]
    ]
    return LeagueReport(
        **dict(comparison),
        epochs=epochs,
        champions=[personas[each] for each in latest],
        cross_table=cross_table,
        unseen_gains=_unseen_gains(db, current, comparison.starter_id) if comparison.has_ladder else [],
        fought={
            persona: {name: sums.samples for name, sums in duels[persona].items() if isinstance(name, str)}
            for persona in everyone
        },
    )


def _unseen_gains(db: Connection, epoch: int, starter: int | None) -> list[UnseenGain]:
    """By champion and not by epoch, since a ladder's epoch lasts as long as the ladder."""
    unseen = set(spec_of(db, epoch).unseen_by_key)
    rows = all_rows(db, _MET_UNSEEN, [GOLDEN_DIGEST, json.dumps(sorted(unseen))])
    personas = registry.personas_by_id(db, [id for (id,) in rows])
    duels = {id: _against(met, unseen) for id, met in _duels(db, personas).items()}
    theirs = duels.pop(starter or 0, {})
    leads = {id: paired_lead(own, theirs) for id, own in sorted(duels.items())}
    return [UnseenGain(champion=personas[id], gain=lead.score) for id, lead in leads.items() if lead]


def _against(duels: ByOpponent, unseen: set[str] | None) -> ByOpponent:
    """Those against these unseen bots, or else against the benchmark."""
    names = (name for name in duels if isinstance(name, str) and not name.startswith("unseen_"))
    return {name: duels[name] for name in (names if unseen is None else sorted(unseen & duels.keys()))}


def _score(duels: ByOpponent) -> Score | None:
    return shown_score({}, duels) if duels else None


def _verdict(champion: StoredPersona | None, gain: Score | None, yardstick: str) -> str:
    if champion is None:
        return "There is no champion yet, so the best starter is the one to use."
    if gain is None:
        return f"{champion.name} has yet to be compared with the best starter: `personas league` does that."
    if not gain.samples:
        return f"The champion, {champion.name}, is still the best starter: nothing bred here has beaten it."
    size = f"{100 * gain.mean:+.1f} points against {yardstick}"
    doubt = f"95% interval {100 * gain.low:+.1f} to {100 * gain.high:+.1f}, from {gain.samples:,} battles each"
    claim = "beats" if gain.low > 0 else "is weaker than" if gain.high < 0 else "cannot be told from"
    return f"The champion, {champion.name}, {claim} the best starter: {size} ({doubt})."
