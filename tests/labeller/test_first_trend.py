"""From a description to a corrected trend, through the stage, the API and the commands."""

import io
import json
import zlib

import pytest
from fastapi.testclient import TestClient

from monitor.cases.days import to_date
from monitor.config import PrivacySettings, Settings
from monitor.explore import labelling
from monitor.pipeline.labeller.daily import answer_sample
from monitor.pipeline.labeller.stage import LabellerStage
from monitor.pipeline.models.refresh import refresh_live
from monitor.pipeline.models.training.retrain import retrain
from monitor.pipeline.models.training.trainer import training_status
from monitor.pipeline.privacy.forget import Selection, forget
from monitor.pipeline.privacy.retention import drop_old_text
from monitor.service import build_stages
from monitor.store.engine.database import open_store
from monitor.store.examples import examples, issues
from monitor.store.labeller import answers
from monitor.web.app import create_app
from tests.explore.tickets import FIRST_DAY, ingest, run_until_idle, tickets, usual_tickets
from tests.labeller.asking import changed
from tests.servers.chat import case_in, replying
from tests.tickets import Clock

STREAM = usual_tickets(14) + tickets("voucher", range(14), 2)
LAST_DAY = FIRST_DAY + 13


def careless(request):
    """It accepts a third of the other cases."""
    text = case_in(request)
    return "yes" if "voucher" in text or zlib.crc32(text.encode()) % 3 == 0 else "no"


def started(store, settings):
    ingest(store, STREAM)
    client = TestClient(
        create_app(store, settings, clock=Clock(LAST_DAY + 1)), base_url="http://localhost"
    )
    new = {"name": "voucher", "description": "my voucher was declined"}
    return client, client.post("/api/labelling/issues", json=new).json()["issue"]["id"]


def own_status(client):
    return client.get("/api/labeller").json()["issues"][0]


def newest(client):
    return client.get("/api/overview").json()["issues"][0]["estimate"]


def test_checks_correct_a_first_trend_and_every_figure_says_what_it_rests_on(
    lone_settings, chat, monitor, monkeypatch, tmp_path
):
    chat.rule, settings = careless, changed(lone_settings, cards=100)
    with open_store(settings) as store:
        client, issue = started(store, settings)
        stage = LabellerStage(store, settings, Clock(LAST_DAY + 1))
        for _ in range(2):
            run_until_idle(stage)
        assert len({case_in(request) for request in chat.requests}) == len(chat.requests) == 100
        with store.reading() as db:
            assert training_status(db).state == "training"
            assert examples.read(db) == []
        retrain(store, settings)
        unchecked = newest(client)
        assert unchecked["model_labels"] == own_status(client)["model_labels"] == "unchecked"
        assert client.get(f"/api/trends?issue={issue}").json()["rows"][0]["model_labels"]
        assert "Unchecked model labels" in client.get("/api/report").text
        assert 'trend_issue_unchecked_model_labels{issue="voucher"' in client.get("/metrics").text
        trends = monitor("trends")
        assert "unchecked model labels" in trends.out
        assert "voucher rest on unchecked model labels" in trends.err
        spans = [f"{to_date(FIRST_DAY + day)}..{to_date(FIRST_DAY + day + 6)}" for day in (0, 7)]
        compared = monitor("compare", "--before", spans[0], "--after", spans[1])
        assert "unchecked model labels" in compared.out

        cards = client.get(f"/api/labeller/checks?issue={issue}&limit=50").json()["cards"]
        ids = {card["case"]["id"]: card["drawn"] for card in cards}
        with store.writing() as db:
            labelling.judge(
                db, issue, [labelling.Answer(i, "voucher" in i, d) for i, d in ids.items()]
            )
        status = own_status(client)
        assert (status["checked"], status["needs_training"]) == (50, True)
        assert status["overruled"] > 5
        assert newest(client)["model_labels"] == "unchecked"
        retrain(store, settings)
        checked = newest(client)
        assert (checked["model_labels"], own_status(client)["needs_training"]) == ("checked", False)
        assert abs(checked["count"] - 14) < abs(unchecked["count"] - 14) / 2
        assert checked["count_low"] < 14 < checked["count_high"]

        # An export holds both answers to a checked case, and reads back as it was.
        (tmp_path / "examples.csv").write_bytes(client.get("/api/examples.csv").content)
        with open_store(Settings(store=str(tmp_path / "other.db"))) as other:
            ingest(other, STREAM)
        monkeypatch.setenv("MONITOR_SCORER__MEANING", "false")
        trained = monitor("train", "examples.csv", "--store", "other.db")
        assert "50 model-labelled examples, by tiny. Its figures allow for" in trained.out
        [copied] = json.loads(monitor("labeller", "--store", "other.db", "--format", "json").out)
        assert all(copied[name] == status[name] for name in ("yes", "no", "checked", "overruled"))

        assert client.post("/api/labeller/withdraw", json={"labeller": "other"}).json() == {
            "withdrawn": 0
        }
        assert "Withdrew 100 model labels" in monitor("labeller", "withdraw", "--model", "tiny").out
        assert newest(client)["model_labels"] == "checked"
        retrain(store, settings)
        assert newest(client)["model_labels"] is None


