"""Who is tuned: a gene space, the values to start from, and the entrant that any other values make."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from typing import Self

from personas.errors import PersonasError, suggestion
from personas.genes import Gene
from personas.genome import GENES, Genome
from personas.persona import Persona
from soak.epochs import THINKING
from soak.opponents.bout import Entrant
from soak.opponents.folder import BotFolder
from soak.tuner import GeneSpace, Values


@dataclass(frozen=True)
class Subject:
    entrant: Persona | BotFolder
    space: GeneSpace
    start: Values

    @classmethod
    def of(cls, entrant: Entrant, globs: Sequence[str], *, melee: bool = False) -> Self:
        if isinstance(entrant, Persona):
            # Left to itself, a search would buy strength with thinking time, until the bot skipped turns.
            free = [gene for gene in GENES.values() if gene.name not in THINKING["full"]]
            genes = _matching(list(GENES.values()), globs) if globs else free
            space = GeneSpace(genes, lambda values: Genome(values).active_genes(melee))
            if not space.active(entrant.genome).any():
                raise PersonasError(
                    f"no gene of {', '.join(globs)} is in use by {entrant.name}; `personas genes` says what each needs"
                )
            return cls(entrant, space, dict(entrant.genome))
        if not isinstance(entrant, BotFolder):
            raise PersonasError(
                f"{entrant.path} is a classic robot, which has no knobs; tune a bot folder or a persona"
            )
        if not entrant.knobs:
            raise PersonasError(
                f"{entrant.name} has no knobs to tune: declare them in {entrant.path / 'genes.json'}, as in "
                '{"POWER": {"default": 2, "low": 0.1, "high": 3}}, and have the bot read them from its environment'
            )
        knobs = list(entrant.knobs.values())
        start = {name: entrant.values[name] for name in entrant.knobs}
        return cls(entrant, GeneSpace(_matching(knobs, globs) if globs else knobs), start)

    def at(self, values: Values) -> Persona | BotFolder:
        if isinstance(self.entrant, Persona):
            return replace(self.entrant, genome=Genome(values))
        return self.entrant.with_values(values)


def _matching(genes: Sequence[Gene], globs: Sequence[str]) -> list[Gene]:
    def plain(name: str) -> str:
        return name.strip().casefold().replace("-", "_")

    chosen: set[str] = set()
    for glob in (each for typed in globs for each in typed.split(",") if each.strip()):
        if not (found := {gene.name for gene in genes if fnmatchcase(plain(gene.name), plain(glob))}):
            hint = suggestion(glob.strip()[:60], (gene.name for gene in genes))
            raise PersonasError(f"--genes {glob.strip()!r:.60} matches no gene{hint}")
        chosen |= found
    if not chosen:
        raise PersonasError("--genes takes names or patterns, as in 'KB_*'")
    return [gene for gene in genes if gene.name in chosen]
