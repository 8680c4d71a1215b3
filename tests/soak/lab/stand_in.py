"""Battles by a formula, so that a trial's decisions can be tried thousands of times."""

import json
from dataclasses import replace
from functools import cache

from personas.game.battle import fight
from soak.opponents.folder import BotFolder
from soak.opponents.stock import SIMPLE
from soak.workers import Outcome
from soak.workers.pool import BoutQueue
from tests.soak.opponents.bots import write_bot


def knob_bot(knobs):
    """Its knobs K0, K1... run from 0 to 1."""
    names = [f"K{at}" for at in range(knobs)]
    folder = write_bot("Knobs", "\n".join(f"os.environ.get({name!r})" for name in names))
    (folder / "genes.json").write_text(json.dumps({name: {"default": 0.5, "low": 0, "high": 1} for name in names}))
    return BotFolder.open(folder)


@cache
def _any_result():
    return fight(*SIMPLE[:2], rounds=1)


class StandIn(BoutQueue):
    """`share` gives a bout's, or None for a battle that fails."""

    workers = 1

    def __init__(self, share):
        super().__init__()
        self.share, self.bouts, self._waiting = share, [], []

    def submit(self, bout, tag=None):
        self._waiting.append((bout, tag))
        self.pending += 1

    def collect(self, timeout=1.0):
        if not self._waiting:
            return []
        bout, tag = self._waiting.pop(0)
        self.pending -= 1
        self.bouts.append(bout)
        if (share := self.share(bout)) is None:
            return [Outcome(bout, tag, None, "a battle failed")]
        return [Outcome(bout, tag, replace(_any_result(), share=share), None)]

    def close(self):
        self._waiting, self.pending = [], 0
