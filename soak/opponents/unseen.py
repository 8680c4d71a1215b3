"""Makes a ladder into an epoch's members: a part to breed on, and a part that stays unseen."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Sequence

from archive_server.epoch_spec import PanelMember
from archive_server.models import MAX_LADDER
from personas.errors import PersonasError
from personas.roles import Behaviour
from personas.skills import Skill
from soak.opponents.classic.robot import ClassicRobot
from soak.opponents.ladder import OutsideBot

UNSEEN_SHARE = 0.2
_NOTHING_OFFERED = dict.fromkeys(Skill, Behaviour(0, 0))  # no role is measured against a ladder's bot


def author_of(bot: OutsideBot) -> str:
    """The first that it names."""
    if isinstance(bot, ClassicRobot):
        return bot.author
    return bot.about["BOT_AUTHORS"].partition(",")[0].strip().casefold()


def split(
    bots: Sequence[OutsideBot], bred_on: Collection[str | None] = ()
) -> tuple[list[OutsideBot], list[OutsideBot]]:
    """Those to breed on, and those that stay unseen, each in an order that favours nobody.

    One author's bots share code, so they stay together, unless one author made them all. None is unseen whose author
    has a bot among the hashes `bred_on`.
    """
    if not 2 <= len(bots) <= MAX_LADDER:
        raise PersonasError(
            f"a ladder needs from 2 to {MAX_LADDER:,} bots, since some stay unseen; this has {len(bots):,}"
        )
    groups: dict[str, list[OutsideBot]] = defaultdict(list)
    several = len(set(map(author_of, bots))) > 1
    for bot in bots:
        groups[author_of(bot) if several else bot.content_hash].append(bot)
    order = sorted(groups, key=lambda name: hashlib.sha256(name.encode(errors="replace")).digest())
    fresh = [groups[name] for name in order if all(bot.content_hash not in bred_on for bot in groups[name])]
    if not fresh:
        raise PersonasError("this archive has been bred on every author of that ladder, so none could stay unseen")
    unseen: list[OutsideBot] = []
    for group in fresh:
        if len(unseen) < UNSEEN_SHARE * len(bots) and len(unseen) + len(group) <= len(bots) / 2:
            unseen += group
    hidden = {bot.content_hash for bot in unseen or min(fresh, key=len)}
    shuffled = sorted(bots, key=lambda bot: bot.content_hash)
    return [e for e in shuffled if e.content_hash not in hidden], [e for e in shuffled if e.content_hash in hidden]


def ladder_member(bot: OutsideBot, name: str) -> PanelMember:
    return PanelMember(name=name, genome={}, offered=_NOTHING_OFFERED, kind="ladder", content_hash=bot.content_hash)
