"""The labeller's part in the figures: its daily samples, and what each figure rests on."""

from bisect import bisect_left
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from monitor.cases.days import ALL_DAYS
from monitor.model.frozen import IssueModel
from monitor.model.model_labels import yes_chances
from monitor.model.training.model_answers import SAID
from monitor.quantify.labeller.daily_sample import SampleAnswers
from monitor.quantify.labeller.error_rates import UNANSWERED
from monitor.store.cases import cases
from monitor.store.examples import examples
from monitor.store.labeller import answers
from monitor.store.models import bins
from monitor.trends.history import History

RestsOn = Literal["unchecked", "checked"]
"""Model labels that are taken as they stand, or whose errors are allowed for."""


@dataclass(frozen=True)
class ModelLabelUse:
    """Where one issue's figures use model labels."""

    in_training: RestsOn | None
    sampled: dict[RestsOn, Sequence[int]]
    """The days that have a sample, in order."""

    def of_window(self, first: int, last: int) -> RestsOn | None:
        return self.of_spans(range(first, last + 1))

    def of_spans(self, *spans: range) -> RestsOn | None:
        for kind in ("unchecked", "checked"):
            days = self.sampled.get(kind, ())
            sampled = (bisect_left(days, s.start) < bisect_left(days, s.stop) for s in spans)
            if self.in_training == kind or any(sampled):
                return kind
        return None

    @property
    def anywhere(self) -> RestsOn | None:
        return self.of_spans(ALL_DAYS)


def model_label_use(history: History) -> dict[int, ModelLabelUse]:
    """By id, for each of the model's issues."""
    sampled, found = answers.sampled_days(history.db), {}
    for issue in history.model.issues:
        known = issue.model_labels
        days: dict[RestsOn, Sequence[int]] = {}
        for (issue_id, labeller), own in sampled.items():
            if issue_id == issue.id:
                kind: RestsOn = "checked" if known and labeller in known.rates else "unchecked"
                days[kind] = sorted([*days.get(kind, ()), *own])
        in_training: RestsOn | None = None
        if known and known.trained_on:
            in_training = "checked" if known.corrected else "unchecked"
        found[issue.id] = ModelLabelUse(in_training, days)
    return found


def unchecked_issues(history: History, issue_ids: Collection[int] | None = None) -> list[str]:
    """The names of the issues that have any figure which rests on unchecked model labels."""
    use = model_label_use(history)
    wanted = use if issue_ids is None else issue_ids
    return sorted(history.names[id_] for id_ in wanted if use[id_].anywhere == "unchecked")


def daily_samples(
    history: History, days: range, issue_ids: Collection[int] | None = None
) -> dict[int, SampleAnswers]:
    """By issue id, the labeller's answers about the samples of these days."""
    only = next(iter(issue_ids)) if issue_ids and len(issue_ids) == 1 else None
    given = [one for one in answers.standing(history.db, only, sampled_on=days) if one.verdict]
    if not given:
        return {}
    ids = {one.case_id for one in given}
    stored = cases.by_id(history.db, ids)
    own_bins = bins.read(history.db, history.number, [each.seq for each in stored.values()])
    scored = [one for one in given if one.case_id in stored and stored[one.case_id].seq in own_bins]
    by_people = examples.read(history.db, of_cases=ids)

    def sample_of(column: int, issue: IssueModel) -> SampleAnswers:
        own, name = [one for one in scored if one.issue == issue.id], history.names[issue.id]
        truth = {e.id: int(name in e.labels) for e in by_people if name in e.judged}
        names = sorted({one.labeller for one in own})
        means, draws = zip(*(yes_chances(issue.model_labels, name) for name in names), strict=True)
        return SampleAnswers(
            np.array([stored[one.case_id].case.stamp.day(history.model.time_zone) for one in own]),
            np.array([own_bins[stored[one.case_id].seq][column] for one in own]),
            np.array([one.weight for one in own]),
            np.array([SAID[one.verdict] for one in own]),
            np.array([truth.get(one.case_id, UNANSWERED) for one in own]),
            np.array([names.index(one.labeller) for one in own]),
            np.array(means),
            np.array(draws),
        )

    sampled = {one.issue for one in scored}
    return {
        issue.id: sample_of(column, issue)
        for column, issue in enumerate(history.model.issues)
        if issue.id in sampled
    }
