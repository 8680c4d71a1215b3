"""Battles between personas. A seed and the sides fix one, bit for bit, on any machine."""

import hashlib
import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass, fields
from math import log2
from typing import Any

import numpy as np

from personas.brain.brain import Brain
from personas.brain.state import BRAIN
from personas.errors import PersonasError
from personas.game.arena import Arena
from personas.game.arena.messages import exact_score, half_up
from personas.game.arena.world import NOBODY
from personas.game.counts import COUNTS, TRACKED_TURNS
from personas.game.loop import play
from personas.game.measures import Crowd, Track, mean_measures, measures_of
from personas.game.setup import Setup, game_of
from personas.jit import allocate
from personas.persona import Persona

MAX_ROUNDS = 100_000
_TICKS_PER_CALL = 100_000  # Python sees Ctrl-C only between calls


@dataclass(frozen=True)
class Points:
    """A side's score by kind, before the server's rounding."""

    survival: float = 0.0
    last_survivor_bonus: float = 0.0
    bullet_damage: float = 0.0
    bullet_kill_bonus: float = 0.0
    ram_damage: float = 0.0
    ram_kill_bonus: float = 0.0


@dataclass(frozen=True)
class Side:
    """One bot, or the sum of a team."""

    score: int
    points: Points
    rounds_won: int  # first places, which follow each round's score
    damage: float  # by bullets
    shots_by_band: tuple[int, ...]  # by the range at which they were fired
    hits_by_band: tuple[int, ...]
    mean_power: float  # 0 if it never fired
    mean_distance: float  # from the nearest enemy
    wall_hits: int
    reversal_entropy: float  # of the turns between reversals, in bits
    safe_tile_rate: float | None  # of a heat mover's choices, those that had a safe tile
    measures: dict[str, float]  # empty until the battle is over

    @property
    def shots(self) -> int:
        return sum(self.shots_by_band)

    @property
    def hits(self) -> int:
        return sum(self.hits_by_band)


@dataclass(frozen=True)
class BattleResult:
    share: float  # the first side's part of the total scores, as the server rounds them
    survival: float  # the part of the rounds in which the first side outlived all the others
    rounds: int
    turns: int
    cpu_seconds: float
    digest: str  # of every bot's course over every turn
    sides: tuple[Side, ...]


def _derive_seed(seed: int, purpose: str) -> int:
    return int.from_bytes(hashlib.sha256(f"{seed} {purpose}".encode()).digest()[:8]) >> 1


def brain_seed(seed: int, bot: int) -> int:
    return _derive_seed(seed, f"brain {bot}")


def entropy(counts: list[int]) -> float:
    total = sum(counts)
    return round(sum(count / total * log2(total / count) for count in counts if count), 6)


