"""Hosts the Tank Royale bot protocol over our arena, so that a persona can fight anyone's bot."""

from pathlib import Path

from personas.fighter import Fighter
from personas.setup import Setup
from soak.battle import BattleResult
from soak.spar.folder import BotFolder
from soak.spar.guest import BotFault, Patience, awaited, booted
from soak.spar.host import Host, Spar

__all__ = ["BotFault", "BotFolder", "Host", "Patience", "Spar", "awaited", "spar", "spar_folder"]


def spar_folder(
    fighter: Fighter,
    folder: BotFolder,
    *,
    rounds: int,
    seed: int,
    setup: Setup,
    patience: Patience,
    record: Path | None = None,
) -> Spar:
    """One battle against a freshly booted bot, which therefore remembers nothing of any other."""
    with booted(folder, patience) as guest:
        return Host(fighter, guest, rounds=rounds, seed=seed, setup=setup).fight(record)


def spar(
    fighter: Fighter, folder: Path | str, *, rounds: int = 10, seed: int = 0, setup: Setup | None = None
) -> BattleResult:
    """`soak.battle.fight`, with a bot folder as the second side."""
    bot = BotFolder.open(folder)
    return spar_folder(fighter, bot, rounds=rounds, seed=seed, setup=setup or Setup(), patience=Patience()).result
