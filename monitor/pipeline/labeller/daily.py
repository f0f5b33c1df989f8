"""The labeller's daily sample: how many cases each issue gets, and which."""

import time
from collections.abc import Callable, Mapping

import numpy as np

from monitor.cases.days import day_at, to_date
from monitor.config import Settings
from monitor.errors import UsageError
from monitor.explore.labeller.client import Labeller
from monitor.explore.labeller.questions import Question, described_ids, description_of
from monitor.pipeline.labeller.waiting import put_patiently
from monitor.quantify.labeller.daily_sample import draw_sample
from monitor.store.cases.drawing import sample_of_days
from monitor.store.engine.database import Db, Store
from monitor.store.labeller import answers, jobs
from monitor.store.models import bins
from monitor.trends.history import History, open_history
from monitor.trends.known.doubt import doubts
from monitor.trends.windows import sliding

_MOST_CANDIDATES = 5000
_LEAST_DOUBT = 0.01
"""Added to each issue's, so that one whose methods agree still gets some of the sample."""


def sample_questions(db: Db, settings: Settings, day: int, now: float) -> list[Question]:
    """What is left to ask of a day's sample. Issues take turns, in case the budget ends."""
    history = open_history(db, now=now)
    if history is None or day not in history.days:
        return []
    stopped = {id_ for id_, job in jobs.listed(db).items() if job.state == "stopped"}
    wanted = (described_ids(db) & history.names.keys()) - stopped
    left = settings.labeller.daily_sample - len(
        answers.standing(db, sampled_on=range(day, day + 1))
    )
    if left <= 0 or not wanted:
        return []

    drawn = sample_of_days(db, _MOST_CANDIDATES, range(day, day + 1), history.model.time_zone)
    drawn = sorted((each for each in drawn if each.case.text), key=lambda each: each.case.id)
    own_bins = bins.read(db, history.number, [each.seq for each in drawn])
    scored = [each for each in drawn if each.seq in own_bins]
    sizes = share_out(left, _doubts(history, settings, day, wanted), day)

    turns: list[tuple[float, Question]] = []
    for column, issue in enumerate(history.model.issues):
        if not sizes.get(issue.id):
            continue
        asked = {one.case_id for one in answers.standing(db, issue.id)}
        if not (own := [each for each in scored if each.case.id not in asked]):
            continue
        chances = issue.probability[[own_bins[each.seq][column] for each in own]]
        rows, weights = draw_sample(chances, sizes[issue.id], [settings.seed, issue.id, abs(day)])
        description = description_of(db, issue.id)
        turns += [
            (turn / len(rows), Question(issue.id, description, own[row].case, day, float(weight)))
            for turn, (row, weight) in enumerate(zip(rows, weights, strict=True))
        ]
    return [question for _, question in sorted(turns, key=lambda pair: pair[0])]


def answer_sample(store: Store, settings: Settings, day: int, tell: Callable[[str], None]) -> int:
    """Do here what the stage would, and count the new answers. Raises as `put_patiently`."""
    labeller = Labeller(store, settings, time.time)
    if not settings.labeller.daily_sample:
        raise UsageError("labeller.daily_sample is 0. Set it to how many cases to ask about.")
    if day >= day_at(time.time(), settings.time_zone):
        raise UsageError(f"{to_date(day)} is not over, so it cannot be sampled yet.")
    with store.reading() as db:
        due = sample_questions(db, settings, day, time.time())
    return sum(put_patiently(store, labeller, question, tell) for question in due)


def share_out(total: int, doubt: Mapping[int, float], day: int) -> dict[int, int]:
    """In proportion to `doubt`. The rounding turns with the day, so that no issue always loses.

    >>> share_out(20, {1: 0.03, 2: 0.01}, day=3)
    {1: 15, 2: 5}
    """
    bounds = np.cumsum([0, *doubt.values()]) / sum(doubt.values()) * total
    start = np.random.default_rng(abs(day)).uniform(0.001, 0.999)
    return dict(zip(doubt, np.diff(np.floor(bounds + start)).astype(int).tolist(), strict=True))


def _doubts(history: History, settings: Settings, day: int, wanted: set[int]) -> dict[int, float]:
    """How far apart the methods put each issue's share, in the window that ends on the day."""
    window = sliding(range(day, day + 1), settings.trends.window_days)
    return {
        issue_id: _LEAST_DOUBT + (doubt.most - doubt.least if doubt else 0)
        for issue_id, (doubt,) in doubts(history, settings.trends, window, wanted).items()
    }
