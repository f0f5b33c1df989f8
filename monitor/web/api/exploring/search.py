"""Reading cases: by their words, and those behind an issue's figure."""

from dataclasses import asdict
from datetime import date
from typing import Annotated

from fastapi import APIRouter, Query

from monitor.cases.days import day_start, to_day
from monitor.explore.behind import behind
from monitor.explore.labelling import examples_of
from monitor.explore.search_counts import Unit, count_matches
from monitor.store.search import search_queue
from monitor.store.search.search_results import END_OF_TIME, Hit, cases_of, find
from monitor.trends.history import parse_segment
from monitor.web.access import ClockDep, SettingsDep, StoreDep
from monitor.web.shapes import (
    Excerpt,
    First,
    Last,
    Number,
    Offset,
    OptionalFirst,
    OptionalLast,
    Shape,
    days_between,
)

router = APIRouter(tags=["Cases"])

_MOST_COUNTED = 1000

Limit = Annotated[int, Query(ge=1, le=200)]
SearchWords = Annotated[
    str,
    Query(max_length=500, description='Words, "phrases", OR and -exclusion.'),
]


class SearchResults(Shape):
    cases: list[Excerpt]
    """Newest first."""
    next: str | None
    """Send this as `after` for the next page."""
    total: int
    """The matches from this page on, counted up to 1,000."""
    more: bool
    """Whether there are more than `total`."""
    unindexed: int
    """At most this many cases cannot be found yet."""


class MatchesInPeriod(Shape):
    first: date
    last: date
    matches: int


class SearchCounts(Shape):
    unit: Unit
    periods: list[MatchesInPeriod]
    """Oldest first. The first and the last may be shorter than the rest."""
    complete: bool
    """False if earlier periods are left out: at most 60 are counted, and 20,000 matches."""


class TellingWord(Shape):
    word: str
    cases: int
    share: float
    """The part of the issue's likely cases that hold the word."""
    share_before: float
    """The same in the `days_before`."""


class CasesBehind(Shape):
    model: int
    cases: list[Excerpt]
    """The likeliest first."""
    words: list[TellingWord]
    days_before: int
    """The earlier days that the words are compared with: 28, or as many as there are. With too few
    earlier cases it is 0, and nothing was compared."""
    looked_at: int
    sampled: bool
    """Whether there were too many cases to look at them all."""


@router.get("/search")
def search_cases(
    store: StoreDep,
    settings: SettingsDep,
    q: SearchWords = "",
    limit: Limit = 25,
    after: Annotated[str | None, Query(pattern=r"^-?[0-9]{1,17}_[0-9]{1,13}$")] = None,
    first: OptionalFirst = None,
    last: OptionalLast = None,
    issue: Number | None = None,
) -> SearchResults:
    """Find cases by their words. With `issue`, each comes with its label for that issue."""
    zone = settings.time_zone
    before = Hit(day_start(to_day(last) + 1, zone), 0) if last else END_OF_TIME
    since = day_start(to_day(first), zone) if first else -END_OF_TIME.instant
    if after:
        before = max(min(before, Hit(*map(int, after.split("_")))), Hit(since, 0))
    with store.reading() as db:
        hits = find(db, q, _MOST_COUNTED + 1, before=before, since=since)
        found = cases_of(db, hits[:limit])
        judged = [] if issue is None else examples_of(db, issue)
        unindexed = search_queue.unindexed(db)
    about = {example.id: bool(example.labels) for example in judged}
    return SearchResults(
        cases=[
            Excerpt.of(case, zone).model_copy(update={"about": about.get(case.id)})
            for case in found
        ],
        next="{}_{}".format(*hits[limit - 1]) if len(hits) > limit else None,
        total=min(len(hits), _MOST_COUNTED),
        more=len(hits) > _MOST_COUNTED,
        unindexed=unindexed,
    )


@router.get("/search/counts")
def count_search(
    store: StoreDep, settings: SettingsDep, clock: ClockDep, q: SearchWords = ""
) -> SearchCounts:
    """How many cases match a search, per day, week or month."""
    with store.reading() as db:
        counts = count_matches(db, q, settings.time_zone, clock())
    return SearchCounts(**asdict(counts))


@router.get("/behind")
def cases_behind(
    store: StoreDep,
    settings: SettingsDep,
    issue: Number,
    first: First,
    last: Last,
    segment: Annotated[str | None, Query(max_length=1000, description="name=value")] = None,
    limit: Limit = 20,
    offset: Offset = 0,
) -> CasesBehind:
    """The cases most likely to be about an issue on these days, and the words that are new."""
    days = days_between(first, last)
    pair = parse_segment(segment) if segment else None
    with store.reading() as db:
        found = behind(db, issue, days[0], days[-1], pair)
    return CasesBehind(
        model=found.model,
        cases=[
            Excerpt.of(likely.case, settings.time_zone, likely.probability)
            for likely in found.cases[offset : offset + limit]
        ],
        words=[TellingWord(**asdict(word)) for word in found.words],
        days_before=found.days_before,
        looked_at=len(found.cases),
        sampled=found.sampled,
    )
