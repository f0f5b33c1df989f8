"""Whether an event fixed the issue that it was meant to."""

from monitor.config import TrendSettings
from monitor.store.events import Event
from monitor.trends.before_after.compare import compare_spans
from monitor.trends.before_after.spans import choose_spans
from monitor.trends.before_after.wording import FixAnswer, judge_fixes
from monitor.trends.history import History, Segment


def judge_event(
    history: History, settings: TrendSettings, event: Event, segment: Segment | None
) -> FixAnswer | None:
    """By the usual spans around it. None if it is a fix for none of the model's issues."""
    if event.issue_id is None:
        return None
    spans = choose_spans(history, event=event)
    around = compare_spans(history, settings, *spans, segment=segment, issue_ids=[event.issue_id])
    return next(iter(judge_fixes(around, event)), None)
