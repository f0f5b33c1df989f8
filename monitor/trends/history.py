"""One model's whole history, as one snapshot of the store shows it.

Every series is read through a History, which is how none comes to mix two models.
"""

import json
import time
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from monitor.cases.case import Case
from monitor.cases.days import ALL_DAYS, day_at
from monitor.cases.example import issue_key
from monitor.config import TrendSettings
from monitor.errors import NotFoundError, UsageError
from monitor.model.frozen import IssueModel, Model
from monitor.priority import give_way
from monitor.quantify.histograms import Histograms, Ints
from monitor.store.engine.database import Db
from monitor.store.examples import fresh, issues
from monitor.store.models import chunks, estimates, histograms, models, past
from monitor.store.models.histograms import ALL_CASES, OTHER, DayTotal, Layer
from monitor.store.models.models import ModelInfo
from monitor.store.segments import derived
from monitor.trends.method import in_force
from monitor.trends.span import scores_start, stream_span

ESTIMATORS_VERSION = 2
"""Raise it when the same histograms give other estimates, so that stored ones are renewed."""

Segment = tuple[str, str]
"""A field and one of its values."""


@dataclass(frozen=True, eq=False)
class History:
    """Valid while `db` is open."""

    db: Db
    info: ModelInfo
    model: Model
    names: dict[int, str]
    """The model's issues' names, by id."""
    stored_days: list[DayTotal]
    days: range
    """From the first case's day to the last's, without `stray_days`. Empty if there is none."""
    today: int
    unscored: dict[int, int]
    """By day, in order, the cases that the model has no score for. Usually there are none."""
    unscored_before: int
    """The scores that the model reads begin on this day, so its series start no earlier."""

    @property
    def number(self) -> int:
        return self.info.number

    @cached_property
    def segment_numbers(self) -> dict[Segment, int]:
        return numbered_segments(self.db, self.model)

    @property
    def segments(self) -> list[Segment]:
        return list(self.segment_numbers)

    @property
    def cases(self) -> int:
        """All of them, those on stray days too."""
        return sum(stored.cases for stored in self.stored_days)

    @property
    def stray_days(self) -> list[int]:
        """The days with cases that lie in the future, or long before the rest: see `stream_span`.

        They have no stored estimates and no alerts, and are estimated only when asked for.
        """
        scored = (each for each in self.stored_days if each.day >= self.unscored_before)
        return [each.day for each in scored if each.cases and each.day not in self.days]

    @property
    def changed_days(self) -> list[DayTotal]:
        """Those whose cases have changed since they were last estimated, in order."""
        return [day for day in self.stored_days if day.revision != day.estimated_revision]

    @cached_property
    def examples_revision(self) -> fresh.Revision:
        return fresh.revision(self.db)

    def days_between(self, first: int | None, last: int | None) -> range:
        """The part of a range that has windows. An end that is not given is that of `days`."""
        if first is None:
            first = self.days.start if last is None or last >= self.days.start else ALL_DAYS.start
        if last is None:
            last = self.days.stop - 1 if first < self.days.stop else ALL_DAYS.stop
        inside = range(max(first, self.days.start), min(last + 1, self.days.stop))
        ends = [*inside[:1], *inside[-1:], *(d for d in self.stray_days if first <= d <= last)]
        return range(min(ends), max(ends) + 1) if ends else range(0)

    def is_current(self, day: int) -> bool:
        """Whether what held on a day may still hold: no whole day of cases has come after it."""
        return day >= min(self.today, self.days.stop) - 1

    def has_estimates(self, settings: TrendSettings, last_day: int) -> bool:
        """Whether the stored estimates are those of these settings, and current up to a day."""
        return min(last_day, self.days.stop - 1) < self.stale_from(settings)

    def stale_from(self, settings: TrendSettings) -> int:
        """The first of `days` whose stored estimates are missing or out of date, or their end."""
        stored = estimates.stored_days(self.db, self.number)
        if not self.was_estimated_with(settings) or stored[:1] != self.days[:1]:
            return self.days.start
        # Quiet days before a newer case have windows too, and a deleted last day takes some away.
        changed = [each.day for each in self.changed_days]
        revision = (self.info.estimated_with or "").partition("\n")[2]
        seen = fresh.Revision(*json.loads(revision)) if revision else None
        if seen != self.examples_revision:
            relabelled = fresh.first_day_changed(self.db, seen) if seen else self.days.start
            changed += [] if relabelled is None else [relabelled]
        return max(min(stored.stop, self.days.stop, *changed), self.days.start)

    def was_estimated_with(self, settings: TrendSettings) -> bool:
        """Whether the stored estimates are those of these settings, current or not."""
        return settings_part(self.info.estimated_with) == _settings_basis(
            in_force(self.db, settings)
        )

    def volume(self) -> Ints:
        """The number of cases on each of `days`, with a score or without."""
        cases = np.zeros(len(self.days), np.int64)
        for stored in self.stored_days:
            if stored.day in self.days:
                cases[stored.day - self.days.start] = stored.cases
        return cases

    def unscored_of(self, segment: Segment | None) -> dict[int, int]:
        """`unscored`, for one segment's cases."""
        if segment is None or not self.unscored:
            return self.unscored
        return histograms.read_unscored(self.db, self.number, self.segment_number(segment))

    def daily(
        self,
        issue_ids: Collection[int] | None = None,
        segment: Segment | None = None,
        days: range | None = None,
        *,
        costs: bool = True,
        layer: Layer = Layer.ALL,
        since: int | None = None,
    ) -> Iterator[tuple[IssueModel, Histograms]]:
        """Each issue's histograms, with a row for each of `days`; by default all of both.

        Without `costs` they are quicker to read, and look as if no case had one. With `since`,
        the first row's `cases` also hold those of all the days from that one on.
        """
        days = self.days if days is None else days
        columns = [
            column
            for column, issue in enumerate(self.model.issues)
            if issue_ids is None or issue.id in issue_ids
        ]
        number = self.segment_number(segment)
        before = {}
        if since is not None:
            span = range(since, days.start)
            before = past.cases_in(self.db, self.info, self.stored_days, number, columns, span)
        for column, daily in histograms.read_daily(
            self.db, self.number, number, columns, days, costs=costs, layer=layer
        ):
            give_way()
            if before:
                daily.cases[0] += before[column]
            yield self.model.issues[column], daily

    def issue_named(self, name: str) -> int:
        """The id of one of the model's issues."""
        by_key = {issue_key(own): issue_id for issue_id, own in self.names.items()}
        issue_id = by_key.get(issue_key(name)) or issues.named(self.db, name).id
        if issue_id not in self.names:
            raise NotFoundError(f"Model {self.number} does not have the issue {name!r}.")
        return issue_id

    def segments_of(self, field: str) -> list[Segment]:
        """A field's segments, by value."""
        fields = dict.fromkeys(name for name, _ in self.segment_numbers)
        if field not in fields:
            if any(rule.field == field for rule in derived.read(self.db).rules):
                raise NotFoundError(
                    f"The segment {field!r} is still being derived from the stored cases. "
                    "The service finishes that, and so does `monitor segments refresh`."
                )
            raise NotFoundError(
                f"Model {self.number} has no segment field {field!r}. It has: "
                f"{', '.join(fields) or 'none'}. "
                "Name the field in the setting segments.fields, and run `monitor train`; "
                "or derive it from the text with `monitor segments derive`."
            )
        return sorted(segment for segment in self.segments if segment[0] == field)

    def segment_number(self, segment: Segment | None) -> int:
        if segment is None:
            return ALL_CASES
        if segment in self.segment_numbers:
            return self.segment_numbers[segment]
        field, value = segment
        kept = ", ".join(own for _, own in self.segments_of(field))
        raise NotFoundError(f"Model {self.number} has no {field} {value!r}. It has: {kept}.")


