import os

import pytest

from personas.errors import PersonasError
from soak.workers import open_pool
from tests.processes import Cluster, assert_all_end, battle_workers, free_port, wait_until
from tests.soak.workers.bouts import cheap_bouts

cluster_module = pytest.importorskip("soak.workers.cluster")


def test_a_real_cluster_gives_the_local_results_through_every_fault(tmp_path, monkeypatch):
    monkeypatch.setattr(cluster_module, "_WORKERS_PER_EXTRA_BOUT", 2)  # two workers get two bouts in a task
    bouts = cheap_bouts(40)
    with open_pool(1) as local:
        expected = [result.digest for result in local.fight_all(bouts)]
    (tmp_path / "old").mkdir()
    (tmp_path / "old" / "sitecustomize.py").write_text("import personas.version as v; v.BEHAVIOUR_VERSION = 0")
    old_release = {**os.environ, "PYTHONPATH": f"{tmp_path / 'old'}{os.pathsep}{os.environ['PYTHONPATH']}"}
    warnings = []

    with Cluster() as cluster, open_pool(scheduler=cluster.address, warn=warnings.append) as pool:
        assert "no workers yet" in warnings.pop()
        workers = [cluster.add_worker(), cluster.add_worker()]
        wait_until(lambda: not pool.collect(0.1) and pool.workers == 2, "two proven workers")
        assert [result.digest for result in pool.fight_all(bouts)] == expected

        # Every worker is killed with battles in flight, and one that joins later takes them over.
        results = pool.fight_all(bouts)
        first = next(results)
        children = [child for worker in workers for child in battle_workers(worker.pid)]
        for worker in workers:
            worker.kill()
        assert len(children) == 2
        assert_all_end(children)
        cluster.add_worker()
        assert [result.digest for result in (first, *results)] == expected

        cluster.add_worker(env=old_release)
        wait_until(lambda: not pool.collect(0.1) and "behaviour version 0" in "".join(warnings), "the refusal")
        assert pool.workers == 1
        assert [result.digest for result in pool.fight_all(bouts)] == expected

        cluster.scheduler.kill()
        with pytest.raises(PersonasError, match="lost the Dask scheduler"):
            list(pool.fight_all(bouts))


@pytest.mark.parametrize("address", ["tcp://127.0.0.1:{port}", "nonsense://127.0.0.1:{port}", "127.0.0.1:x", " "])
def test_an_address_with_no_scheduler_is_one_clear_error(monkeypatch, address):
    monkeypatch.setattr(cluster_module, "CONNECT_SECONDS", 0.3)
    with pytest.raises(PersonasError, match="scheduler"):
        open_pool(scheduler=address.format(port=free_port()))
