"""Orders opponents against a WHO, and then checks them on battles that the order never saw. The same command resumes.

    python -m tests.benchmarks.to_order WHO [--styles 8] [--share 0.5] [--fresh 20] [--seed 0] [--as-a-bot]

With --as-a-bot, a persona gets only the few battles that a slow bot would.
"""

import argparse

import numpy as np

from soak.lab import to_order
from soak.lab.stats import mean_interval
from soak.lab.styles import shipped_styles
from soak.lab.trial import Lab
from soak.lab.variety import gaps_between
from soak.opponents.bout import Bout
from soak.who import resolve_opponent


def closest(personas, measures):
    gaps = gaps_between(measures, [each.genome["mover"] for each in personas])
    return gaps[np.triu_indices(len(personas), 1)].min()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("who")
    parser.add_argument("--styles", type=int, default=8)
    parser.add_argument("--share", type=float, default=0.5)
    parser.add_argument("--fresh", type=int, default=20, help="battles that check each opponent")
    parser.add_argument("--rounds", type=int, default=10)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--as-a-bot", action="store_true")
    asked = parser.parse_args()
    if asked.as_a_bot:
        to_order._AGAINST_A_PERSONA = to_order._AGAINST_A_BOT
    who, lab = resolve_opponent(asked.who, "personas.db"), Lab()
    ordered = to_order.order_opponents(lab, who, asked.styles, asked.share, rounds=asked.rounds, seed=asked.seed)
    with lab.trial("ab", f"A check of opponents ordered against {who.name}", [who, *ordered], (), seed=0) as trial:
        for persona, each in ordered.items():
            bouts = (Bout(persona, who, asked.rounds, seed) for seed in range(asked.fresh))
            checked = mean_interval(result.share for result in trial.fight_all(bouts)) if asked.fresh else each.share
            print(f"{each.name:24} skill {each.skill:<6} shown {each.share.mean:.1%}, checked {checked.percent()}")
    picked = shipped_styles()[: asked.styles]
    usual = closest([each.persona for each in picked], [each.measures for each in picked])
    gap = closest(list(ordered), [each.measures for each in ordered.values()])
    print(f"The closest two differ by {gap:.2f}, and those of `styles --pick {asked.styles}` by {usual:.2f}.")


if __name__ == "__main__":
    main()
