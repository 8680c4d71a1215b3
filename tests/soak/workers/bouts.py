"""Bouts that misbehave. Worker processes import them from here."""

import os
import signal
import sys
from pathlib import Path

from personas.game.battle import MAX_ROUNDS
from soak.opponents.bout import Bout
from soak.opponents.stock import SIMPLE


def cheap_bouts(count):
    return [Bout(SIMPLE[seed % len(SIMPLE)], SIMPLE[0], 1 + seed % 3, seed) for seed in range(count)]


class Raises(Bout):
    def fight(self):
        raise ZeroDivisionError("a bug")


class Dies(Bout):
    def fight(self):
        os.kill(os.getpid(), signal.SIGKILL)


class RunsAway(Bout):
    def fight(self):
        signal.pause()

    def time_limit(self):
        return 0.2


class Endless(Bout):
    def fight(self):
        Path("fighting").touch()
        Bout(self.first, self.second, rounds=MAX_ROUNDS).fight()


class NamesItsModules(Bout):
    def fight(self):
        super().fight()
        print("a stray line", flush=True)
        return list(sys.modules)
