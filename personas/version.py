"""What makes two battles comparable."""

from collections.abc import Iterable, Mapping
from typing import Any

# Raise this, and pin the new digest, whenever battles would come out differently.
BEHAVIOUR_VERSION = 6
GOLDEN_DIGEST = "3bbf08ec781cf927"
# Earlier versions, and the one switch whose part has changed since.
_CHANGED_SWITCH = {4: "shield", 5: "shield"}


def replays(version: int, genomes: Iterable[Mapping[str, Any]]) -> bool:
    """Whether a battle between these stored genomes comes out now as it did in that behaviour version."""
    if switch := _CHANGED_SWITCH.get(version):
        return all(genome["genes"].get(switch) != "on" for genome in genomes)
    return version == BEHAVIOUR_VERSION
