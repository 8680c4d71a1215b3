"""Scores guns' aim on recorded tracks, against where each bullet would really have met the target."""

import copy
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from personas.errors import PersonasError, suggestion
from personas.game.measures import mean_measures
from personas.game.recording import Recording, Round, find_recordings, target_measures
from personas.game.rules import BAND_NAMES, BANDS
from personas.genome import GENES, Genome
from personas.words import counted
from soak.lab.gun_bench import GunBench
from soak.lab.intercept import SPEEDS, SUMS, TRUTH, add_leads, find_shot_errors, find_truth
from soak.lab.stats import Interval, mean_interval

ORACLE = "oracle"
WHOLE_TICK_ORACLE = "oracle, whole ticks"
PATTERN = "pattern"
Gains = tuple[float, ...]  # one for all bands, or one for each
GAIN_SWEEP: Sequence[Gains] = ((0.25,), (0.5,), (0.75,), (1.25,), (1.5,), (1, 1, 1, 0, 0))
# The self-check needs this many hits and as many misses, and the misses must be this many times further off.
LEAST_SHOTS = 5
LEAST_SEPARATION = 2.0


@dataclass(frozen=True)
class Aimer:
    """A row of the table: a gun's lead, or an oracle's where there is no genome, times a gain for each band."""

    name: str
    genome: Genome | None
    gains: Gains = (1.0,)


def contenders(genome: Genome, guns: Sequence[str] = (), gains: Sequence[Gains] = ()) -> list[Aimer]:
    """The guns named, or all of them, set up by the genome; then the pattern gun's gains; then the oracles."""
    known = GENES["gun"].choices
    named = list(dict.fromkeys(gun.strip().lower() for gun in guns))
    for gun in named:
        if gun not in known:
            raise PersonasError(f"there is no gun {gun!r}{suggestion(gun, known) or '; try ' + ', '.join(known)}")
    rows = [Aimer(gun, genome.replace({"gun": gun})) for gun in named or known]
    pattern = genome.replace({"gun": PATTERN})
    for table in dict.fromkeys(gains or (() if named else GAIN_SWEEP)):
        rows.append(Aimer(f"{PATTERN} x " + ",".join(f"{gain:g}" for gain in table), pattern, table))
    if not named:
        rows.append(Aimer(f"{PATTERN} x learned", pattern.replace({"lead_gain": "learned"})))
    return [*rows, Aimer(WHOLE_TICK_ORACLE, None), Aimer(ORACLE, None)]


@dataclass(frozen=True)
class Row:
    """Errors are in degrees, counter-clockwise. The correlation and slope are of the lead against the required lead."""

    gun: str
    band: str
    n: int
    mean_abs_error: float
    rms_error: float
    mean_error: float
    hit_proxy: float
    correlation: float
    slope: float

    @staticmethod
    def of(gun: str, band: str, sums: np.ndarray) -> "Row":
        n = int(sums["n"].sum())
        mean = {name: float(sums[name].sum()) / n for name in SUMS.names or ()}
        lead_variance = mean["squared_lead"] - mean["lead"] ** 2
        required_variance = mean["squared_required"] - mean["required"] ** 2
        covariance = mean["lead_by_required"] - mean["lead"] * mean["required"]
        slope = covariance / required_variance if required_variance > 1e-9 else math.nan
        return Row(
            gun=gun,
            band=band,
            n=n,
            mean_abs_error=mean["absolute_error"],
            rms_error=math.sqrt(mean["squared_error"]),
            mean_error=mean["error"],
            hit_proxy=mean["hits"],
            correlation=slope * math.sqrt(abs(required_variance) / lead_variance) if lead_variance > 1e-9 else math.nan,
            slope=slope,
        )


@dataclass
class ShotErrors:
    """Running means of how far real shots were from the intercept."""

    n: int = 0
    degrees: float = 0.0
    pixels: float = 0.0

    def add(self, degrees: np.ndarray, pixels: np.ndarray) -> None:
        if len(degrees):
            self.n += len(degrees)
            self.degrees += float((degrees - self.degrees).sum()) / self.n
            self.pixels += float((pixels - self.pixels).sum()) / self.n


@dataclass
class SelfCheck:
    hits: ShotErrors = field(default_factory=ShotErrors)
    misses: ShotErrors = field(default_factory=ShotErrors)

    def add(self, played: Round) -> None:
        degrees, pixels = np.empty((2, len(played.shots)))
        find_shot_errors(played.ticks, played.shots, degrees, pixels)
        for errors, chosen in (self.hits, played.shots["hit"]), (self.misses, ~played.shots["hit"]):
            chosen = chosen & np.isfinite(pixels)
            errors.add(degrees[chosen], pixels[chosen])

    @property
    def passed(self) -> bool | None:
        """None if there were too few shots to tell."""
        if min(self.hits.n, self.misses.n) < LEAST_SHOTS:
            return None
        return self.misses.pixels >= LEAST_SEPARATION * self.hits.pixels


