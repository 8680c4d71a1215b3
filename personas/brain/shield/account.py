"""What the shield and the mover have each conceded and scored, and which of them gets the next round.

A share depends only on the points conceded for each point scored. Points count for whichever is in charge, but a lost
round counts against whichever began it. The shield's first hits are forgiven, since it learns from them, and it gets
another try if the mover does badly for long.
"""

from personas.brain.firing.thrift import KILL_BONUS, SURVIVAL_POINTS
from personas.game.rules import RAM_DAMAGE, bullet_damage
from personas.jit import Record, kernel, record
from personas.senses import BULLET_HIT_ENEMY, BULLET_HIT_ME

MOVER, SHIELDED = range(2)
_SHIELD_CREDIT = 180.0  # points: three clean rounds
_FORGIVEN = 40.0  # points
_MOVER_CREDIT = 80.0  # half a round

ACCOUNT = record(began="i8", charged="i8", conceded=("f8", 2), scored=("f8", 2), open="?", hopeless="?")


@kernel
def keep_account(account: Record, senses: Record) -> None:
    for index in range(senses.impact_count):
        impact = senses.impacts[index]
        if impact.kind == BULLET_HIT_ENEMY:
            account.scored[account.charged] += (1.0 + KILL_BONUS) * bullet_damage(impact.bullet.power)
        elif impact.kind == BULLET_HIT_ME:
            account.conceded[account.charged] += bullet_damage(impact.bullet.power)
    account.conceded[account.charged] += 2.0 * RAM_DAMAGE * senses.hit_bot
    if senses.energy < 0.0 and account.open:
        account.conceded[account.began] += SURVIVAL_POINTS
        account.open = False


@kernel
def begin_round(account: Record, genes: Record) -> bool:
    """Says whether the shield gets it."""
    account.scored[account.charged] += SURVIVAL_POINTS * account.open
    credit = _SHIELD_CREDIT + min(genes.shield_hope, account.scored[MOVER])
    shielded = (account.conceded[SHIELDED] - _FORGIVEN) / (account.scored[SHIELDED] + credit)
    fought = (account.conceded[MOVER] + genes.shield_rival * _MOVER_CREDIT) / (account.scored[MOVER] + _MOVER_CREDIT)
    account.open = True
    account.began = account.charged = SHIELDED if shielded <= fought and not account.hopeless else MOVER
    return bool(account.charged == SHIELDED)
