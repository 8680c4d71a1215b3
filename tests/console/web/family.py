"""A small archive with a known story, made through the real client.

In epoch 1, #1 founds Tank-Strong and #2 Support-Strong; #3 is a mutant of #1, and #4 crosses #3 with #2 and takes
Tank-Strong. #5 is a Damage-Weak candidate. Their scores are made up, but for the last sample, which was fought.
"""

import csv
from dataclasses import replace
from itertools import count

from archive_server.bodies import NewEpoch, Post, Run
from archive_server.epoch_spec import EpochSpec, PanelMember
from archive_server.gauntlets import EvenMatch, Finding, Gauntlet, GauntletRow, Moment
from archive_server.models import NewPersona, Sample
from personas.game.battle import fight
from personas.genome import GENOME_SCHEMA, Genome
from personas.persona import Persona
from personas.roles import Behaviour, Role
from personas.skills import Skill
from personas.version import BEHAVIOUR_VERSION, GOLDEN_DIGEST
from soak.opponents.stock import SIMPLE

MARKUP = '=1+1<img src="x" onerror="alert(1)">'
PANEL = (SIMPLE[0], replace(SIMPLE[1], name=MARKUP))
OFFERED = Behaviour(400, 1.7)
ROUNDS = 2
LEARNER = "0123abcd"
BUILD = {"behaviour_version": BEHAVIOUR_VERSION, "genome_schema": GENOME_SCHEMA, "golden_digest": GOLDEN_DIGEST}
CRASH = Moment(recording="worst.battle.gz", round=2, turn=40, text="it hits a wall")

_seeds = count(1)


def genome(**genes):
    return Genome({"gun": "linear", "mover": "surf", **genes})


def begin_epoch(archive, previous=0, **changes):
    offered = dict.fromkeys(Skill, OFFERED)
    panel = [
        PanelMember(name=each.name, genome=each.genome.to_json(), skill=each.skill, offered=offered) for each in PANEL
    ]
    archive.start_epoch(NewEpoch(previous=previous, spec=EpochSpec(panel=panel, rounds=ROUNDS, **BUILD | changes)))


def post(archive, persona, samples, learner=LEARNER):
    epoch = archive.epoch()
    build = epoch.spec.model_dump(include=set(BUILD))
    runs = [Run(persona=persona, samples=samples)]
    return archive.post(Post(epoch=epoch.number, learner=learner, finder="soak", runs=runs, **build)).verdicts[0]


def breed(archive, role, share, *, skill=Skill.STRONG, parents=(), blocks=12, opponents=2, learner=LEARNER, **genes):
    """A persona that plays `role` and scores about `share`; with enough blocks, it can take its cell."""
    samples = [
        Sample(
            opponent=opponent,
            seed=next(_seeds),
            held_out=block % 4 == 3,
            share=share + 0.01 * (block // 4 - 1),
            survival=share,
            distance=OFFERED.distance + 150 * role.distance_sign,
            power=OFFERED.power + 0.8 * role.power_sign,
            turns=1000,
        )
        for block in range(blocks)
        for opponent in range(opponents)
    ]
    new = NewPersona(genome=genome(**genes).to_json(), skill=skill, target=role, parents=list(parents), emitter="nudge")
    return post(archive, new, samples, learner)


def gauntlet(version, name="Mine", opponents=2):
    """Each version scores half a point more than the last. Only the first row has a recording."""

    def figures(share):
        return {"share": share, "low": share - 0.02, "high": share + 0.02}

    rows = [
        GauntletRow(
            opponent=f"Style {place}",
            identity=str(place),
            description="closes in, heavy shots",
            shares=[share - 0.01, share, share + 0.01],
            predicted=None,
            recording=None if place else "worst.battle.gz",
            **figures(share),
        )
        for place in range(opponents)
        for share in [0.3 + 0.005 * version + 0.01 * place]
    ]
    return Gauntlet(
        id=f"{version:08x}",
        name=name,
        content_hash=f"abc{version:05x}",
        is_bot=True,
        time=1_700_000_000 + version,
        golden_digest=GOLDEN_DIGEST,
        rounds=ROUNDS,
        seed=0,
        finished=True,
        rows=rows,
        even=EvenMatch(persona="tank", skill=0.4, low=0.3, high=0.5, battles=9, text="It is even at skill 0.4."),
        findings=[
            Finding(
                topic="wall_hits",
                weak=True,
                text="It hits a wall 9 times a round.",
                figures={},
                points=4.2,
                moment=CRASH,
            )
        ],
        measures={"distance": 130},
        **figures(sum(row.share for row in rows) / opponents),
    )


def table(http, name, **query):
    text = http.get("/console/export", params={"table": name, **query}).raise_for_status().content.decode("utf-8-sig")
    return list(csv.DictReader(text.splitlines()))


def found_family(archive):
    begin_epoch(archive)
    breed(archive, Role.TANK, 0.5, distance=250, power=1.0)
    breed(archive, Role.SUPPORT, 0.6, distance=520, power=2.5)
    breed(archive, Role.TANK, 0.4, parents=[1], distance=270, power=1.0)
    breed(archive, Role.TANK, 0.7, parents=[3, 2], distance=270, power=1.25)
    breed(archive, Role.DAMAGE, 0.3, skill=Skill.WEAK, blocks=1, distance=200, power=3)

    result = fight(Persona(genome(distance=270, power=1.0)), PANEL[0], rounds=ROUNDS, seed=2**47 - 1)
    figures = {"distance": result.sides[0].mean_distance, "power": result.sides[0].mean_power, "turns": result.turns}
    post(archive, 3, [Sample(opponent=0, seed=2**47 - 1, share=result.share, survival=result.survival, **figures)])
