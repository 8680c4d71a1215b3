"""The score of a round, added to the battle's when the round ends."""

from personas.game.arena.world import is_alive
from personas.game.rules import RAM_DAMAGE
from personas.jit import Record, kernel


@kernel
def _add_round(bot: Record, enemy: Record) -> float:
    tally, score = bot.tally, bot.score
    ram_damage = tally.rams * RAM_DAMAGE
    dealt = tally.bullet_damage + ram_damage
    bullet_kill_bonus = 0.2 * dealt if tally.bullet_kill else 0.0
    ram_kill_bonus = 0.3 * dealt if tally.ram_kill else 0.0
    survival = last_survivor_bonus = 0.0
    if not is_alive(enemy):
        survival = 50.0 if is_alive(bot) else 0.0
        last_survivor_bonus = 10.0 if is_alive(bot) else 20.0
    score.bullet_damage += tally.bullet_damage
    score.bullet_kill_bonus += bullet_kill_bonus
    score.ram_damage += 2.0 * ram_damage
    score.ram_kill_bonus += ram_kill_bonus
    score.survival += survival
    score.last_survivor_bonus += last_survivor_bonus
    return tally.bullet_damage + bullet_kill_bonus + 2.0 * ram_damage + ram_kill_bonus + survival + last_survivor_bonus


@kernel
def _place(bot: Record, points: float, enemy_points: float) -> None:
    """Places follow the round's score, so a dead bot can win; ties share, and nobody is placed at nil-nil."""
    bot.won_round = points >= enemy_points and points > 0.0
    bot.score.first_places += bot.won_round
    bot.score.second_places += points < enemy_points


@kernel
def score_round(world: Record) -> None:
    first, second = world.bots[0], world.bots[1]
    first_points, second_points = _add_round(first, second), _add_round(second, first)
    _place(first, first_points, second_points)
    _place(second, second_points, first_points)
    if world.round == 1:
        world.leader_after_first_round = int(second_points > first_points)
