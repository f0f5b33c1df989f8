"""Against the real Alertmanager, which judges `endsAt` by the real time."""

import time
from datetime import datetime

import pytest

from monitor.cases.days import SECOND
from monitor.store.alerts.alerts import save_alert
from tests.alerts.receivers.samples import AWKWARD, Post, alert, resolved
from tests.servers.server import HTTP


@pytest.fixture
def post(store, clock, alertmanager):
    clock.now = time.time()
    return Post(store, clock, kind="alertmanager", url=alertmanager.url)


def firing(alertmanager, issue):
    alerts = HTTP.get(f"{alertmanager.url}/api/v2/alerts", timeout=30).json()
    return [each for each in alerts if each["labels"].get("issue") == issue]


def test_an_update_under_a_new_model_is_the_same_alert_and_resolving_ends_it(post, alertmanager):
    opened_at = int((post.clock() - 60) * SECOND)
    post.queue("opened", alert(AWKWARD, opened_at=opened_at))
    post.queue("updated", alert(AWKWARD, "worse", opened_at, model=4))
    post.run(1)
    (found,) = firing(alertmanager, AWKWARD)
    assert found["labels"]["alertname"] == "TrendRise"
    assert (found["annotations"]["summary"], found["annotations"]["model"]) == ("worse", "4")

    post.queue("resolved", resolved(alert(AWKWARD, opened_at=opened_at), opened_at + SECOND))
    post.run(1)
    assert firing(alertmanager, AWKWARD) == []
    assert post.waiting() == []


def test_open_alerts_are_sent_each_minute_and_so_outlive_a_restart(post, alertmanager):
    opened_at = int(post.clock() * SECOND)
    with post.store.writing() as db:
        save_alert(db, alert("known", opened_at=opened_at, told=("alertmanager",)))
        save_alert(db, alert("silenced", opened_at=opened_at))
    post.run(1)
    (found,) = firing(alertmanager, "known")
    ends = datetime.fromisoformat(found["endsAt"]).timestamp()
    assert ends == pytest.approx(opened_at / SECOND + 240, abs=1)
    assert firing(alertmanager, "silenced") == []

    alertmanager.restart()
    post.run(55)
    assert firing(alertmanager, "known") == []
    post.run(10)
    assert len(firing(alertmanager, "known")) == 1
