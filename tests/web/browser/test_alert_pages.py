"""The Alerts and Emerging pages."""

from contextlib import closing

from playwright.sync_api import expect

from monitor.cases.days import SECOND
from monitor.config import Settings
from monitor.pipeline.ingest.ingester import Ingester
from monitor.pipeline.scan import Scanner
from monitor.store.alerts import outbox
from monitor.store.engine.database import open_store
from tests import tickets
from tests.alerts.receivers.samples import alert

TOPICS = {"voucher": "voucher coupon rejected checkout", "webcam": "webcam frozen meeting video"}


def new_wording(day):
    return [
        tickets.version(
            f"{topic}-{n}", stamp=tickets.stamp(day, n % 12), text=f"{words} {case.text}"
        )
        for seed, (topic, words) in enumerate(TOPICS.items())
        for n, case in enumerate(tickets.cases([day], 25, seed=seed + 1))
    ]


def test_emerging_alerts_are_told_apart_silenced_and_tracked_one_at_a_time(visit, tmp_path):
    source = tmp_path / "source.db"
    settings = Settings(store=str(source))
    with open_store(settings) as store:
        Ingester(store, settings).ingest(tickets.cases(range(16, 31), 40) + new_wording(30))
        with closing(Scanner(store, settings, tickets.Clock())) as scanner:
            scanner.step()
    page = visit(source, emerging={})  # Scans every day.
    page.goto("alerts")
    voucher = page.locator("li.alert", has_text="voucher")
    expect(page.locator("li.alert")).to_have_count(2)
    voucher.get_by_role("button", name="Silence").click()
    page.get_by_role("dialog").get_by_role("button", name="Silence").click()
    expect(voucher).to_contain_text("Silenced until")
    expect(page.locator("li.alert", has_text="webcam")).not_to_contain_text("Silenced")
    voucher.get_by_role("link", name="Read the cases").click()
    expect(page.get_by_text("Surging now")).to_have_count(1)
    page.get_by_role("button", name="Track as an issue").click()
    page.wait_for_url("**/label?*")
    page.goto("emerging")
    expect(page.get_by_text("Tracked", exact=True)).to_have_count(1)
    expect(page.get_by_role("button", name="Track as an issue")).to_have_count(1)


def test_waiting_and_refused_messages_are_counted_apart(visit):
    page, now = visit(), int(tickets.Clock()() * SECOND)
    with page.store.writing() as db:
        for number in range(5):
            failed = {"attempts": 1, "error": "HTTP 400 Bad Request"} if number < 3 else {}
            message = outbox.Message(
                "slack", "opened", [alert()], now, refused=number < 2, **failed
            )
            outbox.enqueue(db, message)
    page.goto("alerts")
    notice = page.locator(".notice", has_text="slack")
    expect(notice).to_contain_text("3 messages waiting for slack. Still trying")
    expect(notice).to_contain_text("2 messages refused by slack. Given up")
    page.get_by_role("button", name="Dismiss").click()
    page.get_by_role("dialog").get_by_role("button", name="Dismiss").click()
    expect(notice).not_to_contain_text("refused")
    expect(notice).to_contain_text("3 messages waiting")
