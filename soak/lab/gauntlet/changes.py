"""What has changed between two gauntlets of one name."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from archive_server.gauntlets import Gauntlet
from soak.lab.stats import Interval, mean_interval


@dataclass(frozen=True)
class Changes:
    content_hash: str  # of the earlier one
    difference: Interval | None  # later minus earlier, over the battles that both fought
    lines: list[str]


def last_version(later: Gauntlet, stored: Sequence[Gauntlet]) -> Gauntlet | None:
    """Of `stored`, newest first: another version before the same one, then a comparable one, then a finished one."""
    earlier = [
        each for each in stored if each.id != later.id and (each.name, each.is_bot) == (later.name, later.is_bot)
    ]
    return min(
        earlier,
        key=lambda each: (each.content_hash == later.content_hash, not _comparable(each, later), not each.finished),
        default=None,
    )


def _comparable(one: Gauntlet, other: Gauntlet) -> bool:
    return (one.rounds, one.golden_digest) == (other.rounds, other.golden_digest)


def changes(earlier: Gauntlet, later: Gauntlet) -> Changes:
    version = (
        "the same version" if earlier.content_hash == later.content_hash else f"version {earlier.content_hash[:8]}"
    )
    since = f"Since {version} ({datetime.fromtimestamp(earlier.time):%Y-%m-%d %H:%M})"
    old = {row.identity: row for row in earlier.rows} if _comparable(earlier, later) else {}
    pairs = [(old[row.identity], row) for row in later.rows if row.identity in old]
    gaps = [new - was for before, after in pairs for was, new in zip(before.shares, after.shares, strict=False)]
    difference = mean_interval(gaps) if gaps[1:] else None
    if difference:
        verdict = "better" if difference.low > 0 else "worse" if difference.high < 0 else "no clear change"
        points = f"{100 * difference.mean:+z.1f} points ({100 * difference.low:+z.1f} to {100 * difference.high:+z.1f})"
        lines = [f"{since}: {verdict}, {points} against the same {len(pairs)} opponents."]
    else:
        lines = [f"{since}: the scores cannot be compared, as the rounds, the opponents or the release differ."]
    moved = [(before, after) for before, after in pairs if after.low > before.high or after.high < before.low]
    for before, after in sorted(moved, key=lambda pair: -abs(pair[1].share - pair[0].share))[:3]:
        lines.append(f"Against {after.opponent}: from {before.share:.0%} to {after.share:.0%}.")
    one, other = earlier.even, later.even
    if old and one and other and one.persona == other.persona and None not in (one.skill, other.skill):
        lines.append(f"Its even skill: from {one.skill:g} to {other.skill:g}.")
    was_weak = {finding.topic: finding.weak for finding in earlier.findings}
    for finding in later.findings:
        if was_weak.get(finding.topic, finding.weak) != finding.weak:
            lines.append(f"{'Newly weak' if finding.weak else 'No longer weak'}: {finding.topic.replace('_', ' ')}.")
    return Changes(earlier.content_hash, difference, lines)
