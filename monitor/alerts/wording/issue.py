"""What an alert says: from what to what, since when, and how many cases and how much cost."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

import numpy as np
from msgspec.structs import replace

from monitor.alerts.finder import issue_settings
from monitor.alerts.rules.baseline import ordinary_days_before
from monitor.alerts.rules.episodes import Episode
from monitor.alerts.rules.limits import LIMITED, PER_BASE, limits
from monitor.alerts.rules.rules import moments
from monitor.alerts.wording.events import event_before
from monitor.cases.days import to_date
from monitor.config import AlertSettings, Settings
from monitor.model.frozen import IssueModel
from monitor.prose import amount, percent, plural, quantity
from monitor.quantify.histograms import Histograms
from monitor.quantify.stream.series import Labels
from monitor.store.alerts.alerts import Details
from monitor.trends.estimates import Query, estimate_windows
from monitor.trends.history import History
from monitor.trends.known.audits import LONGEST_AUDIT_DAYS
from monitor.trends.known.doubt import LABELS_ASKED, issue_doubts
from monitor.trends.known.labels import LabelBook
from monitor.trends.method import in_force
from monitor.trends.parents import tree_of
from monitor.trends.windows import Windows


@dataclass(frozen=True)
class IssueStory:
    """Words one issue's episodes, with figures by the configured method."""

    history: History
    settings: Settings
    issue: IssueModel
    daily: Histograms
    labels: Labels

    @property
    def name(self) -> str:
        return self.history.names[self.issue.id]

    def details(self, episode: Episode, together_with: tuple[int, ...]) -> Details:
        """`together_with` has the other issues whose rise the episode stands for."""
        if episode.rule in LIMITED:
            details = self._limit(episode)
        elif episode.rule == "drift":
            details = Details(
                f"Since {self.day(episode.since)}, the cases no longer score like the examples for "
                f"{self.name}, so its figures may be off. Label some recent cases and train again."
            )
        else:
            details = self._change(episode)
        named = event_before(self.history, episode, self.issue.id)
        details = replace(details, summary=details.summary + named)
        if episode.rule != "drift":
            details = self._asking_for_labels(details, episode.peak)
        shown = min(episode.peak[-1], len(self.daily) - 1)
        page = f"/issue?id={self.issue.id}&day={self.day(shown)}"
        if per := self._base_of(episode):
            page += "&" + urlencode({"per": per, "show": episode.rule.removesuffix("_limit")})
        return replace(
            details,
            summary=details.summary + _rose_with([self.history.names[i] for i in together_with]),
            page=page,
            since=self.history.days.start + episode.since,
            together_with=together_with,
        )

    def figures(self, *spans: range) -> list[dict[str, Any]]:
        """The issue's estimate over each span of days, counted from the history's first."""
        starts, stops = np.clip([(s.start, s.stop) for s in spans], 0, len(self.daily)).T
        first_day = self.history.days.start
        trends = in_force(self.history.db, self.settings.trends)
        # Then other issues' estimates are needed too.
        if trends.exclusive or tree_of(self.history).family(self.issue.id)[1:]:
            windows = Windows(first_day + starts, first_day + stops - 1)
            (series,) = estimate_windows(self.history, trends, Query([self.issue.id]), windows)
            estimates, drift = series.estimates, series.drift
        else:
            estimates, drift = self.issue.estimate(
                self.daily, first_day, starts, stops, trends, labels=self.labels
            )
        return [estimates.row(row) | {"drift": bool(drift[row])} for row in range(len(spans))]

    def day(self, row: int) -> str:
        return to_date(self.history.days.start + row).isoformat()

    def _asking_for_labels(self, details: Details, peak: range) -> Details:
        """Adds a request for labels, if the methods disagree widely about these days."""
        if not (
            days := range(len(self.daily))[max(peak.start, 0) : peak.stop][-LONGEST_AUDIT_DAYS:]
        ):
            return details
        trends = in_force(self.history.db, self.settings.trends)
        span = np.array([days.start]), np.array([days.stop])
        first_day = self.history.days.start
        (doubt,) = issue_doubts(self.issue, self.daily, first_day, *span, trends, self.labels)
        if doubt is None or not doubt.wide:
            return details
        summary = (
            f"{details.summary} The methods disagree, from {percent(doubt.least)} to "
            f"{percent(doubt.most)}: label {LABELS_ASKED} of these cases to settle it."
        )
        page = (
            f"/label?issue={self.issue.id}&audit={LABELS_ASKED}"
            f"&from={self.day(days[0])}&to={self.day(days[-1])}"
        )
        return replace(details, summary=summary, label_page=page)

    def _change(self, episode: Episode) -> Details:
        since = episode.since
        lasting = episode.rule == "shift"
        peak = range(episode.peak.start, episode.peak.stop - lasting)
        before, after, whole = self.figures(
            ordinary_days_before(moments(self.issue, self.daily), since),
            peak,
            range(since, max(peak.stop, episode.last_fired + (not lasting))),
        )
        sign = -1 if episode.severity < 0 else 1
        way = "up" if sign > 0 else "down"
        ongoing = f"has {'stayed' if lasting else 'been'} {way} since"
        verb = ongoing if is_ongoing(self.history, episode) else f"went {way} on"
        opening = f"{self.name} {verb} {self.day(since)}"
        if not _shows(before, after, sign):
            if np.isin(self.labels.fresh.days - self.history.days.start, peak).any():
                return Details(f"{opening} by its scores, but the labels do not bear that out.")
            return Details(f"{opening}. The change is clear, but its size cannot be estimated.")

        summary = (
            f"{opening}: from {percent(before['share'])} of cases to {percent(after['share'])} "
            f"({percent(after['low'])} to {percent(after['high'])}) {self._during(peak)}."
        )
        extra = extra_cost = None
        # The other cases are taken to have stayed as they were.
        excess = ((whole["share"] or 0) - before["share"]) * whole["cases"]
        if sign > 0 and excess >= 1:
            extra = round(excess / (1 - before["share"]))
            summary += f" That is about {plural(extra, 'extra case')} in all"
            if (whole["cost_mean"] or 0) > 0:
                extra_cost = extra * whole["cost_mean"]
                summary += f", costing about {amount(extra_cost)}"
            summary += "."
        if after["drift"]:
            summary += " These cases score unlike the examples, so the size may be off."
        return Details(summary, "", None, before["share"], after["share"], extra, extra_cost)

    def _limit(self, episode: Episode) -> Details:
        (window,) = self.figures(episode.peak)
        limit = limits(self._alert_settings())[episode.rule]
        value = episode.severity * limit
        figure, bound = {
            "share_limit": (f"was {percent(value)} of cases", percent(limit)),
            "count_limit": (f"had about {value:,.0f} cases", f"{limit:,g}"),
            "cost_limit": (f"cost about {amount(value)}", amount(limit)),
        }[episode.rule]
        if per := self._base_of(episode):
            rate = f"had about {quantity(value)} cases" if episode.rule == "count_limit" else figure
            figure, bound = f"{rate} per 1,000", f"{bound} per 1,000 {per}"
        summary = (
            f"{self.name} went over its limit of {bound} on {self.day(episode.started)}: "
            f"it {figure} {self._during(episode.peak)}."
        )
        return Details(summary, share=window["share"])

    def _base_of(self, episode: Episode) -> str | None:
        return self._alert_settings().per if episode.rule in PER_BASE else None

    def _alert_settings(self) -> AlertSettings:
        return issue_settings(self.history, self.settings.alerts)[self.issue.id]

    def _during(self, span: range) -> str:
        return f"{'on' if len(span) == 1 else f'in the {len(span)} days to'} {self.day(span[-1])}"


