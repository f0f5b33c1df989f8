"""The alerts that the rules give over a model's whole history. It needs no service."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from datetime import date

from monitor.alerts.finder import EpisodeFinder
from monitor.alerts.rules.episodes import Episode
from monitor.alerts.rules.together import leaders, led_by
from monitor.alerts.wording.issue import stories
from monitor.alerts.wording.stream import stream_details
from monitor.cases.days import SECOND, to_date, to_day
from monitor.config import Settings
from monitor.store.alerts.alerts import Details
from monitor.store.engine.database import Db
from monitor.store.examples import issues
from monitor.trends.history import History, open_history
from monitor.trends.parents import tree_of


@dataclass(frozen=True)
class AlertRow:
    """An alert as `monitor alerts`, the pages and the report list it."""

    issue: str | None
    """None for the rules about the stream as a whole."""
    issue_id: int | None
    rule: str
    model: int | None
    started: date
    """The day on which the rule first fired, judged from that day's and earlier cases."""
    ended: date | None
    """None while it is open."""
    since: date | None
    """The day on which the change seems to have begun."""
    share_before: float | None
    share: float | None
    extra_cases: float | None
    extra_cost: float | None
    summary: str
    page: str
    """Where to read its cases, below the address of the pages."""
    label_page: str | None = None
    """Where to label some of its cases, if the methods disagree widely."""
    together_with: tuple[str, ...] = ()
    """The issues above or below its own whose rise it also stands for."""


def list_alerts(
    db: Db,
    settings: Settings,
    now: int,
    *,
    issue_ids: Collection[int] | None = None,
    model: int | None = None,
) -> list[AlertRow]:
    """Oldest first, and empty if there is no model. `now` is an instant.

    The alerts of `issue_ids` include those of a parent or child that one of them rose with.
    """
    history = open_history(db, model, now=now / SECOND)
    if history is None:
        return []
    tree = tree_of(history)
    families = None if issue_ids is None else {i for each in issue_ids for i in tree.family(each)}
    found = EpisodeFinder(settings, families).find(history, now / SECOND)
    rows = [
        _row(history, None, episode, stream_details(history, settings, found, episode))
        for episode in found.episodes.get(None, [])
    ]
    retired = {issue.id for issue in issues.listed(db) if issue.retired}
    episodes = [
        (issue, replace(each, ended=history.today - history.days.start))
        if issue in retired and each.ended is None
        else (issue, each)
        for issue in history.names
        for each in found.episodes.get(issue, ())
    ]
    led = leaders(episodes, tree)
    listed: dict[int, dict[Episode, None]] = {}
    for each in episodes:
        if issue_ids is None or each[0] in issue_ids:
            issue_id, episode = led.get(each, each)
            listed.setdefault(issue_id, {})[episode] = None
    for story in stories(history, settings, listed):
        issue_id = story.issue.id
        for episode in listed[issue_id]:
            details = story.details(episode, led_by((issue_id, episode), led))
            rows.append(_row(history, issue_id, episode, details))
    return sorted(rows, key=lambda row: (row.started, row.issue or "", row.rule))


def narrowed(
    rows: Iterable[AlertRow],
    rule: str | None,
    first_day: int | None,
    last_day: int | None,
    *,
    only_open: bool,
) -> list[AlertRow]:
    """Those of a rule that were open at some time between two days. None sets no limit."""

    def ended_too_soon(ended: date) -> bool:
        return only_open or (first_day is not None and to_day(ended) < first_day)

    return [
        row
        for row in rows
        if rule in (None, row.rule)
        and (last_day is None or to_day(row.started) <= last_day)
        and not (row.ended and ended_too_soon(row.ended))
    ]


def _row(history: History, issue_id: int | None, episode: Episode, details: Details) -> AlertRow:
    first = history.days.start
    return AlertRow(
        issue=None if issue_id is None else history.names[issue_id],
        issue_id=issue_id,
        rule=episode.rule,
        model=history.number,
        started=to_date(first + episode.started),
        ended=None if episode.ended is None else to_date(first + episode.ended),
        since=to_date(first + episode.since),
        share_before=details.share_before,
        share=details.share,
        extra_cases=details.extra_cases,
        extra_cost=details.extra_cost,
        summary=details.summary,
        page=details.page,
        label_page=details.label_page,
        together_with=tuple(history.names[each] for each in details.together_with),
    )
