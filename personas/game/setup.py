"""The settings of an arena, and the three games of the official rumble."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from personas.errors import PersonasError, suggestion

GameName = Literal["duel", "melee", "twin-duel"]

# The official server's own limits, but for inactivity, which it leaves open.
LIMITS = {"width": (400, 5000), "height": (400, 5000), "gun_cooling": (0.1, 3.0), "inactivity_turns": (0, 2**31 - 1)}


@dataclass(frozen=True)
class Setup:
    width: int = 800
    height: int = 600
    gun_cooling: float = 0.1
    inactivity_turns: int = 450

    def __post_init__(self) -> None:
        for name, (low, high) in LIMITS.items():
            value = getattr(self, name)
            if isinstance(value, bool) or not isinstance(value, int | float) or not low <= value <= high:
                raise PersonasError(f"the arena's {name.replace('_', ' ')} must be from {low} to {high}, not {value!r}")

    @property
    def fields(self) -> tuple[int, int, float, int]:
        """In the order of the kernels' record."""
        return self.width, self.height, self.gun_cooling, self.inactivity_turns


@dataclass(frozen=True)
class Game:
    name: GameName
    wire_name: str  # the server's game type
    sides: int
    team_size: int
    setup: Setup
    rounds: int  # in the rumble


DUEL = Game("duel", "classic", 2, 1, Setup(), 35)
MELEE = Game("melee", "melee", 10, 1, Setup(1000, 1000), 35)
TWIN_DUEL = Game("twin-duel", "twinduel", 2, 2, Setup(800, 800), 75)
GAMES: dict[str, Game] = {game.name: game for game in (DUEL, MELEE, TWIN_DUEL)}


def game_named(name: str) -> Game:
    word = name.strip().casefold().replace("_", "-")
    if word not in GAMES:
        raise PersonasError(f"the game must be one of {', '.join(GAMES)}, not {name!r:.40}{suggestion(word, GAMES)}")
    return GAMES[word]


def game_of(team_sizes: Sequence[int]) -> Game:
    """The game that such sides play. Whatever is neither a duel nor a twin duel counts as a melee."""
    return next((game for game in GAMES.values() if list(team_sizes) == [game.team_size] * game.sides), MELEE)