class Battle:
    """A battle that can be played turn by turn.

    A side is a persona, or a tuple of those for a team. The bots are numbered from 0 in the order given. One that has
    None for its persona is driven through `arena.intent(bot)`. The arena is by default that of the sides' game.
    """

    def __init__(
        self,
        *sides: Persona | Sequence[Persona | None] | None,
        rounds: int = 10,
        seed: int = 0,
        setup: Setup | None = None,
        droids: Collection[int] = (),
    ) -> None:
        if not 1 <= rounds <= MAX_ROUNDS:
            raise PersonasError(f"a battle has from 1 to {MAX_ROUNDS:,} rounds, not {rounds}")
        teams = [side if isinstance(side, Sequence) else [side] for side in sides]
        if not all(teams):
            raise PersonasError("a team needs at least one member")
        self.personas = [persona for team in teams for persona in team]
        self.rounds, self.setup = rounds, setup or game_of([len(team) for team in teams]).setup
        team_ids = [number if len(team) > 1 else None for number, team in enumerate(teams, start=1) for _ in team]
        self.arena = Arena(self.setup, _derive_seed(seed, "arena"), team_ids, droids)
        self._brains = allocate(np.dtype((BRAIN, (len(team_ids),))))[0]
        self._thinking = np.array([persona is not None for persona in self.personas])
        self.brains = [self._seat(bot, persona, seed) if persona else None for bot, persona in enumerate(self.personas)]
        self._counts = allocate(COUNTS)
        self._cpu_seconds = 0.0

    def _seat(self, bot: int, persona: Persona, seed: int) -> Brain:
        brain = Brain(persona, self.setup, brain_seed(seed, bot), self._brains[bot : bot + 1])
        brain.introduce(self.arena.ids[bot], self.arena.teammates(bot))
        return brain

    @property
    def round_over(self) -> bool:
        world = self.arena.array[0]
        return bool(world["round_over"] and world["round"])

    @property
    def over(self) -> bool:
        return self.round_over and bool(self.arena.array[0]["round"] >= self.rounds)

    def advance(self, ticks: int = 1) -> None:
        """Plays that many ticks, or to the end. A round's turn 1 is a tick like any other."""
        arrays = self.arena.array, self._counts, self._brains, self._thinking
        if not self._cpu_seconds:
            # Loading the kernels is no part of the battle's time.
            play(*arrays, self.rounds, 0)
        started = time.thread_time()
        play(*arrays, self.rounds, ticks)
        self._cpu_seconds += time.thread_time() - started

    def finish(self) -> BattleResult:
        while not self.over:
            self.advance(_TICKS_PER_CALL // len(self.brains))
        return self.result()

    def release(self, bot: int) -> None:
        """Hands a bot to outside control."""
        self.brains[bot], self._thinking[bot] = None, False

    def _side(self, bots: list[int]) -> Side:
        rows, score = self._counts[0]["bots"][bots[0] : bots[-1] + 1], exact_score(self.arena, bots)
        columns = zip(*rows.tolist(), strict=True)
        counted: dict[str, Any] = dict(zip(rows.dtype.names, map(sum, columns), strict=True))
        shots, brain = counted["shots"].tolist(), self.brains[bots[0]]
        measures = [self._measures(bot) for bot in bots] if self.over else [{}]
        return Side(
            score=half_up(score["total"]),
            points=Points(*(score[kind.name] for kind in fields(Points))),
            rounds_won=int(score["first_places"]),
            damage=score["bullet_damage"],
            shots_by_band=tuple(shots),
            hits_by_band=tuple(counted["hits"].tolist()),
            mean_power=counted["power"] / max(1, sum(shots)),
            mean_distance=counted["distance"] / max(1, counted["turns"]),
            wall_hits=counted["wall_hits"],
            reversal_entropy=entropy(counted["runs"].tolist()),
            safe_tile_rate=brain.report().get("safe_tile_rate") if brain else None,
            measures=mean_measures(measures) if len(measures) > 1 else measures[0],
        )

    def _measures(self, bot: int) -> dict[str, float]:
        counts = self._counts[0]
        counted, bots, tracked = counts["bots"][bot], len(self.brains), counts["turns"]
        turns, tracks = counts["tracked_turns"][:tracked], counts["tracks"][:bots, :, :tracked]
        mean_power = float(counted["power"]) / max(1, sum(counted["shots"].tolist()))
        if bots == 2:
            return measures_of(Track(tracks[bot], tracks[1 - bot], turns, mean_power, self.setup))
        nearest = counts["nearest"][:bots, :tracked]
        alive = np.flatnonzero(nearest[bot] != NOBODY)
        crowd = Crowd(
            attention=(nearest == bot).sum(axis=0, dtype=np.int8).take(alive),
            prey_energy=float(counted["prey_energy"]) / max(1, sum(counted["hits"].tolist())),
        )
        # `take` from the flat array is several times as fast as indexing by three arrays.
        xs = nearest[bot].take(alive).astype(np.intp) * (2 * TRACKED_TURNS) + alive
        own, enemy = tracks[bot].take(alive, axis=1), counts["tracks"].take([xs, xs + TRACKED_TURNS])
        return measures_of(Track(own, enemy, turns.take(alive), mean_power, self.setup, crowd))

    def result(self) -> BattleResult:
        """Scores count the rounds that have ended."""
        counts, world = self._counts[0], self.arena.array[0]
        sides = tuple(map(self._side, self.arena.sides))
        total = sum(side.score for side in sides)
        rounds = int(world["round"]) - (not world["round_over"])
        return BattleResult(
            share=sides[0].score / total if total else 1 / len(sides),
            survival=int(counts["rounds_survived"]) / max(1, rounds),
            rounds=rounds,
            turns=int(counts["turns"]),
            cpu_seconds=self._cpu_seconds,
            digest=f"{int(counts['digest']):016x}",
            sides=sides,
        )


def fight(
    *sides: Persona | Sequence[Persona], rounds: int = 10, seed: int = 0, setup: Setup | None = None
) -> BattleResult:
    return Battle(*sides, rounds=rounds, seed=seed, setup=setup).finish()


def warm_up() -> None:
    """Loads the kernels, compiling them if this is the first time."""
    Battle(None, None).advance()
