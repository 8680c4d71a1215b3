"""`python -m tests.benchmarks.skill_dial [BLOCKS [WHO ...]]`: the share on the panel at each tenth of skill."""

import sys
from statistics import fmean

from personas.game.battle import fight
from soak.lab.stats import mean_interval
from soak.opponents.stock import PANEL
from soak.who import resolve

ROUNDS = 3


def share_on_panel(persona, block):
    seeds = range(block * len(PANEL), (block + 1) * len(PANEL))
    return fmean(fight(persona, each, rounds=ROUNDS, seed=seed).share for each, seed in zip(PANEL, seeds, strict=True))


if __name__ == "__main__":
    blocks = range(1000, 1000 + int(sys.argv[1] if sys.argv[1:] else 12))
    for who in sys.argv[2:] or ("default", "veteran", "matcher"):
        persona = resolve(who, "personas.db").persona
        dial = [persona.adjusted(skill=tenth / 10) for tenth in range(11)]
        scores = [mean_interval(share_on_panel(each, block) for block in blocks) for each in dial]
        print(who, *(f"{100 * each.mean:.0f} ±{100 * (each.high - each.mean):.1f}" for each in scores), sep=" | ")
