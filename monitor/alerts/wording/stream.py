"""What the alerts about the stream as a whole say."""

import numpy as np

from monitor.alerts.finder import FoundEpisodes
from monitor.alerts.rules.baseline import days_before
from monitor.alerts.rules.episodes import Episode
from monitor.alerts.rules.rules import class_means
from monitor.alerts.rules.volume import usual_cases
from monitor.alerts.wording.events import event_before
from monitor.alerts.wording.issue import is_ongoing, stories
from monitor.cases.days import to_date
from monitor.config import Settings
from monitor.prose import plural
from monitor.store.alerts.alerts import Details
from monitor.store.engine.database import Db
from monitor.store.workers import facts
from monitor.trends.history import History

_ISSUES_NAMED = 5


def stream_details(
    history: History, settings: Settings, found: FoundEpisodes, episode: Episode
) -> Details:
    if episode.rule == "no_data":
        return no_data_details(history.days.start, episode)

    since = history.days.start + episode.since
    span = range(episode.since, episode.last_fired + 1)
    volume = history.volume()[: span.stop].astype(float)
    seen, usual = volume[span.start :].sum(), float(np.nansum(usual_cases(volume)[span.start :]))
    verb = "has been up since" if is_ongoing(history, episode) else "went up on"
    summary = (
        f"Volume {verb} {to_date(since)}: {seen:,.0f} cases in {plural(len(span), 'day')}, "
        f"where about {usual:,.0f} are usual."
    )
    if extras := _extra_cases(history, settings, found, span, usual):
        listed = ", ".join(f"{name} {extra:,}" for extra, name in extras)
        summary += f" Extra cases by issue: {listed}."
    summary += event_before(history, episode)
    page = cases_page(since, history.days.start + episode.last_fired)
    return Details(summary, page, since, extra_cases=round(seen - usual))


def no_data_details(first_day: int, episode: Episode) -> Details:
    since = first_day + episode.since
    if episode.ended is None:
        return Details(f"No case has come since {to_date(since)}.", since=since)
    resumed = to_date(first_day + episode.ended)
    return Details(f"No case came between {to_date(since)} and {resumed}.", since=since)


def made_up_prefix(db: Db) -> str:
    """Opens what the demo sends, so that nobody takes it for real."""
    return "Made-up data: " if facts.get(db, facts.MADE_UP) else ""


def cases_page(first_day: int, last_day: int) -> str:
    """The page that lists all the cases of some days."""
    return f"/label?from={to_date(first_day)}&to={to_date(last_day)}"


def _extra_cases(
    history: History, settings: Settings, found: FoundEpisodes, span: range, usual: float
) -> list[tuple[int, str]]:
    """The issues with the most cases beyond their usual count, even if their share fell."""
    before = days_before(span.start)
    starts, stops = np.array([before.start, span.start]), np.array([before.stop, span.stop])
    rough = {}
    for issue in history.model.issues:
        if not issue.calibration.weak:
            positive, negative = class_means(issue)
            both = found.moments[issue.id].pooled(starts, stops)
            shares = (both.mean - negative) / max(positive - negative, 1e-6)
            rough[issue.id] = shares[1] * both.cases[1] - shares[0] * usual
    # The rough count only shortlists, so that a thousand issues need not all be estimated.
    extras = []
    shortlist = sorted(rough, key=rough.__getitem__)[-2 * _ISSUES_NAMED :]
    for story in stories(history, settings, shortlist):
        old, new = story.figures(before, span)
        if old["share"] is not None and new["count"] is not None:
            extras.append((round(new["count"] - old["share"] * usual), story.name))
    return [extra for extra in sorted(extras, reverse=True)[:_ISSUES_NAMED] if extra[0] > 0]
