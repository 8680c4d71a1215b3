"""A persona's classic export against other robots, in Debian's Robocode. It needs a JDK, and takes a while.

python -m tests.benchmarks.classic_champions JARS [WHO] [--battles 5] [--rounds 35] [--turn-seconds 1]

JARS is a folder of robots, named as the rumble names them: jk.mega.DrussGT_3.1.7.jar. By default a turn may take a
second, so that a busy machine handicaps nobody. `--turn-seconds 0` lets Robocode set its usual limit.
"""

import argparse
import tempfile
from pathlib import Path

from personas.bot.java.classic import export_classic, jar_in
from soak.stats import share_interval
from soak.who import resolve
from tests.personas.bot.java.robocode import duels, robot_in


def total(results, side, figure):
    return sum(getattr(getattr(result, side), figure) for result in results)


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("jars", type=Path)
    parser.add_argument("who", nargs="?", default="utility-strong")
    parser.add_argument("--battles", type=int, default=5)
    parser.add_argument("--rounds", type=int, default=35)
    parser.add_argument("--turn-seconds", type=float, default=1)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        ours = jar_in(export_classic(resolve(options.who, "personas.db").persona, Path(folder)))
        print(robot_in(ours), flush=True)
        for theirs in sorted(options.jars.glob("*.jar")):
            results = []
            for _ in range(options.battles):  # each in a home of its own, so that no robot keeps what it learnt
                pair = {"jars": [ours, theirs], "turn_seconds": options.turn_seconds}
                results += duels(robot_in(ours), [robot_in(theirs)], options.rounds, **pair)
                print(f"  {results[-1].share:.1%}", end="", flush=True)
            share = share_interval(result.share for result in results)
            rates = [
                total(results, side, "hits") / max(1, total(results, side, "shots")) for side in ("ours", "theirs")
            ]
            print(
                f"\n{robot_in(theirs)}: {share.mean:.1%} ({share.low:.1%} to {share.high:.1%}); "
                f"won {total(results, 'ours', 'rounds_won')} of {options.battles * options.rounds} rounds; "
                f"hit rates {rates[0]:.1%} and {rates[1]:.1%}; skipped {total(results, 'ours', 'skipped_turns')} and "
                f"{total(results, 'theirs', 'skipped_turns')} of {sum(result.turns for result in results):,} turns",
                flush=True,
            )


if __name__ == "__main__":
    main()
