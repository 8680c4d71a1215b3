"""Puts the epochs' champions on one scale, by battles that choose nothing: against the benchmark, and each other."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations

import numpy as np

from archive_server.bodies import DuelPost
from archive_server.client import ArchiveClient
from archive_server.league import LeagueReport
from archive_server.models import SEED_LIMIT, Duel
from personas.errors import PersonasError
from personas.persona import Persona
from personas.version import GOLDEN_DIGEST
from soak.opponents.bout import Bout
from soak.opponents.stock import BENCHMARK
from soak.search.activity import Match, Matches
from soak.who import from_profile

BATTLES = 10  # for each champion, against each opponent
_DUELS_PER_POST = 200


def missing_duels(report: LeagueReport, battles: int) -> Iterator[tuple[int, int | str]]:
    """A champion's id, and another's or a benchmark opponent's name. The newest come first."""
    champions = {each.champion.id: each.by_opponent for each in reversed(report.epochs) if each.champion}
    for champion, scores in champions.items():
        for opponent in BENCHMARK:
            fought = scores[opponent.name].samples if opponent.name in scores else 0
            yield from [(champion, opponent.name)] * (battles - fought)
    met = {(each.first, each.second): each.score.samples for each in report.cross_table}
    for pair in combinations([each.id for each in report.champions], 2):
        yield from [pair] * (battles - met.get(pair, 0))


def fight_duels(
    archive: ArchiveClient, duels: list[tuple[int, int | str]], rng: np.random.Generator, learner: str | None = None
) -> Matches:
    """In the classic format, whatever the epoch's, and on seeds that no sample has."""
    personas: dict[int | str, Persona] = {opponent.name: opponent for opponent in BENCHMARK}
    for id in {side for duel in duels for side in duel} - personas.keys():
        profile = archive.profile(id)
        with suppress(PersonasError):  # it uses a part that this install lacks
            personas[id] = from_profile(profile).persona
    duels = [duel for duel in duels if personas.keys() >= set(duel)]
    for start in range(0, len(duels), _DUELS_PER_POST):
        batch = duels[start : start + _DUELS_PER_POST]
        seeds = rng.integers(SEED_LIMIT, 2 * SEED_LIMIT, len(batch)).tolist()
        matches = [Match(Bout(personas[a], personas[b], seed=seed)) for (a, b), seed in zip(batch, seeds, strict=True)]
        yield matches
        fought = [
            Duel(persona=persona, opponent=opponent, seed=match.bout.seed, share=match.result.share)
            for (persona, opponent), match in zip(batch, matches, strict=True)
        ]
        archive.post_duels(DuelPost(golden_digest=GOLDEN_DIGEST, learner=learner, duels=fought))
