from collections import Counter
from statistics import fmean

import pytest

from monitor.cases.days import SECOND, day_at, day_start, to_date
from monitor.config import Settings
from monitor.demo.stream import made_up_cases
from monitor.reading.records.reader import RecordReader

NOW = 1_800_000_000.0
TODAY = day_at(NOW, "UTC")


@pytest.fixture(scope="module")
def stream():
    return list(made_up_cases(NOW))


def share(stream, issue, first_ago, last_ago):
    return fmean(issue in c.labels for c in stream if first_ago >= TODAY - c.day >= last_ago)


def test_the_story_is_as_told(stream):
    battery = [share(stream, "battery", *span) for span in [(182, 150), (115, 85), (18, 5)]]
    assert battery == pytest.approx([0.10, 0.02, 0.20], abs=0.015)
    assert share(stream, "sync", 3, 1) > 2.5 * share(stream, "sync", 60, 4)
    soaked = [case.cost for case in stream if "water damage" in case.labels and case.cost]
    assert len(soaked) < 0.03 * len(stream)
    assert fmean(soaked) > 8 * fmean(case.cost for case in stream if case.cost)
    assert {TODAY - case.day for case in stream if "woven band" in case.text} <= set(range(5))
    assert sum("woven band" in case.text for case in stream) > 30


def test_tickets_vary_and_follow_the_week(stream):
    assert len({case.text for case in stream}) > 0.98 * len(stream)
    assert len({case.id for case in stream}) == len(stream)
    weekdays = Counter(to_date(case.day).weekday() for case in stream)
    assert weekdays[0] > 1.5 * weekdays[5]


@pytest.mark.parametrize("zone", ["UTC", "Pacific/Kiritimati", "America/Santiago"])
@pytest.mark.parametrize("seconds_into_day", [0, 50_000])
def test_it_ends_today_and_never_in_the_future(zone, seconds_into_day):
    now = day_start(TODAY, zone) / SECOND + seconds_into_day
    cases = list(made_up_cases(now, per_day=10, time_zone=zone))
    instants = [case.instant for case in cases]
    assert instants == sorted(instants)
    assert (cases[-1].day, instants[-1] <= now * SECOND) == (TODAY, True)
    assert all(day_at(case.instant / SECOND, zone) == case.day for case in cases)


def test_the_same_seed_gives_the_same_stream_and_later_it_is_only_longer():
    def small(now, **options):
        return list(made_up_cases(now, days=10, per_day=20, **options))

    first, later = small(NOW), small(NOW + 3 * 86_400, story_end=TODAY)
    assert later[: len(first)] == first != small(NOW, seed=1)
    assert later[-1].day == TODAY + 3


def test_a_record_reads_as_the_case_that_it_stands_for(stream):
    reader = RecordReader(Settings(), lambda: NOW)
    for case in stream[:200]:
        assert reader.read(case.record(), case.update().origin) == case.update()
