"""What a digest says. Its figures are those of the comparison with as many days before."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from urllib.parse import urlencode

from monitor.alerts.digest.changes import NAMED, cost_lines, listed, share_lines, topmost
from monitor.alerts.rules.episodes import is_rise
from monitor.alerts.wording.stream import made_up_prefix
from monitor.cases.days import to_date, to_day
from monitor.config import Settings
from monitor.errors import NotFoundError
from monitor.explore.unnamed.groups import describe, stored_groups
from monitor.prose import percent, plural
from monitor.store import bases, events
from monitor.store.alerts.alerts import raised_alerts
from monitor.store.alerts.digests import Digest, Line, TopIssue
from monitor.store.search import emerging
from monitor.trends.before_after.compare import compare_spans
from monitor.trends.before_after.fixes import judge_event
from monitor.trends.before_after.rows import SpanComparison
from monitor.trends.before_after.spans import USUAL_DAYS, newest_periods
from monitor.trends.before_after.wording import base_in_words, volume_in_words
from monitor.trends.history import History, parse_segment
from monitor.trends.parents import tree_of
from monitor.trends.windows import Period

RANKED = 5
_BASES_TOLD = 2
_WORDS_TOLD = 6
_WEEKS_OF_HABIT = 8
_ALERTS_READ = 1000
_NEVER_EMPTY = 10
"""A weekday that averages this many cases does not have none by chance."""

Words = dict[str, list[str]]
"""By emerging group. They are case text."""


@dataclass(frozen=True)
class Summary:
    lines: list[Line]
    words: Words


def newest_period(history: History, period: Period, last_day: int | None = None) -> range:
    """The newest one that is over and that the cases have reached, or that ended by `last_day`."""
    stop = min(history.days.stop, history.today)
    days = newest_periods(period, stop if last_day is None else min(stop, last_day + 1))[1]
    if not history.days or days[-1] < history.days.start:
        by_then = "yet" if last_day is None else f"by {to_date(last_day)}"
        raise NotFoundError(f"No {period} with cases has ended {by_then}.")
    return days


def read_digest(
    history: History,
    settings: Settings,
    period: Period,
    days: range,
    issue_ids: Collection[int] | None = None,
) -> tuple[Digest, Words]:
    before = range(days.start - len(days), days.start)
    found = compare_spans(history, settings.trends, before, days, issue_ids=issue_ids)
    summary = summarise(history, settings, found)
    ranking = [
        TopIssue(
            row.issue,
            row.issue_id,
            row.after,
            row.count_after,
            row.cost_after,
            row.verdict if row.verdict in ("up", "down") else "no clear change",
        )
        for row in topmost(found, tree_of(history))
        if row.after is not None and row.count_after is not None
    ]
    ranking.sort(key=lambda top: (-top.count, top.issue))
    first, last = to_date(days[0]), to_date(days[-1])
    title = f"{first:%B %Y}" if period == "month" else f"The {period} of {first} to {last}"
    digest = Digest(
        title=made_up_prefix(history.db) + title,
        period=period,
        first_day=days[0],
        last_day=days[-1],
        model=history.number,
        lines=tuple(summary.lines),
        ranking=tuple(ranking[:RANKED]),
        page=f"/digest?period={period}&to={last}",
    )
    return digest, summary.words


def summarise(history: History, settings: Settings, found: SpanComparison) -> Summary:
    """About the comparison's issues and segment, in its later span."""
    before, after = (
        range(to_day(span.first_day), to_day(span.last_day) + 1)
        for span in (found.before, found.after)
    )
    spans = {"before": before, "after": after}
    page = "/compare?" + urlencode(
        {k: f"{to_date(v[0])}..{to_date(v[-1])}" for k, v in spans.items()}
    )
    missing = _missing_days(history, [*before, *after])
    if missing:
        text = (
            f"No case is stored for {plural(len(missing), 'day')} that would usually have some, "
            f"from {to_date(missing[0])}. Counts may be too low, so only shares are compared."
        )
        lines = [Line("gap", text, "/data")]
    else:
        lines = list(_volume(history, settings, found, (before, after), page))
    if unscored := any(row.status in ("partly_scored", "no_scores") for row in found.rows):
        text = "Some cases have no scores, so the issues' counts and costs leave them out."
        lines.append(Line("gap", text, "/models"))
    tree, counts_hold = tree_of(history), not (missing or unscored)
    lines += share_lines(found, tree, page, counts_hold=counts_hold)
    lines += _still_up(history, found, after)
    lines += cost_lines(found, tree, counts_hold=counts_hold)
    new, words = _emerging(history, settings, found, after)
    lines += [*new, *_events(history, settings, found, after)]
    if any(row.model_labels == "unchecked" for row in found.rows):
        lines.append(Line("gap", "Some of these figures rest on unchecked model labels."))
    return Summary(lines, words)


