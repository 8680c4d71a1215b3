"""What runs on a Dask worker. Its battles go to child processes, so one that crashes takes no other with it."""

import pickle

from distributed import get_worker

from soak.workers.supervisor import Proof, Supervisor

_supervisor = Supervisor()


def prove_worker(expected: Proof) -> None:
    _supervisor.prove(expected)


def fight_bouts(requests: bytes, expected: Proof, topic: str) -> None:
    """Replies are pushed. Fetching would cost a round trip, and half a minute if this worker had died meanwhile."""
    replies = [_supervisor.run(request, expected) for request in pickle.loads(requests)]
    worker = get_worker()
    worker.log_event(topic, (worker.get_current_task(), pickle.dumps(replies)))
