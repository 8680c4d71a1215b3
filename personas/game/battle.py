"""Battles between two personas. A seed and the two of them fix one, bit for bit, on any machine."""

import hashlib
import time
from dataclasses import dataclass, fields
from math import log2

import numpy as np

from personas.brain.brain import Brain
from personas.brain.state import BRAIN
from personas.errors import PersonasError
from personas.game.arena import Arena
from personas.game.arena.messages import total_score
from personas.game.counts import COUNTS
from personas.game.duel import play
from personas.game.measures import Track, measures_of
from personas.game.setup import Setup
from personas.jit import allocate
from personas.persona import Persona

MAX_ROUNDS = 100_000
_CLASSIC = Setup()
_NO_BRAIN = np.zeros(0, BRAIN)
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
    score: int
    points: Points
    rounds_won: int  # first places, which follow each round's score
    damage: float  # by bullets
    shots_by_band: tuple[int, ...]  # by the range at which they were fired
    hits_by_band: tuple[int, ...]
    mean_power: float  # 0 if it never fired
    mean_distance: float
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
    share: float  # the first side's part of the two total scores, as the server rounds them
    survival: float  # the part of the rounds in which the first side outlived the second
    rounds: int
    turns: int
    cpu_seconds: float
    digest: str  # of both bots' course over every turn
    sides: tuple[Side, ...]


def _derive_seed(seed: int, purpose: str) -> int:
    return int.from_bytes(hashlib.sha256(f"{seed} {purpose}".encode()).digest()[:8]) >> 1


def brain_seed(seed: int, side: int) -> int:
    return _derive_seed(seed, f"brain {side}")


def entropy(counts: list[int]) -> float:
    total = sum(counts)
    return round(sum(count / total * log2(total / count) for count in counts if count), 6)


class Battle:
    """A battle that can be played turn by turn. A side with no persona is driven through `arena.intent(side)`."""

    def __init__(
        self, first: Persona | None, second: Persona | None, *, rounds: int = 10, seed: int = 0, setup: Setup = _CLASSIC
    ) -> None:
        if not 1 <= rounds <= MAX_ROUNDS:
            raise PersonasError(f"a battle has from 1 to {MAX_ROUNDS:,} rounds, not {rounds}")
        self.rounds, self._setup = rounds, setup
        self.arena = Arena(setup, _derive_seed(seed, "arena"))
        self.brains = [
            None if persona is None else Brain(persona, setup, brain_seed(seed, side))
            for side, persona in enumerate((first, second))
        ]
        self._counts = allocate(COUNTS)
        self._cpu_seconds = 0.0

    @property
    def round_over(self) -> bool:
        world = self.arena.array[0]
        return bool(world["round_over"] and world["round"])

    @property
    def over(self) -> bool:
        return self.round_over and bool(self.arena.array[0]["round"] >= self.rounds)

    def advance(self, ticks: int = 1) -> None:
        """Plays that many ticks, or to the end. A round's turn 1 is a tick like any other."""
        first, second = (_NO_BRAIN if brain is None else brain.array for brain in self.brains)
        if not self._cpu_seconds:
            # Loading the kernels is no part of the battle's time.
            play(self.arena.array, self._counts, first, second, self.rounds, 0)
        started = time.thread_time()
        play(self.arena.array, self._counts, first, second, self.rounds, ticks)
        self._cpu_seconds += time.thread_time() - started

    def release(self, side: int) -> None:
        """Hands a side to outside control."""
        self.brains[side] = None

    def _side(self, side: int) -> Side:
        counts, brain = self._counts[0], self.brains[side]
        counted, score = counts["sides"][side], self.arena.array[0]["bots"][side]["score"]
        shots = counted["shots"].tolist()
        mean_power = float(counted["power"]) / max(1, sum(shots))
        return Side(
            score=total_score(self.arena, side),
            points=Points(*(float(score[kind.name]) for kind in fields(Points))),
            rounds_won=int(score["first_places"]),
            damage=float(score["bullet_damage"]),
            shots_by_band=tuple(shots),
            hits_by_band=tuple(counted["hits"].tolist()),
            mean_power=mean_power,
            mean_distance=float(counts["distance"] / max(1, counts["turns"])),
            wall_hits=int(counted["wall_hits"]),
            reversal_entropy=entropy(counted["runs"].tolist()),
            safe_tile_rate=brain.report().get("safe_tile_rate") if brain else None,
            measures=self._measures(side, mean_power) if self.over else {},
        )

    def _measures(self, side: int, mean_power: float) -> dict[str, float]:
        counts = self._counts[0]
        turns, tracks = counts["tracked_turns"][: counts["turns"]], counts["tracks"][..., : counts["turns"]]
        return measures_of(Track(tracks[side], tracks[1 - side], turns, mean_power, self._setup))

    def result(self) -> BattleResult:
        """Scores count the rounds that have ended."""
        counts, world = self._counts[0], self.arena.array[0]
        first, second = self._side(0), self._side(1)
        rounds = int(world["round"]) - (not world["round_over"])
        return BattleResult(
            share=first.score / (first.score + second.score) if first.score + second.score else 0.5,
            survival=int(counts["sides"][0]["rounds_survived"]) / max(1, rounds),
            rounds=rounds,
            turns=int(counts["turns"]),
            cpu_seconds=self._cpu_seconds,
            digest=f"{int(counts['digest']):016x}",
            sides=(first, second),
        )


def fight(first: Persona, second: Persona, *, rounds: int = 10, seed: int = 0, setup: Setup = _CLASSIC) -> BattleResult:
    battle = Battle(first, second, rounds=rounds, seed=seed, setup=setup)
    while not battle.over:
        battle.advance(_TICKS_PER_CALL)
    return battle.result()


def warm_up() -> None:
    """Loads the kernels, compiling them if this is the first time."""
    Battle(None, None).advance()
