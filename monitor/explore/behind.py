"""The cases most likely behind an issue's figure, and the words that set them apart."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from monitor.cases.case import Case
from monitor.cases.days import day_start
from monitor.errors import NotFoundError
from monitor.explore.unnamed.surges import BASELINE_DAYS
from monitor.explore.unnamed.terms import (
    as_matrix,
    spell,
    surprise,
    term_keys,
    trimmed,
    without_repeats,
)
from monitor.store.cases import browsing
from monitor.store.engine.database import Db
from monitor.store.examples import issues
from monitor.store.models import bins, models
from monitor.store.models.models import ModelInfo
from monitor.trends.history import Segment, numbered_segments, segments_of_case

MOST_CASES = 10_000
"""Of a span with more cases, a sample of this many is looked at."""
_MOST_COMPARED = 500
_LEAST_COMPARED = 20
_LEAST_SURPRISE = 10.8  # p = 0.001
_LEAST_CASES_OF_WORD = 3
_WORDS_SHOWN = 12


@dataclass(frozen=True)
class Likely:
    case: Case
    probability: float
    bin: int


@dataclass(frozen=True)
class Word:
    word: str
    cases: int
    share: float
    """Of the issue's likely cases in the span."""
    share_before: float


@dataclass(frozen=True)
class Behind:
    model: int
    cases: list[Likely]
    """All that were looked at, the likeliest first."""
    words: list[Word]
    sampled: bool
    days_before: int
    """How far back the cases go that the words are compared with. 0 if there are too few."""


def likeliest_cases(
    db: Db,
    issue_id: int,
    first_day: int,
    last_day: int,
    limit: int = 3,
    segment: Segment | None = None,
) -> list[Likely]:
    """By the active model, and none if it does not track the issue. Both days are included."""
    if (info := _model_of(db, issue_id)) is None:
        return []
    return _ranked(db, info, issue_id, range(first_day, last_day + 1), segment)[0][:limit]


def behind(
    db: Db, issue_id: int, first_day: int, last_day: int, segment: Segment | None = None
) -> Behind:
    """Raises NotFoundError unless the active model tracks the issue."""
    name = issues.get(db, issue_id).name
    if (info := _model_of(db, issue_id)) is None:
        raise NotFoundError(f"No active model tracks {name!r} yet. Train one first.")
    during, sampled = _ranked(db, info, issue_id, range(first_day, last_day + 1), segment)
    before, _ = _ranked(db, info, issue_id, range(first_day - BASELINE_DAYS, first_day), segment)
    readable, before = ([one for one in each if one.case.text] for each in (during, before))
    if not readable or len(before) < _LEAST_COMPARED:
        return Behind(info.number, during, [], sampled, 0)
    time_zone = models.load(db, info).time_zone
    days_before = first_day - min(one.case.stamp.day(time_zone) for one in before)
    return Behind(info.number, during, _telling_words(readable, before), sampled, days_before)


def _model_of(db: Db, issue_id: int) -> ModelInfo | None:
    info = models.in_state(db, "active")
    return info if info and any(i.id == issue_id for i in models.load(db, info).issues) else None


def _ranked(
    db: Db, info: ModelInfo, issue_id: int, days: range, segment: Segment | None
) -> tuple[list[Likely], bool]:
    """From the stored bins, so these are the very scores that the figures rest on."""
    model = models.load(db, info)
    column, issue = next((at, one) for at, one in enumerate(model.issues) if one.id == issue_id)
    start, stop = (day_start(day, model.time_zone) for day in (days.start, days.stop))
    drawn, sampled = browsing.sample_between(db, MOST_CASES, start, stop)
    if segment:
        numbers = numbered_segments(db, model)
        drawn = [stored for stored in drawn if in_segment(stored.case, segment, numbers)]
    rows = bins.read(db, info.number, [stored.seq for stored in drawn])
    probability = issue.probability.tolist()
    likely = [
        Likely(stored.case, probability[row[column]], row[column])
        for stored in reversed(drawn)
        if (row := rows.get(stored.seq))
    ]
    return sorted(likely, key=lambda one: -one.bin), sampled


def in_segment(case: Case, segment: Segment, numbers: Mapping[Segment, int]) -> bool:
    """A value that has no trend of its own still has its cases."""
    if segment in numbers:
        return segment in segments_of_case(case, numbers)
    return case.segments.get(segment[0]) == segment[1]


def _telling_words(during: list[Likely], before: list[Likely]) -> list[Word]:
    """Both spans are cut at one score, or the span with the clearer cases would seem to differ."""
    usual_count = max(round(sum(one.probability for one in before)), _LEAST_COMPARED)
    cut = before[min(usual_count, len(before)) - 1].bin
    texts, texts_before = _texts_from(during, cut), _texts_from(before, cut)
    keys, holds = as_matrix([term_keys(text) for text in texts + texts_before])
    counts, counts_before = holds[: len(texts)].sum(0), holds[len(texts) :].sum(0)
    scores = surprise(counts, len(texts), counts_before, len(texts_before))
    telling = np.flatnonzero((scores >= _LEAST_SURPRISE) & (counts >= _LEAST_CASES_OF_WORD))
    telling = telling[np.argsort(-scores[telling], kind="stable")][: 5 * _WORDS_SHOWN]
    spelled = spell(keys[telling].tolist(), texts)
    words = {
        spelled[key]: Word(spelled[key], int(now), now / len(texts), then / len(texts_before))
        for key, now, then in zip(
            *(column[telling].tolist() for column in (keys, counts, counts_before)), strict=True
        )
    }
    readable = [word for word in words if trimmed(word) == word]
    return [words[word] for word in without_repeats(readable, _WORDS_SHOWN)]


def _texts_from(ranked: list[Likely], cut: int) -> list[str]:
    texts = [one.case.text or "" for one in ranked if one.bin >= cut]
    return texts[:: len(texts) // _MOST_COMPARED + 1]
