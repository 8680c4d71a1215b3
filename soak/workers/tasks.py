"""What runs on a Dask worker. Its battles go to child processes, so one that crashes takes no other with it."""

from soak.workers.process import Crew, Proof, Reply, Request

_crew = Crew()


def prove_worker(expected: Proof) -> None:
    _crew.prove(expected)


def fight_bout(request: Request, expected: Proof) -> Reply:
    return _crew.fight(request, expected)
