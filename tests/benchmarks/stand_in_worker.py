"""Preloaded into a Dask worker: its battles take their time asleep, and end as their genes suggest."""

import pickle
import random
import time
from dataclasses import replace

from personas.game.battle import fight
from soak.opponents.stock import SIMPLE
from soak.workers import tasks
from soak.workers.supervisor import Reply

BATTLE_SECONDS = 0.04


class StandIn:
    def __init__(self):
        self._model = fight(SIMPLE[0], SIMPLE[1], rounds=1)

    def prove(self, expected):
        pass

    def run(self, request, expected):
        genome, side = pickle.loads(request.task).args[0].first.genome, self._model.sides[0]
        distance, power = 0.8 * genome["distance"] + random.gauss(80, 15), genome["power"]
        measures = {name: round(value * random.uniform(0.9, 1.1), 3) for name, value in side.measures.items()}
        measures |= {"distance": distance, "speed": 2 + len(genome["mover"]) / 2, "reversals": 2 * genome["orbit_lean"]}
        side = replace(side, mean_distance=distance, mean_power=power, measures=measures)
        share = random.gauss(0.6 + 0.05 * genome["power_by_closing"], 0.07)
        result = replace(self._model, share=min(max(share, 0), 1), cpu_seconds=BATTLE_SECONDS, sides=(side, side))
        time.sleep(BATTLE_SECONDS)
        return Reply(pickle.dumps(result))


def dask_setup(worker):
    tasks._supervisor = StandIn()
