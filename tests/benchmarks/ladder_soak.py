"""Plots a soak on a ladder: each challenger's lead on the best starter, and the champion's on bots that chose nothing.

    python -m tests.benchmarks.ladder_soak ARCHIVE PLOT.png [--against PATH...] [--seed 0]

--against takes bots that are not on the ladder. Their battles are kept in ARCHIVE, so a stopped command goes on.
"""

import argparse
import sqlite3
from contextlib import closing
from pathlib import Path

from matplotlib.figure import Figure

import personas
from archive_server.client import ArchiveClient
from archive_server.race import lead_on_ladder

CHALLENGERS = "SELECT id FROM personas WHERE emitter = 'centre' AND skill = 'strong' AND target = ? ORDER BY id"
MINUTES_APART = 4  # of the champion's marks, which would hide each other


def mark(axes, minutes, lead, low, high, label, style):
    print(f"{minutes:4.0f} min, {label}: {100 * lead:+.2f} ({100 * low:+.2f} to {100 * high:+.2f})", flush=True)
    is_new = label not in axes.get_legend_handles_labels()[1]
    errors = [[100 * (lead - low)], [100 * (high - lead)]]
    axes.errorbar(minutes, 100 * lead, errors, fmt=style, capsize=3, label=label if is_new else None)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archive", type=Path)
    parser.add_argument("plot", type=Path)
    parser.add_argument("--against", nargs="+")
    parser.add_argument("--seed", type=int, default=0)
    asked = parser.parse_args()
    axes = Figure(figsize=(8, 4), layout="constrained").subplots()
    axes.set(xlabel="minutes of the soak", ylabel="points over the best starter")
    axes.axhline(0, color="black", linewidth=0.5)
    with ArchiveClient.open(asked.archive) as archive, closing(sqlite3.connect(asked.archive)) as db:
        verdict, learners = archive.league(), archive.learners()
        began, ended = min(each.first_seen for each in learners), max(each.last_seen for each in learners)
        starter = archive.profile(verdict.starter_id or "utility-strong")
        promoted = {event.persona for event in archive.events(1000) if event.kind == "promotion"}
        for (id,) in db.execute(CHALLENGERS, [starter.standing.role]).fetchall():
            challenger = archive.profile(id)
            if lead := lead_on_ladder(challenger.standing, starter.standing):
                label, style = ("promoted", "C0o") if id in promoted else ("not promoted", "C7x")
                born, score = (challenger.persona.created - began) / 60, lead.score
                mark(axes, born, score.mean, score.low, score.high, f"{label}, on the bots that select", style)
    minutes = (ended - began) / 60
    if (gain := verdict.gain) and gain.samples:
        mark(axes, minutes, gain.mean, gain.low, gain.high, "champion, on the unseen bots", "C1s")
    if asked.against:
        both = verdict.champion.id, starter.persona.id
        fresh = personas.ladder(*map(str, both), against=asked.against, seed=asked.seed, archive=asked.archive)
        (gap,) = fresh.differences
        mark(axes, minutes + MINUTES_APART, gap.difference, gap.low, gap.high, "champion, off the ladder", "C3D")
    axes.set_xlim(left=0)
    axes.figure.legend(loc="outside upper center", ncols=2)
    axes.figure.savefig(asked.plot)


if __name__ == "__main__":
    main()
