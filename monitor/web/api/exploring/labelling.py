"""Labelling cases for one issue at a time."""

from collections.abc import Collection
from typing import Annotated, Literal

from fastapi import APIRouter, Query
from pydantic import Field

from monitor.cases.days import Clock
from monitor.cases.example import Drawn
from monitor.config import Settings
from monitor.errors import UsageError
from monitor.explore import labelling
from monitor.explore.labelling import Answer
from monitor.explore.progress import Progress, progress_of, recent_window_cases
from monitor.pipeline.meaning import embedder, without_meaning
from monitor.pipeline.models.audit import draw_for_audit
from monitor.store.engine.database import Db, Store
from monitor.store.examples import examples, issues
from monitor.web.access import ClockDep, SettingsDep, StoreDep
from monitor.web.api.exploring.search import SearchWords
from monitor.web.api.issues import Parent
from monitor.web.shapes import Excerpt, First, Last, NamedIssue, Number, Shape, Words, days_between

router = APIRouter(prefix="/labelling", tags=["Labelling"])

_MOST_CASES = 200
_LONGEST_AUDIT_DAYS = 92

CaseId = Annotated[str, Field(min_length=1, max_length=2000, pattern=r"^[^\x00]*$")]


class Prospect(Shape):
    more_labels: int
    error: float
    """The error to expect in a typical window's share, as a fraction."""


class LabellingProgress(Shape):
    issue: int
    accepted: int
    rejected: int
    drawn: dict[Drawn, int]
    ready: bool
    """Whether training would take the issue on."""
    advice: str
    enough: bool
    """More answers would buy little. In the answer to a change it goes by counts alone."""
    share: float | None
    """Of the stored cases, as training would find it from the answers to ranked cards."""
    outlook: list[Prospect] | None = None
    """Empty until there are enough labels, and null in the answer to a change."""


class Card(Shape):
    case: Excerpt
    drawn: Drawn
    weight: float


class Cards(Shape):
    cards: list[Card]
    """Empty when nothing is left to label."""
    progress: LabellingProgress
    without_meaning: str | None = None
    """If the issue's description is matched only by its words: why, and what is missed."""


class Judgement(Shape):
    issue: Number
    case: CaseId
    about: bool
    drawn: Drawn = "unknown"
    """As on the case's card, or "search" for a search result."""
    weight: float = Field(1.0, ge=1e-4, le=100)
    """As on the case's card."""


class Undo(Shape):
    issue: Number
    examples: list[Number] = Field(max_length=_MOST_CASES)


class Undone(Shape):
    progress: LabellingProgress


class Judged(Undone):
    undo: Undo
    """Post this to /labelling/undo to take the judgement back."""


class IssueToStart(Shape):
    name: Words
    description: str | None = None
    """A sentence that says what it is about. With one, cards need no search and no examples."""
    parent: Parent | None = None
    """The id or the name of a broader issue. A new name makes one."""
    query: str | None = Field(None, max_length=500)
    """The search that found the cases. It is not kept."""
    accepted: list[CaseId] = Field([], max_length=_MOST_CASES)
    rejected: list[CaseId] = Field([], max_length=_MOST_CASES)
    drawn: Literal["search", "suggested"] = "search"


class StartedIssue(Shape):
    issue: NamedIssue
    accepted: int
    rejected: int


@router.post("/issues", status_code=201)
def start_issue(store: StoreDep, new: IssueToStart) -> StartedIssue:
    """Make an issue, with its first examples."""
    about = dict.fromkeys(new.accepted, True) | dict.fromkeys(new.rejected, False)
    answers = [Answer(case_id, verdict, new.drawn) for case_id, verdict in about.items()]
    with store.writing() as db:
        issue = labelling.start_issue(db, new.name, answers, new.description, new.parent)
    accepted = sum(about.values())
    named = NamedIssue(id=issue.id, name=issue.name)
    return StartedIssue(issue=named, accepted=accepted, rejected=len(about) - accepted)


