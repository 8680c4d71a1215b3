"""What runs on a Dask worker. Its battles go to child processes, so one that crashes takes no other with it."""

from distributed import get_worker

from soak.workers.supervisor import Proof, Request, Supervisor

_supervisor = Supervisor()


def prove_worker(expected: Proof) -> None:
    _supervisor.prove(expected)


def fight_bout(request: Request, expected: Proof, topic: str) -> None:
    """The reply is pushed. Fetching it would cost a round trip, and half a minute if this worker had died meanwhile."""
    reply = _supervisor.run(request, expected)
    worker = get_worker()
    worker.log_event(topic, (worker.get_current_task(), reply.result, reply.failure))
