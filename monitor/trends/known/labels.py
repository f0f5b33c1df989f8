"""What is known about an issue besides its scores. Every estimate gets its `Labels` from here.

Fresh labels are fairly drawn, dated examples that the model was not trained on. They correct the
estimates. Known cases are the stored cases with a "yes", however chosen. They are a floor.
"""

from collections.abc import Collection, Iterator
from dataclasses import replace

import numpy as np

from monitor.config import TrendSettings
from monitor.model.frozen import IssueModel
from monitor.model.training.example_table import UNDATED, UNJUDGED
from monitor.quantify.histograms import Bools, Floats, Histograms
from monitor.quantify.stream.audits import NO_AUDITS, Audits, summarise
from monitor.quantify.stream.lasting_error import CONTEXT_DAYS
from monitor.quantify.stream.series import Labels
from monitor.store.examples.fresh import withdrawn_audits
from monitor.trends.history import History, Segment
from monitor.trends.known.labelled import read_labelled
from monitor.trends.known.model_labels import daily_samples
from monitor.trends.tags.book import TagBook


class LabelBook:
    """The labels of one history's issues. Valid while the history is."""

    def __init__(
        self, history: History, settings: TrendSettings, *, held: bool = False, costs: bool = True
    ) -> None:
        """With `held`, as it would be if the examples that are held back counted too.

        Without `costs` it is quicker, and reads as if no case had one.
        """
        self._history, self._settings, self._costs = history, settings, costs
        self._columns = {issue.id: column for column, issue in enumerate(history.model.issues)}
        self._withdrawn = withdrawn_audits(history.db, history.number)
        self.labelled = read_labelled(history)
        self.tags = TagBook(history, settings)
        self._counting = ~self.labelled.held | held

    def daily(
        self,
        issue_ids: Collection[int] | None = None,
        segment: Segment | None = None,
        days: range | None = None,
        since: int | None = None,
    ) -> Iterator[tuple[IssueModel, Histograms, Labels]]:
        """`History.daily`, with the labels to pass to each issue's `estimate`."""
        history = self._history
        days = history.days if days is None else days
        samples = daily_samples(history, days, issue_ids)
        wholes = history.daily(issue_ids, None, days, costs=False, since=since) if segment else None
        tags = self.tags.daily(issue_ids, segment, days, costs=self._costs)
        for issue, daily in history.daily(issue_ids, segment, days, costs=self._costs, since=since):
            labels = Labels(
                fresh=self.fresh(issue),
                known=self.known(issue, days, segment),
                tags=next(tags),
                withdrawn=self._withdrawn.get(issue.id, ()),
                sampled=samples.get(issue.id),
            )
            yield issue, daily, replace(labels, whole=next(wholes)[1].cases) if wholes else labels

    def looks_back(self, issue: IssueModel, is_segment: bool) -> bool:
        """Whether a window's figures can depend on the days before it."""
        return issue.looks_back(is_segment) or bool(self.fresh_rows(issue).any())

    def first_day_told_apart(self, issue: IssueModel, start: int) -> int:
        """For windows from `start` on, the days before this one matter only by their sum."""
        fresh_days = self.labelled.days[self.fresh_rows(issue)]
        return int((fresh_days - CONTEXT_DAYS).min(initial=start))

    def fresh_rows(self, issue: IssueModel) -> Bools:
        """Which of `labelled` are the issue's fresh labels."""
        return self.fair_rows(issue) & ~self.labelled.trained_on

    def fresh(self, issue: IssueModel) -> Audits:
        """Each day with a fresh label, by all its fair examples: it replaces the model's entry."""
        days = self.labelled.days
        if not (fresh := self.fresh_rows(issue)).any():
            return NO_AUDITS
        return self.summary(issue, self.fair_rows(issue) & np.isin(days, days[fresh]))

    def summary(self, issue: IssueModel, rows: Bools) -> Audits:
        """What these rows of `labelled` say about their days."""
        labelled, column = self.labelled, self._columns[issue.id]
        return summarise(
            labelled.days[rows],
            issue.probability[labelled.bins[rows, column]],
            labelled.table.verdicts[rows, column] == 1,
            labelled.table.weights[rows],
        )

    def known(self, issue: IssueModel, days: range, segment: Segment | None = None) -> Floats:
        """(days,): how many stored cases have been judged to be about the issue."""
        yes = self.labelled.table.verdicts[:, self._columns[issue.id]] == 1
        own = self.labelled.days[self.labelled.stored(yes & self._counting, segment)]
        own = own[(own >= days.start) & (own < days.stop)]
        return np.bincount(own - days.start, minlength=len(days)).astype(float)

    def fair_rows(self, issue: IssueModel) -> Bools:
        labelled, column = self.labelled, self._columns[issue.id]
        judged = (labelled.table.verdicts[:, column] != UNJUDGED) & ~labelled.outdated[column]
        rows: Bools = judged & labelled.table.fair & (labelled.days != UNDATED) & self._counting
        return rows
