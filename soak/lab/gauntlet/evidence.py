"""What a recording shows of the first side's habits. All of it is counts, which add up over recordings."""

from collections import Counter
from dataclasses import dataclass, field, fields
from pathlib import Path

import numpy as np

from personas.game.battle import BattleResult
from personas.game.recording import Recording, Round
from personas.game.rules import BOT_RADIUS, DISABLED_BELOW, MAX_SPEED, bullet_speed, wall_damage
from personas.game.setup import Setup
from personas.genome import Genome
from soak.lab.gun_bench import GunBench
from soak.lab.ruler import Contender, Ruler
from soak.opponents.bout import Bout
from soak.opponents.hosting import HostedResult

RANDOM_GUN = "scatter"
GUNS = ("head-on", "linear", "circular", "guess-factor", "anti-surfer", "pattern", "knn", RANDOM_GUN)
_TICKS_READ = 3000  # of each recording, in whole rounds
_STILL = 0.5  # px a turn
_CROSSING = 4.0  # px a turn across the line of sight: such a target needs a lead
_STALE_PIXELS = 26  # how far behind its target a head-on shot may be, since a scan is a turn or two old


@dataclass
class Evidence:
    rounds: int = 0
    rounds_disabled: int = 0
    wall_energy: float = 0
    aims: Counter[tuple[str, str]] = field(default_factory=Counter)  # of our guns at its track, by gun and band
    aims_on_target: Counter[tuple[str, str]] = field(default_factory=Counter)
    gear_runs: Counter[int] = field(default_factory=Counter)  # by the turns between two reversals
    sideways_runs: Counter[int] = field(default_factory=Counter)
    shots_faced: int = 0
    reversal_delays: Counter[int] = field(default_factory=Counter)  # from an enemy shot to its next reversal
    shots: int = 0
    wild_shots: int = 0  # aimed where the target could not have gone
    shots_at_crossers: int = 0
    head_on_shots: int = 0  # among those

    def __add__(self, other: "Evidence") -> "Evidence":
        return Evidence(*(getattr(self, each.name) + getattr(other, each.name) for each in fields(self)))

    def add_round(self, played: Round, setup: Setup) -> None:
        own, enemy = played.ticks["target"], played.ticks["shooter"]
        self.rounds += 1
        self.rounds_disabled += bool((np.abs(own["energy"]) < DISABLED_BELOW).any())
        gap = np.minimum(np.minimum(own["x"], setup.width - own["x"]), np.minimum(own["y"], setup.height - own["y"]))
        crashes = (gap[1:] < BOT_RADIUS + 0.01) & (own["speed"][1:] == 0) & (np.diff(own["energy"]) < 0)
        self.wall_energy += sum(map(wall_damage, own["speed"][:-1][crashes].tolist()))
        reversals = _reversals(own["speed"])
        self.gear_runs.update(np.diff(reversals).tolist())
        self.sideways_runs.update(np.diff(_reversals(_sideways(own, enemy))).tolist())
        faced = played.shots["tick"]
        self.shots_faced += len(faced)
        following = np.searchsorted(reversals, faced, side="right")
        answered = following < len(reversals)
        self.reversal_delays.update((reversals[following[answered]] - faced[answered]).tolist())
        self._add_shots(played.target_shots, own, enemy)

    def _add_shots(self, shots: np.ndarray, own: np.ndarray, enemy: np.ndarray) -> None:
        own, enemy = own[shots["tick"]], enemy[shots["tick"]]
        dx, dy = enemy["x"] - own["x"], enemy["y"] - own["y"]
        lead = np.abs((np.radians(shots["direction"]) - np.arctan2(dy, dx) + np.pi) % (2 * np.pi) - np.pi)
        slack = np.arctan2(_STALE_PIXELS, np.hypot(dx, dy))
        reach = np.arcsin([MAX_SPEED / bullet_speed(power) for power in shots["power"].tolist()])
        crossing = (np.abs(_sideways(enemy, own)) >= _CROSSING) & (slack < reach / 3)
        self.shots += len(shots)
        self.wild_shots += int((lead > reach + slack).sum())
        self.shots_at_crossers += int(crossing.sum())
        self.head_on_shots += int((crossing & (lead <= slack)).sum())


def _sideways(bot: np.ndarray, other: np.ndarray) -> np.ndarray:
    bearing = np.arctan2(bot["y"] - other["y"], bot["x"] - other["x"])
    return bot["speed"] * np.sin(np.radians(bot["direction"]) - bearing)


def _reversals(speeds: np.ndarray) -> np.ndarray:
    """The ticks at which it first moves the other way."""
    (moving,) = np.nonzero(np.abs(speeds) >= _STILL)
    forward = speeds[moving] > 0
    return moving[1:][forward[1:] != forward[:-1]]


def read_evidence(path: Path) -> Evidence:
    recording, evidence = Recording(path, 0), Evidence()
    genomes = {gun: Genome({"gun": gun}) for gun in GUNS}
    ruler = Ruler([Contender(gun, genome) for gun, genome in genomes.items()])
    benches = {genome: GunBench(genome, recording.setup) for genome in genomes.values()}
    for played in recording.rounds():
        ruler.score(played, benches)
        evidence.add_round(played, recording.setup)
        if ruler.ticks >= _TICKS_READ:
            break
    for row in ruler.rows():
        evidence.aims[row.gun, row.band] = row.n
        evidence.aims_on_target[row.gun, row.band] = round(row.n * row.hit_proxy)
    return evidence


@dataclass(frozen=True)
class StudiedResult(HostedResult):
    evidence: Evidence = field(default_factory=Evidence)


def studied(result: BattleResult, recording: Path) -> StudiedResult:
    return StudiedResult(**vars(result), evidence=read_evidence(recording))


@dataclass(frozen=True)
class StudiedBout(Bout):
    """The worker that records the battle also reads it."""

    def fight(self) -> BattleResult:
        assert self.record, "there is nothing else to read"
        return studied(super().fight(), self.record)
