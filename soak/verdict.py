"""Plans the duels that put champions and the best starter on one scale. They choose nothing."""

from dataclasses import dataclass, replace
from itertools import chain, combinations

import numpy as np

from archive_server.bodies import DuelPost
from archive_server.client import ArchiveClient
from archive_server.league_report import LeagueReport
from archive_server.models import SEED_LIMIT, Duel
from personas.game.setup import DUEL, GAMES
from personas.persona import Persona
from personas.version import GOLDEN_DIGEST
from soak.epochs import benchmark_of, opponents_of
from soak.formats import FORMATS
from soak.opponents.bout import Bout, Opponent
from soak.opponents.games import side_in
from soak.roster import champion_cell
from soak.who import as_candidate, runnable, starter

BATTLES = 10  # for each champion, against each benchmark opponent
Pairing = tuple[int, int | str]  # a persona's id; and another's, a benchmark opponent's name or an unseen bot's key


def enter_starter(archive: ArchiveClient) -> None:
    """Stores this release's best starter, with the epoch's thinking time, as the one that a champion is to beat."""
    if archive.overview().champion:
        spec = archive.epoch().spec
        shipped = starter(champion_cell() if GAMES[spec.game] is DUEL else GAMES[spec.game]).persona
        best = as_candidate(replace(shipped, genome=shipped.genome.replace(spec.thinking)), "starter")
        archive.post_duels(DuelPost(golden_digest=GOLDEN_DIGEST, starter=best, duels=[]))


def missing_pairings(archive: ArchiveClient, battles: int | None = None, for_verdict: int = 0) -> list[Pairing]:
    """So that each has `battles`. The verdict's come first, and are at least `for_verdict` in all."""
    if not archive.overview().champion:
        return []
    spec = archive.epoch().spec
    game = GAMES[spec.game]
    report, benchmark = archive.league(), list(benchmark_of(game))
    yardstick, usual = list(spec.unseen_by_key) or benchmark, BATTLES if battles is None else battles
    # A ladder has many bots, and they are slow, so each is met only as often as gives as many battles in all.
    each = -(-max(BATTLES * len(benchmark), for_verdict // 2) // len(yardstick)) if battles is None else battles
    compared = list(dict.fromkeys(filter(None, (report.champions[0].id, report.starter_id))))
    met = {(pair.first, pair.second): pair.score.samples for pair in report.cross_table}
    pairs = combinations([champion.id for champion in report.champions] if game.sides == 2 else [], 2)
    others = [persona for persona in report.fought if spec.unseen or persona not in compared]
    return [
        *_lacking(report, compared, yardstick, each),
        *_lacking(report, others, benchmark, usual),
        *(pair for pair in pairs for _ in range(usual - met.get(pair, 0))),
    ]


def _lacking(report: LeagueReport, personas: list[int], opponents: list[str], battles: int) -> list[Pairing]:
    """In rounds, so that any first part of them can be compared."""
    every = ((turn, persona, name) for turn in range(battles) for name in opponents for persona in personas)
    return [(persona, name) for turn, persona, name in every if report.fought[persona].get(name, 0) <= turn]


@dataclass(frozen=True)
class PlannedDuel:
    pairing: Pairing
    bout: Bout

    def post(self, archive: ArchiveClient, share: float, learner: str | None = None) -> None:
        duel = Duel(persona=self.pairing[0], opponent=self.pairing[1], seed=self.bout.seed, share=share)
        archive.post_duels(DuelPost(golden_digest=GOLDEN_DIGEST, learner=learner, duels=[duel]))


def planned(archive: ArchiveClient, pairings: list[Pairing], rng: np.random.Generator) -> list[PlannedDuel]:
    """On seeds that no sample has. Against personas they are in the game's usual format, whatever the epoch's."""
    spec, sides = archive.epoch().spec, set(chain(*pairings))
    game, unseen = GAMES[spec.game], {key: member for key, member in spec.unseen_by_key.items() if key in sides}
    named: dict[int | str, Opponent] = dict(zip(unseen, opponents_of(spec, unseen.values()), strict=True))
    named.update(benchmark_of(game).items())
    for profile in (archive.profile(side) for side in sides if isinstance(side, int)):
        if genome := runnable(profile.genome):
            named[profile.persona.id] = side_in(game, Persona(genome, name=profile.persona.name))
    duels = []
    for first, second in (each for each in pairings if named.keys() >= set(each)):
        bout = Bout(
            named[first], named[second], FORMATS[game].rounds, int(rng.integers(SEED_LIMIT, 2 * SEED_LIMIT)), game.setup
        )
        duels.append(
            PlannedDuel(
                (first, second), bout if bout.replays else replace(bout, rounds=spec.ladder_rounds, setup=spec.setup)
            )
        )
    return duels
