"""Closed-loop A/B tests: every arm meets the same opponents on the same seeds as the baseline."""

import random
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from personas.game.setup import Setup
from soak.lab.sequential import Design, Estimate, Stop
from soak.opponents.bout import Bout, Opponent
from soak.workers import Pool

if TYPE_CHECKING:
    from personas.game.battle import BattleResult


@dataclass
class Arm:
    subject: Opponent
    blocks: list[list["BattleResult"]] = field(default_factory=list)  # each with one battle for each opponent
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

    def run(self, pool: Pool) -> Iterator[None]:
        """Fight until every arm has stopped, yielding after each block. The outcome does not depend on the pool."""
        planned: deque[Arm] = deque()
        results = pool.fight_all(self._bouts(planned))
        while any(arm.stop is None for arm in self.arms):
            block = [next(results) for _ in self.opponents]
            arm = planned.popleft()
            if arm.stop is None:  # else these were already under way when it stopped
                arm.blocks.append(block)
                if arm is not self.baseline:
                    arm.stop = self.design.stop(self.differences(arm))
                    yield

    def _bouts(self, planned: deque[Arm]) -> Iterator[Bout]:
        dice = random.Random(self.seed)
        for _ in range(self.design.most_blocks(len(self.opponents))):
            seeds = [dice.getrandbits(63) for _ in self.opponents]
            for arm in (self.baseline, *self.arms):
                if arm.stop is None:
                    planned.append(arm)
                    for opponent, seed in zip(self.opponents, seeds, strict=True):
                        yield Bout(arm.subject, opponent, self.rounds, seed, self.setup)

    def pairs(self, arm: Arm) -> list[list[tuple["BattleResult", "BattleResult"]]]:
        """The arm's battles beside the baseline's, by block and opponent."""
        blocks = zip(arm.blocks, self.baseline.blocks, strict=False)  # the baseline runs on for a sweep's other arms
        return [list(zip(mine, theirs, strict=True)) for mine, theirs in blocks]

    def differences(self, arm: Arm) -> list[list[float]]:
        return [[mine.share - theirs.share for mine, theirs in block] for block in self.pairs(arm)]

    def estimate(self, arm: Arm) -> Estimate:
        return self.design.estimate(self.differences(arm))
