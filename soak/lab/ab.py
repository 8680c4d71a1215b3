"""Closed-loop A/B tests: every arm meets the same opponents on the same seeds as the baseline."""

import random
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain

from personas.errors import PersonasError
from personas.game.battle import BattleResult
from personas.game.setup import Setup
from soak.lab.sequential import Design, Estimate, Stop
from soak.opponents.bout import Bout, Engine, Opponent, engine_for
from soak.workers.pool import BoutQueue


@dataclass
class Arm:
    subject: Opponent
    blocks: list[dict[int, BattleResult]] = field(default_factory=list)  # each with one battle for each opponent
    stop: Stop | None = None


@dataclass
class Experiment:
    arms: list[Arm]
    baseline: Arm
    opponents: Sequence[Opponent]
    design: Design
    seed: int
    setup: Setup = field(default_factory=Setup)
    rounds: int = 10
    left_out: dict[int, str] = field(default_factory=dict)  # opponents, each with the failure that it was left out for

    @property
    def counted(self) -> list[int]:
        return [at for at in range(len(self.opponents)) if at not in self.left_out]

    @property
    def progress(self) -> tuple[int, int]:
        """The battles so far, and the most that there can be."""
        most, everyone = self.design.most_blocks(len(self.counted)), [self.baseline, *self.arms]
        done = sum(len(arm.blocks) for arm in everyone)
        planned = sum(len(arm.blocks) if arm.stop else most for arm in everyone)
        return done * len(self.counted), planned * len(self.counted)

    def run(self, queue: BoutQueue) -> None:
        """Fight until every arm has stopped. The outcome does not depend on the number of workers."""
        planned: deque[tuple[Arm, list[int]]] = deque()
        outcomes = queue.outcomes_of(self._bouts(planned))
        while any(arm.stop is None for arm in self.arms):
            first = next(outcomes)
            arm, met = planned.popleft()
            block = dict(zip(met, chain([first], outcomes), strict=False))
            if arm.stop is None:  # else these were already under way when it stopped
                for at, outcome in block.items():
                    if outcome.failure and at not in self.left_out:
                        self._leave_out(at, outcome.failure)
                arm.blocks.append({at: outcome.result for at, outcome in block.items() if outcome.result})
                if arm is not self.baseline:
                    arm.stop = self.design.stop(self.differences(arm))

    def _leave_out(self, at: int, failure: str) -> None:
        """One broken bot must not end a test against many. If many seem broken, the fault is likely an arm's."""
        if engine_for(self.opponents[at]) is Engine.ARENA or 2 * (len(self.left_out) + 1) >= len(self.opponents):
            raise PersonasError(failure)
        blocks = self.design.most_blocks(len(self.counted))
        self.left_out[at] = failure
        most = blocks * len(self.counted)
        self.design = replace(self.design, battles=self.design.battles and most, cap=most)

    def _bouts(self, planned: deque[tuple[Arm, list[int]]]) -> Iterator[Bout]:
        dice = random.Random(self.seed)
        for _ in range(self.design.most_blocks(len(self.opponents))):
            seeds = [dice.getrandbits(63) for _ in self.opponents]
            for arm in (self.baseline, *self.arms):
                if arm.stop is None:
                    planned.append((arm, met := self.counted))
                    for at in met:
                        yield Bout(arm.subject, self.opponents[at], self.rounds, seeds[at], self.setup)

    def pairs(self, arm: Arm) -> list[list[tuple[BattleResult, BattleResult]]]:
        """The arm's battles beside the baseline's, by block and opponent."""
        blocks = zip(arm.blocks, self.baseline.blocks, strict=False)  # the baseline runs on for a sweep's other arms
        counted = self.counted
        return [[(mine[at], theirs[at]) for at in counted] for mine, theirs in blocks]

    def differences(self, arm: Arm) -> list[list[float]]:
        return [[mine.share - theirs.share for mine, theirs in block] for block in self.pairs(arm)]

    def estimate(self, arm: Arm) -> Estimate:
        return self.design.estimate(self.differences(arm))
