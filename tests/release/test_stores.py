"""A store that a release made still opens, gives the same answers, and goes on working.

Opening it runs every later migration, so these are the migrations' tests too.
"""

import hashlib
import json
import re

import pytest

from tests.release import kept, story
from tests.release.asking import ROOT
from tests.release.comparing import GONE, differences, listing

# In one process, `ask_again` puts the questions once for both files that use it.
pytestmark = pytest.mark.xdist_group("release")

INTERVALS = "Estimators 2 have fewer allowances for drift, and so other intervals."
AUDITED = "Estimators 2 weigh an audit's labels otherwise. This store's are of 15 to 24 March."
_AUDITED_WINDOW = r"2024-03-(1[5-9]|2.|3.)"
CORRECTED = {
    "format_1": {
        r".* > (count_|cost_total_|cost_mean_)?(low|high)( > \d+)?": INTERVALS,
        r"GET /metrics > trend_issue_\w+_(low|high)\w* .*": INTERVALS,
        r"GET /api/overview > issues > billing > (rank|tied)": INTERVALS,
        rf".* > {_AUDITED_WINDOW}[^>]* > (share|count|cost_total|cost_mean)": AUDITED,
        r"GET /api/overview.* > recent > \w+ > (5[6-9]|6.|7[01])": AUDITED,
        r".*(compare --format json|/comparison) > .* > mean_(before|after|move)": AUDITED,
        r".*audit.* > corrected": AUDITED,
        r".* > 2024-03-22 battery count_limit > (started|since|summary)": AUDITED,
        r"monitor alerts .* > 2024-04-08 (screen rise > share_before|volume > summary)": AUDITED,
        r"GET /api/.*alerts.* > page": "An alert links to the days that it speaks of.",
        r"GET /api/examples.* > (judged|labels)( > rows)?": "An export keeps retired issues.",
    },
}
"""For each kept store, the values that have been changed on purpose since, and why.

A key is a regular expression for places as the failure prints them. Name only the figures that
moved. It excuses another value there, but never a field that is gone. The new estimates are held
by `test_estimators.py`.
"""

RELEASED_MIGRATIONS = {
    "0001": "d581ac9f90c2f2758a39e8aee0d99c4ba6af9e697da06639c53f0a2911c0462a",
}


@pytest.fixture(params=kept.FORMATS)
def name(request):
    return request.param


@pytest.fixture(params=["sqlite", "postgresql"])
def server(request):
    return request.getfixturevalue("postgres") if request.param == "postgresql" else None


def test_a_released_store_gives_the_answers_that_it_gave(name, server, ask_again):
    today = ask_again(name, server)["answers"]
    found = [
        difference
        for question, answer in kept.released_answers(name).items()
        for difference in differences(answer, today[question], question)
    ]
    excused = {
        place: [each for each in found if each.today != GONE and re.fullmatch(place, each.place)]
        for place in CORRECTED.get(name, {})
    }

    places = {each.place for own in excused.values() for each in own}
    if unexcused := [each for each in found if each.place not in places]:
        advice = "If that is a deliberate correction, name the figures in CORRECTED."
        pytest.fail(f"The release answered otherwise. {advice}\n{listing(unexcused)}", False)
    assert [place for place in excused if not excused[place]] == [], "These excuse nothing."


def test_a_released_store_goes_on_to_ingest_roll_back_and_train(
    name, server, monitor, tmp_path, monkeypatch
):
    def listed(*arguments):
        return json.loads(monitor(*arguments, "--format", "json").out)

    def counted():
        """The model that answers, and the cases that it has counted."""
        rows = listed("trends", "--issue", "battery", "--period", "month")
        return {row["model"] for row in rows}, sum(row["cases"] for row in rows)

    monkeypatch.setenv("MONITOR_STORE", kept.copy_of(name, tmp_path, server))
    stored, new = story.cases(range(story.DAYS)), story.cases([story.DAYS])
    total = len(stored) + len(new)
    records = [
        *new,
        *stored[-5:],
        story.FORGOTTEN,
        {"id": story.UPDATED, "cost": 1, "updated": "2024-03-09T08:00:00Z"},
        {"id": "4-1", "text": "My battery drains overnight."},
    ]

    (tally,) = listed("ingest", story.write("more.jsonl", records))
    expected = {"new": len(new), "replaced": 1, "unchanged": 6, "forgotten": 1, "rejected": 0}
    assert {outcome: tally[outcome] for outcome in expected} == expected
    assert counted() == ({3}, total)

    monitor("models", "rollback")
    assert counted() == ({2}, total)
    assert f"{total:,} cases under 2 live models" in monitor("check").out

    monitor("train")
    assert counted() == ({4}, total)
    issues = {row["issue"] for row in listed("trends", "--period", "month")}
    assert issues == {"battery", "billing", "luck", "screen"}

    monitor("models", "activate", 1)
    assert counted() == ({1}, total)
    assert f"{total:,} cases under 2 live models" in monitor("check").out


@pytest.mark.parametrize("number", RELEASED_MIGRATIONS)
def test_a_released_migration_is_never_edited(number):
    (path,) = (ROOT / "monitor" / "store").rglob(f"{number}_*.py")
    digest = hashlib.sha256(path.read_text(encoding="utf-8").encode()).hexdigest()
    assert digest == RELEASED_MIGRATIONS[number], "Stores have run it already. Add a new migration."
