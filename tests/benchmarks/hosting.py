"""What a battle against an outside bot costs: in CPU, and in time for which a worker's core lies idle.

    python -m tests.benchmarks.hosting [--bot FOLDER] [--rounds 10] [--battles 3]

The default bot is the size of an official sample, on the official Python API. Booting and leaving are counted. To
compare two commits, run it in each by turns.
"""

import argparse
import resource
import tempfile
import time
from pathlib import Path

from personas.game.battle import warm_up
from soak.opponents.folder import BotFolder
from soak.opponents.hosting import fight_hosted
from soak.opponents.stock import OPPONENTS

SAMPLE = """
from robocode_tank_royale.bot_api import Bot


class Sample(Bot):
    def run(self):
        self.radar_turn_rate = 45
        while self.running:
            self.set_turn_left(60)
            self.forward(150)

    def on_scanned_bot(self, event):
        self.set_turn_gun_left(self.gun_bearing_to(event.x, event.y))
        self.set_fire(1)


Sample().start()
"""


def _clocks():
    return time.process_time(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), time.perf_counter()


def battle_cost(folder, rounds, battles):
    """For one battle: its turns, our CPU seconds, those of the bot and its watchdog, and the seconds that pass."""
    warm_up()
    bot, before = BotFolder.open(folder), _clocks()
    turns = sum(fight_hosted(bot, OPPONENTS["orbiter"], rounds=rounds, seed=seed).turns for seed in range(battles))
    return [total / battles for total in (turns, *(now - then for now, then in zip(_clocks(), before, strict=True)))]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bot")
    parser.add_argument("--rounds", type=int, default=10)
    parser.add_argument("--battles", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as parent:
        sample = Path(parent, "Sample")
        sample.mkdir()
        (sample / "Sample.py").write_text(SAMPLE)
        turns, host, bot, elapsed = battle_cost(options.bot or sample, options.rounds, options.battles)
    print(f"{turns:,.0f} turns a battle; CPU s: hosting {host:.2f}, the bot {bot:.2f}; {elapsed:.2f} s in all")


if __name__ == "__main__":
    main()