@router.get("/next")
def next_cards(
    store: StoreDep,
    settings: SettingsDep,
    clock: ClockDep,
    issue: Number,
    q: SearchWords = "",
    limit: Annotated[int, Query(ge=1, le=50)] = 10,
    skip: Annotated[list[str] | None, Query(max_length=_MOST_CASES)] = None,
) -> Cards:
    """What to label next: cases drawn from a ranking, and results of the search `q` if any."""
    return _next(store, settings, clock, issue, limit, q, skip or ())


@router.get("/audit")
def audit_cards(
    store: StoreDep,
    settings: SettingsDep,
    issue: Number,
    first: First,
    last: Last,
    size: Annotated[int, Query(ge=1, le=_MOST_CASES)] = 50,
    skip: Annotated[list[str] | None, Query(max_length=_MOST_CASES)] = None,
) -> Cards:
    """What is left to label of `size` cases drawn at random from these days."""
    days = days_between(first, last)
    if len(days) > _LONGEST_AUDIT_DAYS:
        raise UsageError(f"An audit covers at most {_LONGEST_AUDIT_DAYS} days, not {len(days):,}.")
    with store.reading() as db:
        drawn = draw_for_audit(db, size, days, settings.time_zone)
        cards = labelling.audit_cards(db, issue, drawn, skip or ())
        return Cards(cards=shaped_cards(cards, settings), progress=_progress(db, issue))


@router.post("/judgements")
def judge_case(store: StoreDep, judgement: Judgement) -> Judged:
    """Say whether a case is about an issue."""
    answer = Answer(judgement.case, judgement.about, judgement.drawn, judgement.weight)
    with store.writing() as db:
        undo = Undo(issue=judgement.issue, examples=labelling.judge(db, judgement.issue, [answer]))
    with store.reading() as db:
        return Judged(undo=undo, progress=_progress(db, judgement.issue))


@router.post("/undo")
def undo_judgement(store: StoreDep, undo: Undo) -> Undone:
    """Take a judgement back. Any that it overruled counts again."""
    with store.writing() as db:
        examples.remove(db, undo.examples)
        return Undone(progress=_progress(db, undo.issue))


@router.get("/progress")
def labelling_progress(
    store: StoreDep, settings: SettingsDep, clock: ClockDep, issue: Number
) -> LabellingProgress:
    """An issue's examples so far, and what more would buy."""
    return _next(store, settings, clock, issue, limit=0).progress


def shaped_cards(cards: list[labelling.Card], settings: Settings) -> list[Card]:
    zone = settings.time_zone
    return [Card(case=Excerpt.of(c.case, zone), drawn=c.drawn, weight=c.weight) for c in cards]


def _next(
    store: Store,
    settings: Settings,
    clock: Clock,
    issue: int,
    limit: int,
    query: str = "",
    skip: Collection[str] = (),
) -> Cards:
    with store.reading() as db:
        described = issues.get(db, issue).description is not None
        window_cases = recent_window_cases(db, settings.trends.window_days)
    embed = embedder(store, settings) if described else None
    batch = labelling.next_batch(
        store,
        issue,
        query=query,
        skip=skip,
        limit=limit,
        seed=settings.seed,
        now=clock(),
        embed=embed,
    )
    progress = progress_of(batch.examples, batch.ranking, window_cases)
    outlook = [Prospect(more_labels=more, error=error) for more, error in progress.errors.items()]
    return Cards(
        cards=shaped_cards(batch.cards, settings),
        progress=_shaped_progress(issue, progress, outlook),
        without_meaning=without_meaning(settings) if described else None,
    )


def _progress(db: Db, issue: int) -> LabellingProgress:
    return _shaped_progress(issue, progress_of(labelling.examples_of(db, issue)), None)


def _shaped_progress(
    issue: int, progress: Progress, outlook: list[Prospect] | None
) -> LabellingProgress:
    fields = {name: value for name, value in vars(progress).items() if name != "errors"}
    return LabellingProgress(issue=issue, outlook=outlook, **fields)