def test_one_worker_asks_and_survives_trouble_and_withdrawing_stops_it(store, settings, chat):
    client, issue = started(store, settings := changed(settings, automatic=False, cards=40))
    clock = Clock(LAST_DAY + 1)
    first, second = (LabellerStage(store, settings, clock) for _ in range(2))
    run_until_idle(first)
    assert client.post("/api/labeller/cards", json={"issue": issue, "cards": 6}).status_code == 202
    run_until_idle(second)
    assert not chat.requests
    chat.faults += [None, replying(body="<html>"), replying(429, retry_after=5)]
    run_until_idle(first)
    assert "429" in client.get("/api/labeller").json()["trouble"]
    first.close()
    clock.now += 5
    run_until_idle(second)
    status = own_status(client)
    assert (status["state"], status["cards"], status["unanswered"]) == ("done", 6, 1)
    assert len(chat.requests) == 8

    # A merge changes the question, and undoing it brings the answers back.
    with store.writing() as db:
        issues.merge(db, part := labelling.start_issue(db, "coupon").id, issue)
    assert own_status(client)["cards"] == 0
    with store.writing() as db:
        issues.set_retired(db, part, False)
    assert own_status(client)["cards"] == 6

    client.post("/api/labeller/cards", json={"issue": issue})
    for _ in range(2):
        second.step()
    assert client.post("/api/labeller/withdraw", json={"issue": issue}).json() == {"withdrawn": 7}
    run_until_idle(second)
    assert (own_status(client)["state"], len(chat.requests)) == ("stopped", 9)
    assert (
        "no description" in client.post("/api/labeller/cards", json={"issue": part}).json()["error"]
    )


def test_daily_samples_move_stored_estimates_and_leave_with_their_text(store, settings, chat):
    client, issue = started(store, settings := changed(settings, daily_sample=12, automatic=False))
    with store.writing() as db:
        labelling.judge(
            db,
            issue,
            [
                labelling.Answer(c.id, "voucher" in c.id, "random")
                for c in STREAM
                if int(c.id.split("-")[1]) < 6
            ],
        )
    retrain(store, settings)
    before, chat.rule = newest(client), lambda request: "yes"
    run_until_idle(LabellerStage(store, settings, Clock(LAST_DAY + 1)))
    assert answer_sample(store, settings, LAST_DAY, print) == 0
    assert len(chat.requests) == own_status(client)["sampled"] == 12
    refresh_live(store, settings)
    assert (before["model_labels"], newest(client)["model_labels"]) == (None, "unchecked")
    assert newest(client)["share"] > before["share"]
    rows = client.get(f"/api/trends?issue={issue}").json()["rows"]
    assert rows[-1]["share"] == pytest.approx(newest(client)["share"])
    assert rows[-2]["model_labels"] is None

    text = case_in(chat.requests[0])
    assert forget(store, settings, Selection(matching=text), dry_run=False).examples == 1
    retaining = settings.model_copy(update={"privacy": PrivacySettings(retention_days=1)})
    drop_old_text(store, retaining, Clock(LAST_DAY + 9))
    with store.reading() as db:
        assert [row.text for row in answers.identities(db)] == [None] * 11
    client.post("/api/labeller/withdraw", json={})
    assert newest(client)["share"] == pytest.approx(before["share"], rel=0.02)


def test_the_commands_start_an_issue_check_it_and_stop_at_the_budget(chat, monitor, monkeypatch):
    with open_store(settings := Settings(store="monitor.db")) as store:
        ingest(store, STREAM)
        assert "labeller" not in [stage.name for stage in build_stages(store, settings, Clock())]
    start = "labeller", "answer", "voucher", "--description", "my voucher was declined"
    assert "No labeller is configured" in monitor(*start, code=2).err
    for name, value in {"URL": chat.url, "MODEL": "tiny", "DAILY_BUDGET": "8"}.items():
        monkeypatch.setenv(f"MONITOR_LABELLER__{name}", value)
    monkeypatch.setenv("MONITOR_SCORER__MEANING", "false")
    assert "has answered 5 cards" in monitor(*start, "--cards", 5, "--no-train").out
    assert "budget of 8 requests" in monitor(*start, code=1).err
    monkeypatch.setattr("sys.stdin", io.StringIO("maybe\ny\ns\nNo\n"))
    assert "You checked 2 answers" in monitor("labeller", "check", "voucher").out
    assert "8 of today's 8 requests" in monitor("labeller").err
    monitor("labeller", "withdraw", code=2)