def _missing_days(history: History, days: list[int]) -> list[int]:
    """Those with no case at all, on a weekday that is otherwise busy: an outage, not a calm."""
    volume, start = history.volume(), history.days.start

    def is_missing(row: int) -> bool:
        alike = volume[max(row - 7 * _WEEKS_OF_HABIT, row % 7) : row + 7 * _WEEKS_OF_HABIT : 7]
        return not volume[row] and alike.sum() >= _NEVER_EMPTY * max(len(alike) - 1, 1)

    unscored = history.unscored_of(None)
    read = (day for day in days if day in history.days and day not in unscored)
    return [day for day in read if is_missing(day - start)]


def _volume(
    history: History,
    settings: Settings,
    found: SpanComparison,
    spans: tuple[range, range],
    page: str,
) -> Iterator[Line]:
    if not found.after.cases:
        yield Line("volume", "No case is stored for these days.")
        return
    if not found.before.cases:
        cases = plural(found.after.cases, "case")
        yield Line("volume", f"These days have {cases}, and none just before to compare with.")
        return
    if 2 * found.before.days < found.after.days:
        known = plural(found.before.days, "day")
        text = f"The cases begin only {known} before these, so the comparison is rough."
        yield Line("gap", text)
    yield Line("volume", volume_in_words(found), page)
    # A base is of everybody, so it says nothing about one segment.
    stored = [] if found.segment else bases.listed(history.db)
    for base in [b for b in stored if all(b.first_gap(s) is None for s in spans)][:_BASES_TOLD]:
        per = compare_spans(history, settings.trends, *spans, issue_ids=(), per=base)
        yield Line("volume", base_in_words(per), f"{page}&{urlencode({'per': base.name})}")


def _still_up(history: History, found: SpanComparison, days: range) -> Iterator[Line]:
    """A slow climb is no clear change from one week to the next, but it has an open alert."""
    untold = {row.issue_id: row.issue for row in found.rows if row.verdict not in ("up", "down")}
    since = {
        untold[alert.issue_id]: to_date(alert.details.since or alert.started)
        for alert in ([] if found.segment else raised_alerts(history.db, limit=_ALERTS_READ))
        if alert.issue_id in untold
        and is_rise(alert.rule, alert.severity)
        and alert.started <= days[-1] <= alert.last_active
    }
    if since:
        named = listed([f"{issue} (since {day})" for issue, day in since.items()])
        yield Line("alert", f"Still above the usual share, by its alert: {named}.", "/alerts")


def _emerging(
    history: History, settings: Settings, found: SpanComparison, days: range
) -> tuple[list[Line], Words]:
    """The groups whose wording first surged in these days. They are not known by segment."""
    if found.segment or not settings.emerging.enabled:
        return [], {}
    db, issues = history.db, {row.issue_id for row in found.rows}
    has_all = len(issues) == len(history.names)
    begun = [group for group in stored_groups(db) if group.first_day in days]
    lines, words = [], {}
    for group in sorted(begun, key=lambda group: -group.peak.surge.strength):
        within = (each for each in group.surges if each.day in days)
        peak = max(within, key=lambda each: each.surge.cases - each.surge.expected)
        surge, about = peak.surge, describe(db, group.peak.surge)
        if not about.words or not (has_all or about.issue in issues):
            continue
        span = "on" if surge.days == 1 else f"in the {surge.days} days to"
        inside = history.names.get(about.issue or -1)
        text = (
            f"New wording {f'within {inside}' if inside else 'outside the known issues'}: "
            f"{plural(surge.cases, 'case')} {span} {to_date(peak.day)} ({percent(surge.share)} "
            f"of all), where {surge.expected:,.0f} would be usual."
        )
        lines.append(Line("new", text, f"/emerging?group={group.id}", group.subject))
        words[group.subject] = about.words[:_WORDS_TOLD]
        if len(lines) == NAMED:
            break
    if unscanned := len(set(days) - emerging.scans(db).keys()):
        which = "These days" if unscanned == len(days) else f"{unscanned} of these days"
        lines.append(Line("gap", f"{which} went without a scan for new wording."))
    elif not lines:
        lines.append(Line("new", "No new wording surged."))
    return lines, words


def _events(
    history: History, settings: Settings, found: SpanComparison, days: range
) -> Iterator[Line]:
    """A fix is told for as long as its four weeks are still being counted."""
    recent = events.listed(history.db, range(days.start - USUAL_DAYS + 1, days.stop))[::-1]
    if plain := [each for each in recent if each.issue_id is None and each.day in days]:
        named = "; ".join(f"{each.name} on {to_date(each.day)}" for each in plain[:NAMED])
        label = "Events" if plain[1:] else "Event"
        more = f"; and {len(plain) - NAMED:,} earlier" if plain[NAMED:] else ""
        yield Line("event", f"{label}: {named}{more}.", f"/compare?event_id={plain[0].id}")
    issues = {row.issue_id for row in found.rows}
    segment = parse_segment(found.segment) if found.segment else None
    for event in [each for each in recent if each.issue_id in issues][:NAMED]:
        if fix := judge_event(history, settings.trends, event, segment):
            text = f"{event.name}, {to_date(event.day)}. {fix.summary}"
            yield Line("fix", text, f"/compare?event_id={event.id}")