def is_ongoing(history: History, episode: Episode) -> bool:
    """Whether an episode is happening now, and is not only waiting out its quiet days.

    A rise holds for a day or two after its end, because the longer spans still contain it.
    So one that has had a whole day of cases without firing is over, for all that is known.
    """
    last = episode.last_fired if episode.rule in ("rise", "volume") else episode.last_active
    return episode.ended is None and history.is_current(history.days.start + last)


def stories(
    history: History, settings: Settings, issue_ids: Collection[int]
) -> Iterator[IssueStory]:
    """One at a time, since each holds an issue's whole history."""
    for issue, daily, labels in LabelBook(history, settings.trends).daily(issue_ids):
        yield IssueStory(history, settings, issue, daily, labels)


def _rose_with(names: list[str]) -> str:
    """
    >>> _rose_with(["power", "hardware"])
    ' It rose together with power and hardware.'
    """
    if not names:
        return ""
    *most, last = names
    return f" It rose together with {', '.join(most)}{' and ' if most else ''}{last}."


def _shows(before: dict[str, Any], after: dict[str, Any], sign: int) -> bool:
    """Whether the estimates moved enough, and the right way, to be quoted.

    The rules detect smaller changes than a method's estimates can show.
    """
    if None in (before["share"], after["share"]):
        return False
    return bool(sign * (after["share"] - before["share"]) > (after["high"] - after["low"]) / 10)
