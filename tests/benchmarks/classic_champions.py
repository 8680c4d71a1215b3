"""A persona's classic export against other robots, in Debian's Robocode. It needs a JDK, and takes a while.

python -m tests.benchmarks.classic_champions JARS [WHO] [--battles 5] [--rounds 35] [--turn-seconds 1]

JARS is a folder of robots, named as the rumble names them: jk.mega.DrussGT_3.1.7.jar. By default a turn may take a
second, so that a busy machine handicaps nobody. `--turn-seconds 0` lets Robocode set its usual limit.
The robots take turns, and each line sums up one robot's battles so far.
"""

import argparse
import tempfile
from pathlib import Path

from personas.bot.java.classic import export_classic, jar_in
from soak.lab.stats import share_interval
from soak.who import resolve
from tests.personas.bot.java.robocode import duels, robot_in


def summary(robot, results):
    def both(figure):
        return [sum(getattr(getattr(result, side), figure) for result in results) for side in ("ours", "theirs")]

    won, skipped = both("rounds_won"), both("skipped_turns")
    rates = [hits / max(1, shots) for hits, shots in zip(both("hits"), both("shots"), strict=True)]
    return (
        f"{robot}: {share_interval(result.share for result in results).percent()} in {len(results)} battles, the last "
        f"{results[-1].share:.1%}; rounds {won[0]} to {won[1]}; hit rates {rates[0]:.1%} and {rates[1]:.1%}; "
        f"skipped {skipped[0]} and {skipped[1]} of {sum(result.turns for result in results):,} turns"
    )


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
        results = {jar: [] for jar in sorted(options.jars.glob("*.jar"))}
        for _ in range(options.battles):
            for theirs, so_far in results.items():  # each in a home of its own, so that no robot keeps what it learnt
                pair = {"jars": [ours, theirs], "turn_seconds": options.turn_seconds}
                so_far += duels(robot_in(ours), [robot_in(theirs)], options.rounds, **pair)
                print(summary(robot_in(theirs), so_far), flush=True)


if __name__ == "__main__":
    main()
