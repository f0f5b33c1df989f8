"""A parent and a child that rise together are one alert.

The one that fired first leads, and on the same day the child, which says more. Siblings stay
apart, and so do falls, limits and drift.
"""

from collections.abc import Callable, Collection, Iterable, Mapping

from monitor.alerts.rules.episodes import Episode, is_rise
from monitor.cases.tree import Tree

NEAR_DAYS = 7

Rising = tuple[int, Episode]
"""An issue's id, and one of its episodes."""


def leaders(
    episodes: Iterable[Rising],
    tree: Tree[int],
    opened: Collection[Rising] = (),
    may_lead: Callable[[Rising, Rising], bool] = lambda leader, other: True,
) -> dict[Rising, Rising]:
    """For each episode that is no alert of its own, the one that stands for it.

    Those in `opened` are alerts already, so they stay, and come first.
    """
    rising = [
        (issue, episode)
        for issue, episode in episodes
        if is_rise(episode.rule, episode.severity)
        if issue in tree.parents or issue in tree.children
    ]
    rising.sort(key=lambda r: (r not in opened, r[1].started, -len(tree.above(r[0])), r[0]))
    leading: dict[int, list[Rising]] = {}
    found = {}
    for each in rising:
        issue, episode = each
        related = (r for i in (*tree.below(issue), *tree.above(issue)) for r in leading.get(i, ()))
        leader = next((r for r in related if _covers(r[1], episode) and may_lead(r, each)), None)
        if leader is None or each in opened:
            leading.setdefault(issue, []).append(each)
        else:
            found[each] = leader
    return found


def led_by(leader: Rising, led: Mapping[Rising, Rising]) -> tuple[int, ...]:
    """The ids of the other issues that an episode stands for."""
    return tuple(sorted({issue for (issue, _), own in led.items() if own == leader}))


def _covers(leader: Episode, other: Episode) -> bool:
    """A later surge is news, even while an old alert is open. So is one that outlasts the alert."""
    if leader.ended is not None and other.last_active >= leader.ended:
        return False
    apart = min(abs(leader.since - other.since), abs(leader.started - other.started))
    # A slow shift may take weeks longer to show in a parent than in its child.
    return apart <= NEAR_DAYS or leader.rule == other.rule == "shift"
