"""What must hold for every gun and mover. The tests hold the built-in ones to it, and `check-parts` the user's."""

import itertools
import math
import random
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from personas.bot.java.brain import brain_source
from personas.brain.state import PARTS, USER_GENES, active_parts
from personas.brain.user_parts import is_users
from personas.errors import PersonasError
from personas.game.battle import Battle, fight
from personas.game.setup import Setup
from personas.genes import Gene, Gun, Part, Value
from personas.genome import GENES, Genome
from personas.persona import Persona
from personas.skills import Skill
from soak.opponents.stock import OPPONENTS

SETUPS = Setup(), Setup(400, 400, 3.0, 20), Setup(2500, 1500, 0.3, 200), Setup(837, 5000, 1.0, 450)
LIMITS = {"target_speed": 8, "turn_rate": 10, "gun_turn_rate": 20, "radar_turn_rate": 45, "firepower": 3}
HEAVY_FIRE: dict[str, Value] = {"power": 3, "thrift": "off", "knn_stride": 1, "power_low_energy": 1}
_SPARRING = [OPPONENTS[name] for name in ("orbiter", "brawler", "sentry", "rammer", "matcher", "oscillator")]
_TURNS_WATCHED = 1500
_TRIES = 400


class Broken(PersonasError):
    """An invariant does not hold."""


def random_value(gene: Gene, rng: random.Random) -> Value:
    """Faults live at the ends of a range, so half of the draws land there."""
    if gene.choices:
        return rng.choice(gene.choices)
    return rng.choice([gene.low, gene.high, rng.uniform(gene.low, gene.high), rng.uniform(gene.low, gene.high)])


def random_genome(rng: random.Random, **fixed: Value) -> Genome:
    return Genome({name: random_value(gene, rng) for name, gene in GENES.items()} | fixed)


def check_each_turn(battle: Battle) -> None:
    """Plays it to its end."""
    bots = battle.arena.array[0]["bots"][: len(battle.brains)]
    for _ in range(_TURNS_WATCHED):
        battle.advance()
        for bot in bots[bots["in_play"]]:
            intent = bot["intent"]
            for name, limit in LIMITS.items():
                if not abs(intent[name]) <= limit:
                    raise Broken(f"it asks for a {name} of {intent[name]:g}, and the rules allow {limit}")
            if (power := intent["firepower"]) and not (power >= 0.1 and bot["energy"] - power > 0.09):
                raise Broken("it would fire itself to a standstill")
    battle.advance(10**6)
    if not battle.over:
        raise Broken("the battle does not end")
    for side in battle.result().sides:
        if side.wall_hits or not math.isfinite(side.mean_power):
            raise Broken("it hits a wall" if side.wall_hits else "its power is not a number")


def sparring_digest(genome: Genome, attempt: int) -> str:
    rounds = 30 if attempt % 8 == 7 else 3
    return fight(Persona(genome), _SPARRING[attempt % len(_SPARRING)], rounds=rounds, seed=attempt).digest


def gene_matters(gene: Gene, host: Callable[[], Genome]) -> bool:
    """Whether its two ends give different battles, in any of the genomes that `host` makes."""
    ends = (gene.choices[0], gene.choices[-1]) if gene.choices else (gene.low, gene.high)
    for attempt in range(_TRIES):
        genome = host()
        if len({sparring_digest(genome.replace({gene.name: end}), attempt) for end in ends}) == 2:
            return True
    return False


@dataclass(frozen=True)
class Check:
    part: str
    check: str
    fault: str | None = None
    settings: tuple[str, ...] = ()  # with which it failed: its own genes, and the parts beside it


class _Trial:
    """Of one part, among built-in ones only, so that a fault is its own."""

    def __init__(self, part: Part, seed: int) -> None:
        self._part, self._rng = part, random.Random(seed)
        self._kind = "gun" if isinstance(part, Gun) else "mover"
        self._seats: list[dict[str, Value]] = [{self._kind: part.name}]
        for runner in PARTS:
            self._seats += [{"gun": runner.name, gene: "on"} for gene, used in runner.may_use.items() if used is part]
        self.settings: tuple[str, ...] = ()  # of the latest battle

    def _host(self, fixed: Mapping[str, Value], skill: Skill = Skill.STRONG) -> Persona:
        while True:
            genome = random_genome(self._rng, **fixed)
            if genome.parts.keys() == {self._part.name}:
                names = ["gun", "mover", *(gene.name for gene in genome.active_genes() if gene.name in USER_GENES)]
                self.settings = (*(f"{name}={genome[name]}" for name in names), f"skill={skill}")
                return Persona(genome, skill)

    def keeps_the_rules(self) -> None:
        for seed, (seat, skill, setup) in enumerate(itertools.product(self._seats, Skill, SETUPS)):
            enemy = _SPARRING[seed % len(_SPARRING)]
            check_each_turn(Battle(self._host(seat, skill), enemy, rounds=2, seed=seed, setup=setup))

    def repeats_a_seed(self) -> None:
        for attempt, seat in enumerate(self._seats * 2):
            genome = self._host(seat).genome
            if sparring_digest(genome, attempt) != sparring_digest(genome, attempt):
                raise Broken("the same seed gave two different battles; only personas.dice may be random")

    def lasts_a_thousand_rounds(self) -> None:
        fight(self._host(self._seats[0] | HEAVY_FIRE), _SPARRING[0], rounds=1000, setup=Setup(400, 400))

    def heeds_every_gene(self) -> None:
        switches = dict.fromkeys(self._part.may_use, "on")
        parts = active_parts(Genome(self._seats[0] | switches))
        dead = [
            gene.name
            for part in filter(is_users, parts)
            for gene in part.genes
            if not gene_matters(gene, self._hosts_of(gene, switches))
        ]
        self.settings = ()
        if dead:
            raise Broken(f"no battle changed with {', '.join(dead)}")

    def _hosts_of(self, gene: Gene, switches: Mapping[str, Value]) -> Callable[[], Genome]:
        """A gene may matter only to the blend."""
        seats = itertools.cycle(self._seats)
        return lambda: self._host({**next(seats), **switches, **gene.needs}).genome

    def translates_to_java(self) -> None:
        for seat in self._seats:
            brain_source(Persona(Genome(seat | dict.fromkeys(self._part.may_use, "on"))))


def check_part(part: Part, seed: int = 0) -> Iterator[Check]:
    """A gun is tried alone, in the rack and in the blend."""
    trial = _Trial(part, seed)
    checks = {
        "keeps to the rules at every skill, in arenas of every size": trial.keeps_the_rules,
        "gives the same battle from the same seed": trial.repeats_a_seed,
        "lasts 1,000 rounds": trial.lasts_a_thousand_rounds,
        "heeds each of its genes": trial.heeds_every_gene,
        "translates to Java": trial.translates_to_java,
    }
    for title, check in checks.items():
        trial.settings = ()
        try:
            check()
            yield Check(part.name, title)
        except PersonasError as error:
            yield Check(part.name, title, str(error), trial.settings)