class Ruler:
    def __init__(self, rows: Sequence[Aimer]) -> None:
        self.contenders = rows
        self.recordings = self.rounds = self.ticks = self.skipped = 0
        self.notes: list[str] = []
        self.self_check = SelfCheck()
        self._sums = np.zeros((len(rows), BANDS), SUMS)
        self._gains = np.array([np.broadcast_to(row.gains, BANDS) for row in rows], dtype=float)
        # Each contender's hits and aims in each recording, and in each round of the first.
        self._hits_by_recording: list[np.ndarray] = []
        self._hits_by_round: list[np.ndarray] = []
        self._measures_by_round: list[tuple[dict[str, float], int]] = []  # with its ticks

    def read(self, paths: Sequence[Path], target: str) -> None:
        """A file that cannot be used is passed over whole, with a note, so long as another can."""
        files, refusals = find_recordings(paths), []
        for path in files:
            before = {name: copy.copy(value) for name, value in vars(self).items()}
            before["self_check"] = copy.deepcopy(self.self_check)
            try:
                self._measure(Recording(path, target))
            except (PersonasError, OSError) as error:
                if isinstance(error, FileNotFoundError):
                    raise
                vars(self).update(before)
                refusals.append(f"{path}: {error.strerror}" if isinstance(error, OSError) else str(error))
                self.notes.append(f"Passed over: {refusals[-1]}.")
        if len(refusals) == len(files):
            raise PersonasError("; ".join(refusals[:5]) + ("; and so on" if refusals[5:] else ""))
        if not self._sums["n"].any():
            problem = "no bullet could have reached the target" if self.rounds else "cut off before any round ended"
            raise PersonasError(f"nothing to measure in {', '.join(map(str, paths))}: {problem}")

    def _measure(self, recording: Recording) -> None:
        benches = {row.genome: GunBench(row.genome, recording.setup) for row in self.contenders if row.genome}
        at_start = self._sums.copy()
        for played in recording.rounds():
            before = self._sums.copy()
            self.score(played, benches)
            self._measures_by_round.append((target_measures(played, recording.setup), len(played.ticks)))
            if not self._hits_by_recording:
                self._hits_by_round += self._hits_since(before)
        self._hits_by_recording += self._hits_since(at_start)
        self.recordings += recording.whole_rounds > 0
        if recording.setup_inferred:
            size = f"{recording.setup.width} x {recording.setup.height}"
            self.notes.append(f"{recording.path} lacks the start message: took its arena to be {size}.")
        if recording.cut_off:
            used = f"its {counted(recording.whole_rounds, 'whole round')}"
            self.notes.append(f"{recording.path} is cut off in mid-battle: used {used}.")

    def score(self, played: Round, benches: dict[Genome, GunBench]) -> None:
        truth = np.zeros(len(played.ticks), TRUTH)
        find_truth(played.ticks, truth)
        leads = {genome: bench.leads(played) for genome, bench in benches.items()}
        oracles = {ORACLE: truth["lead"].copy(), WHOLE_TICK_ORACLE: truth["whole_tick_lead"].copy()}
        for row, gains, sums in zip(self.contenders, self._gains, self._sums, strict=True):
            add_leads(truth, leads[row.genome] if row.genome else oracles[row.name], gains, sums)
        self.self_check.add(played)
        self.rounds += 1
        self.ticks += len(truth)
        self.skipped += int(np.isnan(truth["lead"]).sum())

    def _hits_since(self, before: np.ndarray) -> list[np.ndarray]:
        hits, n = ((self._sums[name] - before[name]).sum(axis=1) for name in ("hits", "n"))
        return [np.array([hits, n])] if n.all() else []

    @property
    def measures(self) -> dict[str, float]:
        """How the target plays. A round counts by its length."""
        return mean_measures(*zip(*self._measures_by_round, strict=True))

    @property
    def aims(self) -> int:
        """For each contender, skipped ones included."""
        return self.ticks * len(SPEEDS)

    def rows(self) -> list[Row]:
        """A band that the bots never fought in has no rows."""
        return [
            Row.of(row.name, name, sums[band])
            for band, name in enumerate(BAND_NAMES)
            for row, sums in zip(self.contenders, self._sums, strict=True)
            if sums[band]["n"]
        ]

    def overall(self) -> list[Row]:
        return [Row.of(row.name, "all", sums) for row, sums in zip(self.contenders, self._sums, strict=True)]

    @property
    def reference(self) -> int:
        """The contender with which the others are compared: the pattern gun if it is there, else the first."""
        return next((index for index, row in enumerate(self.contenders) if row.name == PATTERN), 0)

    @property
    def unit(self) -> str:
        return "recording" if len(self._hits_by_recording) > 1 else "round"

    def advantages(self) -> list[Interval]:
        """Each contender's hit proxy minus the reference's, paired by `unit`, since ticks are not independent."""
        hits, n = np.stack(self._hits_by_recording if self.unit == "recording" else self._hits_by_round, axis=-1)
        extra = hits - hits[self.reference]
        pooled = extra.sum(axis=1, keepdims=True) / n[0].sum()
        # The delta method for a ratio: each unit counts by its length, as it does in the table.
        return [mean_interval(values) for values in pooled + (extra - pooled * n) / n[0].mean()]
