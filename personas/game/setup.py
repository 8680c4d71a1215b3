"""The settings of a game."""

from dataclasses import dataclass

from personas.errors import PersonasError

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
