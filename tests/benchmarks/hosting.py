"""The CPU that hosting a bot costs, as a part of what the bot spends itself.

    python -m tests.benchmarks.hosting [--bot FOLDER] [--rounds 35]

The default bot is the size of an official sample, on the official Python API. Hosting is all of this process's time but
for the arena's and the persona's own, and the watchdog's. Starting up counts on both sides.
"""

import argparse
import resource
import tempfile
import time
from pathlib import Path

import psutil

from personas.game.battle import warm_up
from personas.genome import Genome
from personas.persona import Persona
from soak.opponents.folder import BotFolder
from soak.opponents.hosted_bot import Timeouts, booted
from soak.opponents.hosting import fight_hosted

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


def _children_seconds():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def hosting_cost(folder=None, rounds=35):
    """CPU microseconds a turn: the host's, and the bot's."""
    warm_up()
    with tempfile.TemporaryDirectory() as parent:
        if folder is None:
            folder = Path(parent, "Sample")
            folder.mkdir()
            (folder / "Sample.py").write_text(SAMPLE)
        others = set(psutil.Process().children())
        started, children = time.process_time(), _children_seconds()
        with booted(BotFolder.open(folder), Timeouts()) as bot:
            result = fight_hosted(Persona(Genome()), bot, rounds=rounds)
            (watchdog,) = set(psutil.Process().children()) - others
            watchdog_seconds = sum(watchdog.cpu_times()[:2])
        host = time.process_time() - started - result.cpu_seconds + watchdog_seconds
        return 1e6 * host / result.turns, 1e6 * (_children_seconds() - children - watchdog_seconds) / result.turns


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bot")
    parser.add_argument("--rounds", type=int, default=35)
    options = parser.parse_args()
    host, bot = hosting_cost(options.bot, options.rounds)
    print(f"hosting: {host:.0f} CPU us a turn; the bot: {bot:.0f}; ratio {host / bot:.3f}")


if __name__ == "__main__":
    main()