def numbered_segments(db: Db, model: Model) -> dict[Segment, int]:
    """A model's segments and the derived ones, which hide its fields of the same name."""
    from_text = derived.ready_numbers(db)
    hidden = {field for field, _ in from_text}
    own = histograms.segment_numbers(model)
    return {pair: number for pair, number in own.items() if pair[0] not in hidden} | from_text


def segments_of_case(case: Case, numbers: Mapping[Segment, int]) -> frozenset[Segment]:
    """Those of the `numbered_segments` that a case is counted in."""
    carried = (pair if pair in numbers else (pair[0], OTHER) for pair in case.segments.items())
    found = [pair for pair in carried if 0 < numbers.get(pair, 0) < derived.FIRST_NUMBER]
    if case.derived:
        found += [pair for pair, number in numbers.items() if number in case.derived]
    return frozenset(found)


def estimates_basis(settings: TrendSettings, examples: fresh.Revision) -> str:
    """What stored estimates depend on besides the histograms. They are kept with it."""
    return f"{_settings_basis(settings)}\n{json.dumps(examples)}"


def _settings_basis(settings: TrendSettings) -> str:
    return f"{ESTIMATORS_VERSION} {settings.model_dump_json()}"


def settings_part(basis: str | None) -> str:
    """The part of an `estimates_basis` that names the estimators and the settings."""
    return (basis or "").partition("\n")[0]


def settings_of(basis: str | None) -> TrendSettings | None:
    """The settings in an `estimates_basis`. None if it is not one of these estimators'."""
    version, _, settings = settings_part(basis).partition(" ")
    is_ours = version == str(ESTIMATORS_VERSION)
    return TrendSettings.model_validate_json(settings) if is_ours else None


def open_history(db: Db, model: int | None = None, *, now: float | None = None) -> History | None:
    """The active model's history, or None if there is no model yet; or another live model's.

    `now` tells which days have not come yet. By default it is the machine's time.
    """
    info = models.in_state(db, "active") if model is None else models.get(db, model)
    if info is None:
        return None
    if info.state == "archived":
        raise NotFoundError(
            f"Model {info.number} is archived and has no history. "
            f"`monitor models rebuild {info.number}` scores the cases with it again."
        )
    if chunks.remain(db, info.number):
        raise NotFoundError(f"Model {info.number} has not scored all the cases yet.")
    loaded = models.load(db, info)
    names = issues.names(db)
    stored_days = histograms.read_days(db, info.number)
    today = day_at(time.time() if now is None else now, loaded.time_zone)
    by_day = {each.day: each.cases for each in stored_days}
    unscored = histograms.read_unscored(db, info.number)
    start = scores_start(by_day, unscored)
    days = stream_span({day: cases for day, cases in by_day.items() if day >= start}, today)
    own_names = {issue.id: names[issue.id] for issue in loaded.issues}
    return History(db, info, loaded, own_names, stored_days, days, today, unscored, start)


def require_history(db: Db, model: int | None = None, *, now: float | None = None) -> History:
    if (history := open_history(db, model, now=now)) is not None:
        return history
    if candidate := models.in_state(db, "candidate"):
        raise NotFoundError(
            f"No model is active. Run `monitor models activate {candidate.number}`."
        )
    raise NotFoundError("There is no model yet. Run `monitor train FILE` on some examples.")


def parse_segment(text: str) -> Segment:
    """
    >>> parse_segment("os=android"), parse_segment("query=a=b")
    (('os', 'android'), ('query', 'a=b'))
    """
    name, equals, value = text.partition("=")
    if not (name and equals):
        raise UsageError(f"The segment is {text!r}, and should be name=value, such as os=android.")
    return name, value
