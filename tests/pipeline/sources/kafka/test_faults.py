"""benchmarks/faults.py in short, with real worker processes."""

from faults import SESSION_SECONDS, Plan, run_trial
from harness.scorecard import Scorecard
from tests.servers.postgres import Postgres

SHORT = Plan(cases=4000, workers=2, kills=3, freeze_seconds=SESSION_SECONDS + 1, poll_seconds=1)


def test_every_case_is_counted_once_on_postgresql_through_crashes(kafka, postgres, tmp_path):
    card = Scorecard()
    # `postgres` only proves that it is installed. The one that crashes is this test's own.
    with Postgres() as database:
        run_trial(SHORT, kafka, database.url, {"kafka": kafka, "store": database}, tmp_path, card)
    assert card.missed == []


def test_every_case_is_counted_once_on_sqlite(kafka, tmp_path):
    card = Scorecard()
    run_trial(SHORT, kafka, str(tmp_path / "monitor.db"), {}, tmp_path, card)
    assert card.missed == []
