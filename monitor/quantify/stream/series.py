"""One issue's estimates over a stream's days. The pipeline estimates in no other way."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from monitor.quantify.calibration import Calibration, mean_over
from monitor.quantify.change import span_sums
from monitor.quantify.estimates import Estimates, from_shares
from monitor.quantify.histograms import Bools, Floats, Histograms, Ints, running_sums
from monitor.quantify.labeller.daily_sample import SampleAnswers, SampledDays
from monitor.quantify.methods.evidence import Evidence, Shares
from monitor.quantify.methods.shares import CountMethod, estimable
from monitor.quantify.stream.anchor import Anchor
from monitor.quantify.stream.audits import NO_AUDITS, AuditedDays, Audits
from monitor.quantify.stream.consistency import at_least
from monitor.quantify.stream.correction import by_own_audits
from monitor.quantify.stream.lasting_error import lasting_error
from monitor.quantify.stream.levels import Baseline, learn_baseline
from monitor.quantify.stream.tags import Tags, with_tags


@dataclass(frozen=True, eq=False)
class Labels:
    """What is known about one issue's cases besides their scores. Arrays have a row per day."""

    fresh: Audits = NO_AUDITS
    """Of the whole stream: the days that have had random labels since the model was trained.
    An entry here takes the place of the model's own for that day."""
    known: Floats | None = None
    """(days,): how many of the cases are known to be about the issue."""
    tags: Tags | None = None
    """Set only if tagged cases are to count as their tags say."""
    whole: Floats | None = None
    """For a segment, (days, BINS): the whole stream, whose correction the segment takes on."""
    withdrawn: Sequence[int] = ()
    """The days whose entries in the model's own audits came from labels since discarded."""
    sampled: SampleAnswers | None = None
    """Of the whole stream: a labeller's answers about its daily samples."""


NO_LABELS = Labels()


def estimate_series(
    daily: Histograms,
    first_day: int,
    starts: Ints,
    stops: Ints,
    calibration: Calibration,
    anchor: Anchor,
    audits: Audits,
    *,
    method: CountMethod,
    cost_method: str,
    few_cases: int,
    is_segment: bool = False,
    labels: Labels = NO_LABELS,
) -> tuple[Estimates, Bools]:
    """Estimates for windows, and whether each one's scores have drifted.

    `daily` has a row for every day from `first_day`, the day of the first case. A window is its
    rows from a start up to, not including, a stop. A negative start makes it `partial`, and rows
    past the end count as empty. No window's figures depend on a later row, or on other windows.
    """
    partial = np.asarray(starts) < 0
    starts, stops = np.clip(starts, 0, len(daily)), np.clip(stops, 0, len(daily))
    windows = daily.pooled(starts, stops)
    figures, drifted = np.full((3, len(windows)), np.nan), np.zeros(len(windows), bool)
    if labels.withdrawn:
        audits = audits[~np.isin(audits.days, labels.withdrawn)]
    audits = audits.overruled_by(labels.fresh)

    if (rows := estimable(windows.cases, calibration)).any():
        # 1. The method gives its estimates and intervals from the scores alone.
        stream = _Stream(daily.cases, first_day, calibration, anchor, method, labels.sampled)
        cases, spans = windows.cases[rows], (starts[rows], stops[rows])
        evidence = stream.evidence(cases, stops[rows], own_past=is_segment)
        # A segment always differs from the whole, so its drift is measured against its own past.
        drifted[rows] = evidence.misfit.drifted
        if is_segment and not method.own_baseline:
            evidence = stream.evidence(cases, stops[rows])
        found = method.estimate(evidence)
        # 2. Random labels correct them.
        if (len(audits.days) or labels.sampled) and not method.biased:
            if not is_segment:
                found = stream.corrected(found, cases, *spans, audits, labels.fresh)
            elif labels.whole is not None:
                whole = replace(stream, daily=labels.whole)
                found = whole.corrected_part(found, *spans, audits, labels.fresh)
        figures[:, rows] = found

    # 3. No share is below the cases that are known to belong.
    known = np.zeros(len(windows))
    if labels.known is not None and not method.biased:
        known = span_sums(labels.known, starts, stops)
    share, low, high = np.maximum(figures, known / np.maximum(windows.cases.sum(axis=1), 1))
    # 4. Counts, costs and statuses follow from the shares.
    estimates = from_shares(
        windows,
        calibration,
        share,
        low,
        high,
        cost_method=cost_method,
        few_cases=few_cases,
        partial=partial,
    )
    # 5. Tagged cases count as their tags say.
    if labels.tags is not None:
        estimates = with_tags(estimates, windows, labels.tags.pooled(starts, stops), calibration)
        estimates = at_least(estimates, known)
    return estimates, drifted


@dataclass(frozen=True, eq=False)
class _Stream:
    """One method on one issue's days. Its functions take only windows that have cases."""

    daily: Floats
    first_day: int
    calibration: Calibration
    anchor: Anchor
    method: CountMethod
    sampled: SampleAnswers | None = None

    def evidence(self, cases: Floats, stops: Ints, *, own_past: bool = False) -> Evidence:
        if self.anchor.settled and not own_past:
            baseline = Baseline.at(self.anchor, self.calibration)
        else:
            # The anchor is not these cases' own level, so that is learnt from all of them so far.
            baseline = learn_baseline(
                running_sums(self.daily)[stops], self.calibration, self.anchor
            )
        return Evidence(cases, self.calibration, baseline)

    def shares(self, cases: Floats, stops: Ints) -> Shares:
        return self.method.estimate(self.evidence(cases, stops))

    def corrected(
        self, found: Shares, cases: Floats, starts: Ints, stops: Ints, audits: Audits, fresh: Audits
    ) -> Shares:
        """First by the fresh labels of earlier days, and then by all of each window's own."""
        probability = self.anchor.probability(self.calibration)
        mean = mean_over(cases, probability)
        error = lasting_error(
            found, mean, starts, self.daily, self.first_day, fresh, probability, self.shares
        )
        days = AuditedDays.of(self.daily, self.first_day, audits, probability)
        found = by_own_audits(found, error, starts, stops, days, self.shares)
        if self.sampled is None:
            return found
        # A labeller's answers speak only for their own windows, since its errors last too.
        days = SampledDays.by_labeller(self.daily, self.first_day, self.sampled, probability)
        return by_own_audits(found, np.zeros_like(error), starts, stops, days, self.shares)

    def corrected_part(
        self, part: Shares, starts: Ints, stops: Ints, audits: Audits, fresh: Audits
    ) -> Shares:
        """A segment has too few labels of its own, so it takes its part of the whole's correction.

        Cases that are taken away go in proportion to the segment's count, and cases that are added
        in proportion to its other cases.
        """
        running = running_sums(self.daily)
        cases = running[stops] - running[starts]
        before = self.shares(cases, stops)
        after = self.corrected(before, cases, starts, stops, audits, fresh)
        change = np.nan_to_num(after.share - before.share)
        room = np.where(change < 0, before.share, 1 - before.share)
        own_room = np.where(change < 0, part.share, 1 - part.share)
        moved = change * own_room / np.maximum(room, 1e-12)
        low, high = part.low + np.minimum(moved, 0), part.high + np.maximum(moved, 0)
        return Shares(*np.clip([part.share + moved, low, high], 0, 1))
