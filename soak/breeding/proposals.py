"""Turns what the surface has learnt into children."""

import numpy as np

from archive_server.models import Bred, Rules, Standing
from personas.genome import GENES
from personas.roles import CELLS, Behaviour, Cell
from soak.breeding.cma import recall_probes
from soak.breeding.space import INDEX, Indexes, decode, numeric_genes, switches
from soak.breeding.steering import room_of
from soak.breeding.surface import Surface
from soak.breeding.view import Child, Member
from soak.racing import Prior

SURFACE = "surface"  # the emitter's name
_INTERVAL = 600  # battles of probes between two proposals for one cell
_LEAST_GAIN = 0.007
_RESERVE_RATE = 0.4
# These shift power between hard opponents and easy ones. Probes seldom meet the easy, so they mislead the surface.
_MISJUDGED = [INDEX[gene.name] for gene in GENES.values() if gene.part in ("power", "thrift") and gene.name != "power"]


class Proposer:
    def __init__(self, rules: Rules) -> None:
        self.surface = Surface()
        # As of each cell's last proposal. Probing these further would only add noise.
        self.harmful_switches: dict[Cell, Indexes] = dict.fromkeys(CELLS, np.empty(0, np.intp))
        self._rules = rules
        self._consulted = dict.fromkeys(CELLS, 0)
        self._reserves = dict.fromkeys(CELLS, Behaviour(0, 0))

    def recall(self, probes: list[Bred]) -> None:
        """A resumed soak goes on from what earlier ones learnt. Their proposals have been made already."""
        recall_probes(probes, self.surface)
        self._consulted = dict.fromkeys(CELLS, self.surface.battles)

    def propose(self, cell: Cell, elite: Member) -> Child | None:
        if self.surface.battles < self._consulted[cell] + _INTERVAL:
            return None
        self._consulted[cell] = self.surface.battles
        genes = np.setdiff1d(np.union1d(numeric_genes(elite.genome), switches(elite.genome)), _MISJUDGED)
        room = room_of(elite.standing, cell.role, self._rules).minus(self._reserves[cell])
        vector, gain, self.harmful_switches[cell] = self.surface.improve(cell, elite.vector, genes, room)
        if gain < _LEAST_GAIN:
            # A reserve that forbids every step would otherwise never be reviewed.
            self._reserves[cell] = Behaviour(*((1 - _RESERVE_RATE) * held for held in self._reserves[cell]))
            return None
        genome = decode(vector, elite.genome, elite.vector)
        return Child(genome, cell, [elite], SURFACE, Prior(gain / 2, 0.015 + gain / 2), whole_block=True)

    def review(self, child: Child, standing: Standing) -> None:
        """Proposals use more of a role's room than the surface expects, so later ones hold back what they lacked."""
        if child.emitter == SURFACE and standing.blocks == 1:
            pairs = zip(self._reserves[child.cell], room_of(standing, child.cell.role, self._rules), strict=True)
            self._reserves[child.cell] = Behaviour(*(max(held - _RESERVE_RATE * left, 0) for held, left in pairs))
