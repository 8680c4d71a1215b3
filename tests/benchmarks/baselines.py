"""Corrected QD-score against battles fought, for the soak and for three baselines, on the real arena.

    python -m tests.benchmarks.baselines FOLDER [--rounds N] [--panel NAME...] [--seeds N] [--battles N] [--jobs K]

Each finished run is kept in FOLDER, so the same command resumes. The plot needs matplotlib.
"""

import argparse
import json
from pathlib import Path

import numpy as np

from archive_server.client import ArchiveClient
from soak.epochs import DEFAULT_ROUNDS, EpochChange, start_epoch
from soak.lab.audit import Examiner, corrected_qd_score
from soak.opponents.stock import PANEL, opponent
from soak.workers import open_pool
from tests.benchmarks.baseline_methods import METHODS


def epoch_spec(options, pool):
    with ArchiveClient.open(options.folder / "epoch.db", create=True) as archive:
        if not archive.overview().epoch:
            start_epoch(archive, EpochChange(rounds=options.rounds, panel=list(map(opponent, options.panel))), pool)
        spec = archive.epoch().spec
    if (spec.rounds, [each.name for each in spec.panel]) != (options.rounds, options.panel):
        raise SystemExit(f"{options.folder} holds runs of another battle format")
    return spec


def measure(method, seed, spec, pool, checkpoints, audit_battles):
    """Re-fights each snapshot's elites. These battles are not counted against the method."""
    examiner, measured, points = Examiner(spec, pool, seed), {}, []
    for snapshot in METHODS[method](spec, pool, seed, checkpoints):
        fresh = []
        for cell, persona in snapshot.items():
            if (key := (cell, persona.genome.hash)) not in measured:
                measured[key] = examiner.measure(persona, cell.role, audit_battles)
            fresh.append((cell, measured[key]))
        points.append(
            {
                "qd_score": corrected_qd_score((cell.skill, each) for cell, each in fresh),
                "in_role": sum(each.in_role >= spec.rules.in_role for _, each in fresh),
                "inside": sum(well_inside(cell, each, spec.rules) for cell, each in fresh),
            }
        )
    return points


def well_inside(cell, measured, rules):
    depth = measured.preference.depth_in(cell.role)
    return depth.distance >= rules.distance_margin and depth.power >= rules.power_margin


def report(results, checkpoints, picture):
    print(f"{'battles':14}" + "".join(f"{each:>7}" for each in checkpoints) + "  final by seed    in role  well inside")
    curves = {name: np.array([[point["qd_score"] for point in run] for run in runs]) for name, runs in results.items()}
    for name, curve in curves.items():
        counts = [np.mean([run[-1][key] for run in results[name]]) for key in ("in_role", "inside")]
        finals = " ".join(f"{each:.2f}" for each in curve[:, -1])
        means = "".join(f"{each:7.2f}" for each in curve.mean(0))
        print(f"{name:14}{means}  {finals:16}{counts[0]:8.1f}{counts[1]:13.1f}")
    best = max(curve[:, -1].mean() for name, curve in curves.items() if name != "personas")
    reached = [at for at, score in zip(checkpoints, curves["personas"].mean(0), strict=True) if score >= best]
    ending = f"has by {reached[0]} battles" if reached else "never reaches"
    print(f"The best baseline ends at {best:.2f}, which the soak {ending}.")

    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    for (name, curve), marker in zip(curves.items(), "os^x", strict=True):
        axes.plot(checkpoints, curve.mean(0), marker=marker, label=name)
        axes.fill_between(checkpoints, curve.min(0), curve.max(0), alpha=0.2)
    axes.axhline(best, color="grey", linestyle=":", linewidth=1)
    axes.set(xlabel="battles fought", ylabel="corrected QD-score (mean and range of seeds)")
    axes.legend()
    figure.savefig(picture, dpi=100)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rounds", type=int, default=DEFAULT_ROUNDS)
    parser.add_argument("--panel", nargs="+", default=[each.name for each in PANEL])
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--battles", type=int, default=10_000)
    parser.add_argument("--audit-battles", type=int, default=50)
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    options.folder.mkdir(exist_ok=True)
    checkpoints = [int(options.battles / part) for part in (10, 5, 3, 1.5, 1)]
    results = {method: [] for method in METHODS}
    with open_pool(options.jobs) as pool:
        spec = epoch_spec(options, pool)
        for seed in range(options.seeds):
            for method, runs in results.items():
                kept = options.folder / f"{method}-{seed}-{options.battles}-{options.audit_battles}.json"
                if not kept.exists():
                    kept.write_text(json.dumps(measure(method, seed, spec, pool, checkpoints, options.audit_battles)))
                runs.append(json.loads(kept.read_text()))
                print(method, seed, [round(point["qd_score"], 2) for point in runs[-1]], flush=True)
    report(results, checkpoints, options.folder / "baselines.png")


if __name__ == "__main__":
    main()
