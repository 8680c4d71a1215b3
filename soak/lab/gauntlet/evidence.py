"""What a recording shows of the first side's habits. It is counts, which add up over recordings, and scenes."""

from collections import Counter
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import NamedTuple

import numpy as np

from personas.game.battle import BattleResult
from personas.game.recording import Recording, Round
from personas.game.rules import BOT_RADIUS, DISABLED_BELOW, MAX_SPEED, bullet_speed, gun_heat_after, wall_damage
from personas.game.setup import Setup
from personas.genome import Genome
from soak.lab.gun_bench import GunBench
from soak.lab.ruler import Aimer, Ruler
from soak.opponents.bout import Bout
from soak.opponents.hosting import HostedResult

RANDOM_GUN = "scatter"
GUNS = ("head-on", "linear", "circular", "guess-factor", "anti-surfer", "pattern", "knn", RANDOM_GUN)
_TICKS_READ = 3000  # of each recording, in whole rounds
_STILL = 0.5  # px a turn
_CROSSING = 4.0  # px a turn across the line of sight: such a target needs a lead
_STALE_PIXELS = 26  # how far behind its target a head-on shot may be, since a scan is a turn or two old
LONGEST_REFLEX = 10  # turns
_SPELL = 120  # turns
_ENERGY_TO_SPARE = 10


class Episode(NamedTuple):
    """The plainest case of something in a recording."""

    plainness: float
    round: int
    turn: int
    text: str


class Scenes(dict[str, Episode]):
    def __add__(self, other: "Scenes") -> "Scenes":
        return Scenes({name: max(each[name] for each in (self, other) if name in each) for name in self | other})


