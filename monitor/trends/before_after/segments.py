"""The segment that accounts for most of each clear change."""

from dataclasses import replace

import numpy as np

from monitor.quantify.change import Moments
from monitor.quantify.histograms import Floats
from monitor.quantify.spans.segments import leading_segment
from monitor.trends.before_after.rows import ChangeRow
from monitor.trends.history import History


def with_leading_segments(
    history: History, rows: list[ChangeRow], before: range, after: range
) -> list[ChangeRow]:
    """Nothing is read unless some issue's share is up or down."""
    changed = [row.issue_id for row in rows if row.verdict in ("up", "down")]
    segments = history.segments
    if not changed or not segments:
        return rows
    old, new = (_moments(history, changed, days) for days in (before, after))

    def explained(row: ChangeRow) -> ChangeRow:
        if row.issue_id not in old:
            return row
        earlier, later = old[row.issue_id], new[row.issue_id]
        if found := leading_segment((earlier[:1], later[:1]), (earlier[1:], later[1:])):
            named = "=".join(segments[found[0]])
            return replace(row, leading_segment=named, leading_segment_part=found[1])
        return row

    return [explained(row) for row in rows]


def _moments(history: History, issue_ids: list[int], days: range) -> dict[int, Moments]:
    """By issue id: an entry for all the cases, and then one for each segment."""
    sums: dict[int, list[Floats]] = {issue_id: [] for issue_id in issue_ids}
    for segment in (None, *history.segments):
        for issue, daily in history.daily(issue_ids, segment, days, costs=False):
            own = Moments.of(daily.cases.sum(axis=0), issue.probability)
            sums[issue.id].append(np.array([own.cases, own.total, own.squares]))
    return {issue_id: Moments(*np.array(own).T) for issue_id, own in sums.items()}
