"""The score of a round, added to the battle's when the round ends. It is kept by bot, and is blind to teams."""

from personas.game.arena.world import is_alive, tally_of
from personas.game.rules import RAM_DAMAGE
from personas.jit import Record, kernel

POINTS_FOR_OUTLIVING = 50.0  # for each turn with deaths, however many
_LAST_SURVIVOR_POINTS = 10.0  # for each dead bot


@kernel
def _add_round(world: Record, index: int, living: int) -> None:
    bot = world.bots[index]
    bullet_damage = ram_damage = bullet_kill_bonus = ram_kill_bonus = 0.0
    for victim in range(world.bot_count):
        tally = tally_of(world, index, victim)
        dealt = tally.bullet_damage + tally.rams * RAM_DAMAGE
        bullet_damage += tally.bullet_damage
        ram_damage += tally.rams * RAM_DAMAGE
        bullet_kill_bonus += 0.2 * dealt if tally.bullet_kill else 0.0
        ram_kill_bonus += 0.3 * dealt if tally.ram_kill else 0.0
    is_last = (living == 1 and is_alive(bot)) or (living == 0 and bot.in_play)
    last_survivor_bonus = _LAST_SURVIVOR_POINTS * (world.bot_count - living) if is_last else 0.0
    score = bot.score
    score.bullet_damage += bullet_damage
    score.bullet_kill_bonus += bullet_kill_bonus
    score.ram_damage += 2.0 * ram_damage
    score.ram_kill_bonus += ram_kill_bonus
    score.survival += bot.survival
    score.last_survivor_bonus += last_survivor_bonus
    damage = bullet_damage + bullet_kill_bonus + 2.0 * ram_damage + ram_kill_bonus
    bot.round_score = damage + bot.survival + last_survivor_bonus


@kernel
def _place(world: Record, index: int) -> None:
    """Places follow the round's score, so a dead bot can win; ties share, and nobody is placed if nobody scored."""
    bot = world.bots[index]
    place, tied_before = 1, 0
    for other in range(world.bot_count):
        place += world.bots[other].round_score > bot.round_score
        tied_before += world.bots[other].round_score == bot.round_score and other < index
    bot.won_round = place == 1 and bot.round_score > 0.0
    bot.score.first_places += bot.won_round
    bot.score.second_places += place == 2
    bot.score.third_places += place == 3
    if world.round == 1:
        bot.first_rank = place + tied_before


@kernel
def score_round(world: Record) -> None:
    living = 0
    for index in range(world.bot_count):
        living += is_alive(world.bots[index])
    for index in range(world.bot_count):
        _add_round(world, index, living)
    for index in range(world.bot_count):
        _place(world, index)
