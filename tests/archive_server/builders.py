"""Epochs and samples made by hand, for tests of what the archive does with them."""

import itertools
import socket
import threading
import time
from contextlib import asynccontextmanager, contextmanager

import uvicorn
from starlette.applications import Starlette
from starlette.middleware import Middleware

from archive_server.api import KeyGuard, api_routes
from archive_server.bodies import NewEpoch, Post, Run
from archive_server.epoch_spec import EpochSpec, PanelMember
from archive_server.models import NewPersona, Sample
from archive_server.store import Store
from personas.genome import GENOME_SCHEMA
from personas.roles import Behaviour, Role
from personas.skills import Skill
from personas.version import BEHAVIOUR_VERSION, GOLDEN_DIGEST

PANEL_SIZE = 10
OFFERED = Behaviour(400, 1.7)
VERSIONS = {"behaviour_version": BEHAVIOUR_VERSION, "genome_schema": GENOME_SCHEMA, "golden_digest": GOLDEN_DIGEST}
KEY = "test-key"
_seeds = itertools.count()


def genome(number):
    return {"schema": GENOME_SCHEMA, "genes": {"distance": 300 + number / 100}}


def spec(opponents=PANEL_SIZE, **changes):
    offered = dict.fromkeys(Skill, OFFERED)
    panel = [PanelMember(name=f"rival-{each}", genome=genome(each), offered=offered) for each in range(opponents)]
    return EpochSpec(**{**VERSIONS, "panel": panel, **changes})


def begin(archive, candidates=(), **changes):
    new = NewEpoch(previous=archive.overview().epoch, spec=spec(**changes), candidates=list(candidates))
    return archive.start_epoch(new)


def persona(number, skill=Skill.STRONG, **fields):
    return NewPersona(genome=genome(number), skill=skill, **fields)


def blocks(count, share, *, role=Role.TANK, depth=(120, 0.7), held_out=False, survival=0.5):
    """`share` is a number, or a function that gives one for each battle."""
    return [
        Sample(
            opponent=opponent,
            seed=next(_seeds),
            held_out=held_out,
            share=share() if callable(share) else share,
            survival=survival,
            distance=OFFERED.distance + role.distance_sign * depth[0],
            power=OFFERED.power + role.power_sign * depth[1],
            turns=1000,
        )
        for _ in range(count)
        for opponent in range(PANEL_SIZE)
    ]


def noisy(share):
    return blocks(2, share - 0.05) + blocks(2, share + 0.05)


def campaign(share, **fields):
    """The least that can win a cell."""
    return blocks(3, share, **fields) + blocks(1, share, held_out=True, **fields)


def post(who, samples, **fields):
    defaults = {**VERSIONS, "epoch": 1, "learner": "aaaaaaaa", "finder": "soak"}
    return Post(**{**defaults, **fields}, runs=[Run(persona=who, samples=samples)])


def send(archive, who, samples, **fields):
    return archive.post(post(who, samples, **fields)).verdicts[0]


def elite_ids(archive, epoch=None):
    return {str(cell): entry.persona.id for cell, entry in archive.overview(epoch).elites.items()}


@contextmanager
def api_server(path):
    """The API alone, over real HTTP on loopback. Gives its address."""

    @asynccontextmanager
    async def lifespan(app):
        with Store.open(path, create=True) as store:
            app.router.routes += api_routes(store)
            yield

    app = Starlette(lifespan=lifespan, middleware=[Middleware(KeyGuard, key=KEY)])
    server = uvicorn.Server(uvicorn.Config(app, log_config=None))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        while thread.is_alive() and not server.started:
            time.sleep(0.01)
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()
