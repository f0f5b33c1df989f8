"""The labeller: a language model that answers cards, and the checking of its answers."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field

from monitor.explore.labeller.cards import check_cards
from monitor.explore.labeller.status import LabellerStatus, status_of
from monitor.pipeline.labeller.first_trend import MOST_CARDS, request_cards, withdraw
from monitor.pipeline.meaning import embedder
from monitor.store.examples import issues
from monitor.web.access import ClockDep, SettingsDep, StoreDep
from monitor.web.api.exploring.labelling import Card, shaped_cards
from monitor.web.shapes import Number, Shape

router = APIRouter(prefix="/labeller", tags=["Labeller"])


class CardsWanted(Shape):
    issue: Number
    cards: int | None = Field(None, ge=1, le=MOST_CARDS)
    """How many answers the issue should have in all. By default, the setting labeller.cards."""


class Checks(Shape):
    cards: list[Card]
    """Answer each at /labelling/judgements. Empty when every answer has been checked."""


class Withdrawal(Shape):
    """What is given must all hold, so an empty object withdraws every answer."""

    issue: Number | None = None
    labeller: str | None = Field(None, pattern=r"^[^\x00]{1,200}$")
    """A model's name."""


class Withdrawn(Shape):
    withdrawn: int


@router.get("")
def labeller_status(
    store: StoreDep,
    settings: SettingsDep,
    clock: ClockDep,
    issue: Number | None = None,
) -> LabellerStatus:
    """The labeller's spending and trouble, and its answers for each issue or for one."""
    with store.reading() as db:
        return status_of(db, settings, clock(), issue)


@router.post("/cards", status_code=202)
def ask_labeller(
    store: StoreDep, settings: SettingsDep, clock: ClockDep, wanted: CardsWanted
) -> LabellerStatus:
    """Have the service put an issue's cards to the labeller, and then train."""
    with store.writing() as db:
        request_cards(db, settings, wanted.issue, wanted.cards)
    return labeller_status(store, settings, clock, wanted.issue)


@router.get("/checks")
def answers_to_check(
    store: StoreDep,
    settings: SettingsDep,
    clock: ClockDep,
    issue: Number,
    limit: Annotated[int, Query(ge=1, le=100)] = 10,
    skip: Annotated[list[str] | None, Query(max_length=200)] = None,
) -> Checks:
    """The labeller's cases that a person should answer next. Its own answers are not shown."""
    with store.reading() as db:
        described = issues.get(db, issue).description
    embed = embedder(store, settings) if described else None
    cards = check_cards(
        store, issue, skip=skip or (), limit=limit, seed=settings.seed, now=clock(), embed=embed
    )
    return Checks(cards=shaped_cards(cards, settings))


@router.post("/withdraw")
def withdraw_answers(store: StoreDep, which: Withdrawal) -> Withdrawn:
    """Withdraw model labels together. A model that was trained on them stays until the next."""
    with store.writing() as db:
        return Withdrawn(withdrawn=withdraw(db, which.issue, which.labeller))
