"""The server's geometry. Ties are decided by the last bit, so the order of the arithmetic is the server's."""

from personas.game.rules import BOT_RADIUS
from personas.jit import Record, kernel
from personas.maths import RADIANS, cos_sin


@kernel
def normalize(degrees: float) -> float:
    """From 0 to 360, for an angle that is less than one turn outside that."""
    if degrees >= 360.0:
        return degrees - 360.0
    return degrees + 360.0 if degrees < 0.0 else degrees


@kernel
def heading_vector(degrees: float) -> tuple[float, float]:
    return cos_sin(degrees * RADIANS)


@kernel
def _is_inside(x: float, y: float, bot: Record) -> bool:
    dx, dy = x - bot.x, y - bot.y
    return dx * dx + dy * dy <= BOT_RADIUS * BOT_RADIUS


@kernel
def segment_touches_bot(x: float, y: float, end_x: float, end_y: float, bot: Record) -> bool:
    dx, dy = end_x - x, end_y - y
    along = ((bot.x - x) * dx + (bot.y - y) * dy) / (dx * dx + dy * dy)
    if 0.0 <= along <= 1.0 and _is_inside(x + along * dx, y + along * dy, bot):
        return True
    return _is_inside(x, y, bot) or _is_inside(end_x, end_y, bot)


@kernel
def _spans_overlap(a: float, a_end: float, b: float, b_end: float) -> bool:
    return max(min(a, a_end), min(b, b_end)) <= min(max(a, a_end), max(b, b_end))


@kernel
def bullets_cross(a: Record, b: Record) -> bool:
    gap_x, gap_y = b.next_x - a.next_x, b.next_y - a.next_y
    if gap_x * gap_x + gap_y * gap_y > 39.4 * 39.4:
        return False
    ax, ay = a.next_x - a.x, a.next_y - a.y
    bx, by = b.x - b.next_x, b.y - b.next_y
    cx, cy = a.x - b.x, a.y - b.y
    whole = ay * bx - ax * by
    if whole == 0.0:
        collinear = a.x * (a.next_y - b.y) + a.next_x * (b.y - a.y) + b.x * (a.y - a.next_y) == 0.0
        return (
            collinear and _spans_overlap(a.x, a.next_x, b.x, b.next_x) and _spans_overlap(a.y, a.next_y, b.y, b.next_y)
        )
    low, high = min(0.0, whole), max(0.0, whole)
    return low <= by * cx - bx * cy <= high and low <= ax * cy - ay * cx <= high


@kernel
def clip_to_walls(bot: Record, setup: Record) -> bool:
    """Puts a bot that left the arena back on its path, where it met the wall. Says whether that moved it."""
    x, y = bot.x, bot.y
    dx, dy = x - bot.old_x, y - bot.old_y
    if x - BOT_RADIUS < 0.0 or x + BOT_RADIUS > setup.width:
        bot.x = BOT_RADIUS if x - BOT_RADIUS < 0.0 else setup.width - BOT_RADIUS
        if dx != 0.0:
            bot.y = bot.old_y + dy * (bot.x - bot.old_x) / dx
    # In a corner this overwrites both coordinates, from the unclipped position.
    if y - BOT_RADIUS < 0.0 or y + BOT_RADIUS > setup.height:
        bot.y = BOT_RADIUS if y - BOT_RADIUS < 0.0 else setup.height - BOT_RADIUS
        if dy != 0.0:
            bot.x = bot.old_x + dx * (bot.y - bot.old_y) / dy
    return bot.x != x or bot.y != y