@dataclass
class Evidence:
    rounds: int = 0
    turns: int = 0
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
    turns_between_shots: int = 0  # while it had energy to spare
    turns_unfired: int = 0  # of those, with a cool gun
    scenes: Scenes = field(default_factory=Scenes)

    def __add__(self, other: "Evidence") -> "Evidence":
        return Evidence(*(getattr(self, each.name) + getattr(other, each.name) for each in fields(self)))

    def add_round(self, played: Round, setup: Setup) -> None:
        own, enemy = played.ticks["target"], played.ticks["shooter"]
        self.rounds += 1
        self.turns += len(own)
        (dry,) = np.nonzero(np.abs(own["energy"]) < DISABLED_BELOW)
        self.rounds_disabled += len(dry) > 0
        self._show("dry", dry[:1], enemy["energy"][dry[:1]], "it runs dry while the enemy has {:.0f} energy")
        self._add_crashes(own, setup)
        self._add_reversals(played.shots["tick"], own, enemy)
        self._add_shots(played.target_shots, own, enemy)
        self._add_waits(played.target_shots, own, setup)
        self._add_hits(played.target_shots, own, enemy)

    def _show(self, name: str, ticks: np.ndarray, plainness: np.ndarray, text: str) -> None:
        """Keeps the plainest of these cases, if it beats those of earlier rounds. `text` takes its plainness."""
        if len(ticks):
            most = float(plainness.max())
            self.scenes += Scenes(
                {name: Episode(most, self.rounds, int(ticks[plainness.argmax()]) + 1, text.format(most))}
            )

    def _add_crashes(self, own: np.ndarray, setup: Setup) -> None:
        gap = np.minimum(np.minimum(own["x"], setup.width - own["x"]), np.minimum(own["y"], setup.height - own["y"]))
        (crashes,) = np.nonzero((gap[1:] < BOT_RADIUS + 0.01) & (own["speed"][1:] == 0) & (own["speed"][:-1] != 0))
        speeds = np.abs(own["speed"][crashes])
        hurt = np.diff(own["energy"])[crashes] < 0
        self.wall_energy += sum(map(wall_damage, speeds[hurt].tolist()))
        self._show("crash", crashes + 1, speeds, "it hits a wall at speed {:.0f}")

    def _add_reversals(self, faced: np.ndarray, own: np.ndarray, enemy: np.ndarray) -> None:
        reversals, sideways = _reversals(own["speed"]), _reversals(_sideways(own, enemy))
        for runs, ticks in (self.gear_runs, reversals), (self.sideways_runs, sideways):
            runs.update(np.diff(ticks).tolist())
            starts, lengths = _streaks(np.abs(np.diff(ticks, 2)) <= 2)
            self._show("beat", ticks[starts], lengths + 2, "it begins {:.0f} reversals on one beat")
        self.shots_faced += len(faced)
        following = np.searchsorted(reversals, faced, side="right")
        answered = following < len(reversals)
        delays = reversals[following[answered]] - faced[answered]
        self.reversal_delays.update(delays.tolist())
        starts, lengths = _streaks(delays <= LONGEST_REFLEX)
        self._show("reflex", faced[starts], lengths, "it answers {:.0f} shots in a row with a reversal")

    def _add_waits(self, shots: np.ndarray, own: np.ndarray, setup: Setup) -> None:
        able = own["energy"][shots["tick"][1:]] > _ENERGY_TO_SPARE
        cooling = np.ceil(gun_heat_after(shots["power"][:-1][able]) / setup.gun_cooling - 1e-6)
        gaps, began = np.diff(shots["tick"])[able], shots["tick"][:-1][able]
        waits = np.maximum(gaps - cooling - 1, 0)  # rounding often costs a turn
        self.turns_between_shots += int(gaps.sum())
        self.turns_unfired += int(waits.sum())
        self._show("wait", began + cooling, waits, "its gun is cool, and stays silent for {:.0f} turns")

    def _add_hits(self, shots: np.ndarray, own: np.ndarray, enemy: np.ndarray) -> None:
        """A bot gains energy only by a hit."""
        landed, taken = (np.nonzero(np.diff(bot["energy"]) > 0)[0] + 1 for bot in (own, enemy))
        for name, hits, text in ("hits", landed, "it hits"), ("beating", taken, "it is hit"):
            counts = np.searchsorted(hits, hits + _SPELL) - np.arange(len(hits))
            self._show(name, hits, counts, f"{text} {{:.0f}} times within {_SPELL} turns")
        distances = np.hypot(own["x"] - enemy["x"], own["y"] - enemy["y"])
        self._show("close", taken, 1 / distances[taken], "it is hit from close by")
        _, first, counts = np.unique(np.searchsorted(landed, shots["tick"]), return_index=True, return_counts=True)
        self._show("misses", shots["tick"][first], counts, "it begins {:.0f} shots without a hit")

    def _add_shots(self, shots: np.ndarray, own: np.ndarray, enemy: np.ndarray) -> None:
        own, enemy = own[shots["tick"]], enemy[shots["tick"]]
        dx, dy = enemy["x"] - own["x"], enemy["y"] - own["y"]
        lead = np.abs((np.radians(shots["direction"]) - np.arctan2(dy, dx) + np.pi) % (2 * np.pi) - np.pi)
        slack = np.arctan2(_STALE_PIXELS, np.hypot(dx, dy))
        reach = np.arcsin([MAX_SPEED / bullet_speed(power) for power in shots["power"].tolist()])
        crossing = (np.abs(_sideways(enemy, own)) >= _CROSSING) & (slack < reach / 3)
        self.shots += len(shots)
        wild, head_on = lead > reach + slack, crossing & (lead <= slack)
        self.wild_shots += int(wild.sum())
        self.shots_at_crossers += int(crossing.sum())
        self.head_on_shots += int(head_on.sum())
        beyond, distances = np.degrees(lead - reach)[wild], np.hypot(dx, dy)[head_on]
        self._show("wild", shots["tick"][wild], beyond, "it fires {:.0f} degrees beyond the target's reach")
        self._show(
            "head-on", shots["tick"][head_on], distances, "it fires straight at a crossing target {:.0f} px away"
        )


def _sideways(bot: np.ndarray, other: np.ndarray) -> np.ndarray:
    bearing = np.arctan2(bot["y"] - other["y"], bot["x"] - other["x"])
    return bot["speed"] * np.sin(np.radians(bot["direction"]) - bearing)


def _reversals(speeds: np.ndarray) -> np.ndarray:
    """The ticks at which it first moves the other way."""
    (moving,) = np.nonzero(np.abs(speeds) >= _STILL)
    forward = speeds[moving] > 0
    return moving[1:][forward[1:] != forward[:-1]]


def _streaks(holds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where each unbroken run of truths starts, and its length."""
    (edges,) = np.nonzero(np.diff(holds, prepend=False, append=False))
    return edges[::2], edges[1::2] - edges[::2]


def read_evidence(path: Path) -> Evidence:
    recording, evidence = Recording(path, 0), Evidence()
    genomes = {gun: Genome({"gun": gun}) for gun in GUNS}
    ruler = Ruler([Aimer(gun, genome) for gun, genome in genomes.items()])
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
