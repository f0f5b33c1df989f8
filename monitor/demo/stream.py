"""Some months of made-up support tickets, with the truth about each."""

from collections.abc import Iterator
from dataclasses import dataclass
from random import Random
from typing import Any

from monitor.cases.case import COST_SCALE, CaseUpdate, Origin, Stamp
from monitor.cases.days import SECOND, day_at, day_start, to_date, to_datetime
from monitor.cases.example import Example
from monitor.demo.story import ISSUES, SURGE_DAYS, SURGING, TYPICAL_COSTS, topic_rates
from monitor.demo.wording import write_ticket

PRODUCT = "made-up-demo"
"""The `product` of a store of made-up cases, so that every page, gauge and alert says so."""
DAYS = 26 * 7
PER_DAY = 250

_WEEKDAYS = (1.25, 1.15, 1.1, 1.05, 1.0, 0.7, 0.75)
_HOURS = (2, 1, 1, 1, 1, 2, 3, 5, 8, 10, 10, 9, 9, 9, 8, 8, 8, 8, 9, 9, 8, 6, 4, 3)
_SECOND_TOPIC_SHARE = 0.04
_UNCOSTED_SHARE = 0.1


@dataclass(frozen=True)
class MadeUpCase:
    id: str
    instant: int
    day: int
    text: str
    cost: float | None
    segments: dict[str, str]
    labels: frozenset[str]

    def record(self) -> dict[str, Any]:
        """As a line of JSON or a Kafka value has it."""
        return {
            "id": self.id,
            "timestamp": to_datetime(self.instant).isoformat().replace("+00:00", "Z"),
            "text": self.text,
            "cost": self.cost,
            "segments": self.segments,
            "labels": sorted(self.labels),
        }

    def update(self) -> CaseUpdate:
        cost = None if self.cost is None else round(self.cost * COST_SCALE)
        origin = Origin(PRODUCT, self.instant)
        return CaseUpdate(self.id, origin, Stamp(self.instant), self.text, cost, self.segments)

    def example(self) -> Example:
        """Its labels are the truth. It claims a random draw, so pick it at random."""
        judged, stamp = frozenset(ISSUES), Stamp(self.instant)
        return Example(self.id, self.text, self.labels, judged, "random", 1.0, stamp, self.segments)


def made_up_cases(
    now: float,
    *,
    days: int = DAYS,
    per_day: int = PER_DAY,
    seed: int = 0,
    time_zone: str = "UTC",
    story_end: int | None = None,
) -> Iterator[MadeUpCase]:
    """`days` complete days of about `per_day` cases, then today's until `now`, in order of time.

    Later on the same day, the stream is the same but longer. So it is on later days, given the
    day on which its story first ended. One day at a time is in memory.
    """
    today = day_at(now, time_zone)
    end = today if story_end is None else story_end
    for day in range(end - days, today + 1):
        whole = made_up_day(day, end, days=days, per_day=per_day, seed=seed, time_zone=time_zone)
        yield from (case for case in whole if case.instant <= now * SECOND)


def made_up_day(
    day: int,
    story_end: int,
    *,
    days: int = DAYS,
    per_day: int = PER_DAY,
    seed: int = 0,
    time_zone: str = "UTC",
) -> Iterator[MadeUpCase]:
    """All of one day's cases, in a story whose shares stop changing at `story_end`."""
    days_ago = story_end - day
    random = Random(f"{seed} {days_ago}")
    date, rates = to_date(day), topic_rates(days_ago, days)
    names, weights = list(rates), list(rates.values())
    expected = per_day * _WEEKDAYS[date.weekday()] * sum(weights)
    count = max(1, round(random.gauss(expected, (expected + (0.03 * expected) ** 2) ** 0.5)))
    start = day_start(day, time_zone)
    hour = (day_start(day + 1, time_zone) - start) / SECOND / 24
    hours = random.choices(range(24), _HOURS, k=count - 1)
    # One comes at midnight, so that the stream reaches today however early it is.
    seconds = [0, *sorted(int((each + random.random()) * hour) for each in hours)]
    for number, second in enumerate(seconds, 1):
        drawn = 2 if random.random() < _SECOND_TOPIC_SHARE else 1
        topics = list(dict.fromkeys(random.choices(names, weights, k=drawn)))
        cost = sum(TYPICAL_COSTS[topic] for topic in topics) * random.lognormvariate(0, 0.35)
        yield MadeUpCase(
            id=f"made-up-{date}-{number}",
            instant=start + second * SECOND,
            day=day,
            text=write_ticket(topics, random),
            cost=None if random.random() < _UNCOSTED_SHARE else round(cost, 2),
            segments=_segments(random, surging=SURGING in topics and days_ago <= SURGE_DAYS),
            labels=frozenset(topics).intersection(ISSUES),
        )


def _segments(random: Random, *, surging: bool) -> dict[str, str]:
    return {
        "os": "android" if random.random() < (0.88 if surging else 0.5) else "ios",
        "channel": random.choice(["email", "email", "chat", "chat", "phone"]),
    }
