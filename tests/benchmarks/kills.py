"""kill -9 at random moments: soaks, their workers, Dask workers and the server, all on one archive.

python -m tests.benchmarks.kills [--kills 100] [--seed 1]
"""

import argparse
import random
import signal
import tempfile
import time
from collections import Counter
from pathlib import Path

from tests.faults.farm import Farm, start_cheap_archive
from tests.processes import Cluster, assert_all_end, battle_workers, wait_until


def pause(dice):
    time.sleep(dice.uniform(0, 0.4))


def kill_a_worker(soak, dice):
    dice.choice(wait_until(lambda: battle_workers(soak.pid), "a worker")).kill()


def on_a_file(farm, dice, count, kills):
    """Here the soak is also the server. One in four is killed while it starts."""
    while kills.total() < count:
        soak = farm.soak()
        if dice.random() < 0.25:
            time.sleep(dice.uniform(0, 3))
        else:
            soak.wait_for_samples()
            pause(dice)
            if kills.total() + 1 < count:
                kill_a_worker(soak, dice)
                kills["worker"] += 1
                soak.wait_for_samples(50)
            pause(dice)
        soak.end(signal.SIGKILL)
        kills["soak"] += 1
        farm.check()


def on_a_server(farm, dice, count, kills):
    with Cluster() as cluster:
        server, worker = farm.serve(), cluster.add_worker()
        soak = farm.soak("--scheduler", cluster.address, archive=farm.url)
        while kills.total() < count:
            soak.wait_for_samples(50)
            pause(dice)
            if dice.random() < 0.6:
                server.end(signal.SIGKILL)
                kills["server"] += 1
                farm.check()
                server = farm.serve()
            else:
                children = battle_workers(worker.pid)
                worker.kill()
                kills["Dask worker"] += 1
                assert_all_end(children)
                worker = cluster.add_worker()
        soak.wait_for_samples(50)
        soak.finish()
        server.end(signal.SIGTERM)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    dice, kills = random.Random(options.seed), Counter()
    with tempfile.TemporaryDirectory() as folder, Farm(Path(folder, "personas.db")) as farm:
        start_cheap_archive(farm.path)
        on_a_file(farm, dice, options.kills // 2, kills)
        on_a_server(farm, dice, options.kills, kills)
        stored, acknowledged = farm.check(), len(farm.acknowledged)
    print(f"{kills.total()} kills: " + ", ".join(f"{count} of a {victim}" for victim, count in kills.items()))
    print(f"All {acknowledged:,} acknowledged samples are stored once; {stored - acknowledged} more went unheard.")
    print("The elites follow from the samples, the integrity check passes, and no process was orphaned.")


if __name__ == "__main__":
    main()
