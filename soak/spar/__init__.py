"""Hosts the Tank Royale bot protocol over our arena, so that a persona can fight anyone's bot."""

from pathlib import Path

from personas.fighter import Fighter
from personas.setup import Setup
from soak.battle import BattleResult
from soak.spar.folder import BotFolder
from soak.spar.guest import BotFault, Guest, Patience, awaited, booted
from soak.spar.host import Host, Spar

__all__ = ["BotFault", "BotFolder", "Guest", "Host", "Patience", "Spar", "awaited", "booted", "spar"]


def spar(
    fighter: Fighter, folder: Path | str, *, rounds: int = 10, seed: int = 0, setup: Setup | None = None
) -> BattleResult:
    """`soak.battle.fight`, with a bot folder as the second side."""
    with booted(BotFolder.open(folder), Patience()) as guest:
        return Host(fighter, guest, rounds=rounds, seed=seed, setup=setup or Setup()).fight().result
