"""Made-up recordings in the official recorder's format."""

import gzip
import json
import math
from pathlib import Path

SHOOTER = 2500.0, 2500.0


def straight(turn):
    """The target's x, y, direction and speed: it passes the shooter at about 90 px, so it crosses every band."""
    return 1900 + 8 * turn * math.cos(0.1), 2530 + 8 * turn * math.sin(0.1), math.degrees(0.1), 8


def weaving(turn):
    """Across the line of sight and back, every 60 turns."""
    phase = turn % 60
    return 2900.0, 2380 + 8.0 * min(phase, 60 - phase), 90.0, 8 if 0 < phase <= 30 else -8


def messages(track=straight, *, turns=150, rounds=2, names=("Gunner", "Runner")):
    setup = {"arenaWidth": 5000, "arenaHeight": 5000, "gunCoolingRate": 0.1}
    participants = [{"id": number, "name": name} for number, name in enumerate(names, 1)]
    yield {"type": "GameStartedEventForObserver", "gameSetup": setup, "participants": participants}
    for number in range(1, rounds + 1):
        for turn in range(1, turns + 1):
            poses = enumerate([(*SHOOTER, 0.0, 0.0), track(turn)], 1)
            bots = [
                dict(zip(("x", "y", "direction", "speed"), pose, strict=True), id=i, energy=100) for i, pose in poses
            ]
            yield {"type": "TickEventForObserver", "roundNumber": number, "turnNumber": turn, "botStates": bots}
        yield {"type": "RoundEndedEventForObserver", "roundNumber": number}
    yield {"type": "GameEndedEventForObserver"}


def as_bytes(lines):
    return "".join(json.dumps(line) + "\n" for line in lines).encode()


def write(name, lines):
    data = lines if isinstance(lines, bytes) else as_bytes(lines)
    Path(name).write_bytes(gzip.compress(data) if str(name).endswith(".gz") else data)
    return Path(name)
