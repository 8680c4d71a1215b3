"""Fights a battle again from its seed, and films one of its rounds."""

from dataclasses import asdict

from personas.errors import PersonasError
from personas.game.battle import Battle
from soak.live.frames import MAX_BATTLE_TURNS, MAX_ROUND_TURNS, Camera, Json, battle_of, cast_of
from soak.opponents.bout import Bout


def film(bout: Bout, wanted_round: int, bot: int) -> Json:
    """The round's frames. With the first round comes the whole battle's outline, which costs fighting it to the end."""
    if wanted_round > bout.rounds:
        raise PersonasError(f"this battle has no round {wanted_round}; it ends with round {bout.rounds}")
    if bot >= len(bout.entrants):
        raise PersonasError(f"this battle has only {len(bout.entrants)} bots")
    battle = battle_of(bout)
    camera = Camera(battle, bot)
    frames: list[Json] = []
    winners: list[int | None] = []
    for _ in range(MAX_BATTLE_TURNS):
        battle.advance()
        if len(winners) + 1 == wanted_round:
            frames.append(camera.frame())
            if len(frames) > MAX_ROUND_TURNS:
                raise PersonasError(f"a replay shows rounds of at most {MAX_ROUND_TURNS:,} turns, and this is longer")
        if battle.round_over:
            winners.append(_winner(battle))
            if len(winners) == wanted_round > 1:
                return {"frames": frames}
            if battle.over:
                return {"frames": frames, "battle": _outline(bout, battle, winners)}
    raise PersonasError(f"a replay is at most {MAX_BATTLE_TURNS:,} turns long, and this battle is longer")


def _winner(battle: Battle) -> int | None:
    """The side of the bot that scored most in the round."""
    sides = {int(bot.side) for bot in battle.arena.bots if bot.won_round}
    return sides.pop() if len(sides) == 1 else None


def _outline(bout: Bout, battle: Battle, winners: list[int | None]) -> Json:
    result = battle.result()
    return {
        **cast_of(battle),
        "arena": bout.setup,
        "rounds": winners,
        "share": result.share,
        "survival": result.survival,
        "turns": result.turns,
        "sides": [asdict(side) | {"shots": side.shots, "hits": side.hits} for side in result.sides],
    }
