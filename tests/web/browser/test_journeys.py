"""What a support lead does, by pointer and keyboard."""

import csv
import re
from collections import Counter

import pytest
from playwright.sync_api import expect

from monitor.cases.days import to_datetime
from monitor.store.examples import examples
from tests.explore.tickets import tickets, usual_tickets
from tests.servers.server import wait_until

SCREEN = 3
FULL, READ = "full-0123456789abcdef", "read-0123456789abcdef"


on_both_stores = pytest.mark.parametrize("database", ["sqlite", "postgresql"])
"""For the journeys in which one worker must see what another did."""


def link(page, name):
    return page.get_by_role("link", name=name, exact=True)


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def heading(page, name):
    return page.get_by_role("heading", name=name)


def export(path, cases):
    """A help desk's file, moved to the year of the tests' clock."""
    with path.open("w", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(["Ticket ID", "Created at", "Description"])
        for case in cases:
            moment = to_datetime(case.stamp.instant).replace(year=2024)
            rows.writerow([case.id, moment.isoformat(), case.text])
    return path


def upload(page, file):
    page.get_by_label("A file of cases").set_input_files(file)
    button(page, "Store these cases").click()


def answer_cards(page, count, is_about):
    for _ in range(count):
        shown = page.locator(".judged-case .case-text").inner_text()
        page.keyboard.press("y" if is_about(shown) else "n")


@on_both_stores
def test_from_an_empty_store_to_a_first_trend(visit, tmp_path):
    page = visit()
    page.goto("")
    link(page, "Upload cases").click()
    upload(page, export(tmp_path / "tickets.csv", usual_tickets(14)))
    expect(page.get_by_text("560 new, 0 replaced")).to_be_visible()
    link(page, "Go to the overview").click()
    link(page, "Start labelling").click()

    # Nobody waits for the index: the results fill in by themselves.
    page.get_by_label("Search the cases").fill("password")
    page.keyboard.press("Enter")
    expect(page.locator(".results mark").first).to_have_text("password")
    page.locator(".results > li").first.focus()
    for key in "yyys":
        page.keyboard.press(key)
    page.get_by_label("Name").fill("Logging in")
    page.keyboard.press("Enter")

    expect(heading(page, "3 yes, 0 no")).to_be_visible()
    first = page.locator(".judged-case .case-text").inner_text()
    page.keyboard.press("n")
    expect(heading(page, "3 yes, 1 no")).to_be_visible()
    page.keyboard.press("u")
    expect(heading(page, "3 yes, 0 no")).to_be_visible()
    expect(page.locator(".judged-case .case-text")).to_have_text(first)
    answer_cards(page, 90, lambda text: "login" in text)
    wait_until(lambda: page.request.get("api/status").json()["examples"] == 93, "the answers")
    page.reload()
    expect(heading(page, "What more labels would buy")).to_be_visible()

    button(page, "Train a model").click()
    link(page, "See the trends").click()
    expect(heading(page, "Logging in")).to_be_visible()
    expect(page.locator(".chart .estimate")).to_have_attribute("d", re.compile(r"^M.*L"))
    share = page.locator(".figures .value").first.inner_text()
    # The truth is 20%. The cards are drawn by chance, and 93 answers leave some points of error.
    assert 14 <= float(share.rstrip("%")) <= 26
    with page.store.reading() as db:
        drawn = Counter(example.drawn for example in examples.read(db))
    assert drawn["ranked"] > 50 and drawn["search"] > 0


def test_from_an_alert_to_its_cases(visit, trained_file):
    page = visit(trained_file)
    wait_for_alert(page, "screen")
    page.locator(".alert", has=heading(page, "screen")).get_by_text("Read the cases").first.click()
    cases = page.get_by_role("region", name="Cases")
    expect(heading(cases, re.compile("The cases behind (29|30) Mar 2024"))).to_be_in_viewport()
    texts = cases.locator(".case-text").all_inner_texts()
    assert len(texts) == 10
    assert all(
        re.search("screen|flickers|display|cracked|pixels|dim|touch|lines", t) for t in texts
    )
    expect(page.locator(".chart .alerted").first).to_be_visible()

    page.goto("alerts")
    button(page, "Silence").first.click()
    button(page.get_by_role("dialog"), "Silence").click()
    expect(page.get_by_text("Silenced until 1 Apr 2024, 12:00").first).to_be_visible()
    button(page, "End now").click()
    expect(page.get_by_text("Silenced until")).to_have_count(0)


def wait_for_alert(page, issue):
    wait_until(
        lambda: issue in [a["issue"] for a in page.request.get("api/alerts/open").json()["alerts"]],
        "the alert",
    )
    page.goto("")


def test_the_address_holds_the_view_and_the_download_follows_it(visit, trained_file):
    page = visit(trained_file)
    page.goto(f"issue?id={SCREEN}")
    button(page, "Cost").click()
    page.get_by_label("Window").select_option("14")
    page.get_by_label("Method").select_option("likelihood")
    page.get_by_label("Segment").select_option("os=ios")
    page.get_by_label("Trend line").check()
    page.get_by_label("Plain counting").check()
    expect(page.locator(".chart .plain")).to_be_attached()
    page.get_by_role("slider").press("ArrowLeft")
    page.keyboard.press("Enter")

    page.reload()
    expect(heading(page, "The cases behind 16 Mar – 29 Mar 2024")).to_be_visible()
    expect(page.locator(".case-facts", has_text="os: ios")).to_have_count(10)
    expect(button(page, "Cost")).to_have_attribute("aria-pressed", "true")
    expect(page.locator(".chart .fitted, .chart .plain")).to_have_count(2)
    with page.expect_download() as download:
        link(page, "Download CSV").click()
    *_, last = csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines())
    assert (last["method"], last["first_day"]) == ("likelihood", "2024-03-17")
    assert last["segment"] == "os=ios"
    page.go_back()
    expect(heading(page, "The cases behind")).to_have_count(0)


def test_a_click_chooses_a_day_and_a_drag_zooms(visit, trained_file):
    page = visit(trained_file)
    page.goto(f"issue?id={SCREEN}&window=1")
    expect(page.locator(".chart .alerted").first).to_be_visible()
    chart = page.get_by_role("slider")
    chart.drag_to(chart, source_position={"x": 5, "y": 50}, target_position={"x": 400, "y": 50})
    expect(page).to_have_url(re.compile("from=2024-03-01&to=2024-03-1"))
    expect(page.get_by_label("To", exact=True)).to_have_value(re.compile("2024-03-1"))
    chart.click(position={"x": 5, "y": 50})
    expect(heading(page, "The cases behind 1 Mar 2024")).to_be_visible()


@on_both_stores
def test_retraining_compares_activates_and_rolls_back(visit, trained_file):
    page = visit(trained_file)
    page.goto("models")
    button(page, "Train a new model").click()
    expect(heading(page, "Model 2 is ready")).to_be_visible()
    expect(page.locator(".chart .estimate, .chart .other")).to_have_count(2)
    assert page.request.get("api/status").json()["model"] == 1
    button(page, "Activate model 2").first.click()
    expect(heading(page, "Model 2 Active")).to_be_visible()
    button(page, "Roll back to model 1").click()
    expect(heading(page, "Model 1 Active")).to_be_visible()


def test_drift_is_flagged_and_leads_to_an_audit(visit, trained_file):
    page = visit(trained_file)
    unlike = [{"timestamp": "2024-03-30T10:00:00Z", "text": "screen invoice battery phone"}] * 600
    assert page.request.post("api/cases", data=unlike).json()["new"] == 600
    page.goto("")
    page.get_by_role("rowheader").filter(has_text="Drift").get_by_role("link").first.click()
    expect(page.locator(".chart .drifted")).to_be_visible()
    link(page, "Audit this window").click()
    expect(page.get_by_text("at random from 24 Mar – 30 Mar 2024")).to_be_visible()


def test_an_emerging_group_shows_its_cases_and_becomes_an_issue(visit, tmp_path):
    page = visit(emerging={})  # Scans every day.
    page.goto("data")
    cases = usual_tickets(12) + tickets("voucher", [2], 1) + tickets("voucher", [11], 20)
    upload(page, export(tmp_path / "tickets.csv", cases))
    expect(page.get_by_text("501 new, 0 replaced")).to_be_visible()
    page.goto("emerging")
    link(page, "voucher").click()
    expect(heading(page, "20 cases, newest first")).to_be_visible()
    button(page, "Search all days").click()
    expect(heading(page, "21 cases, newest first")).to_be_visible()
    page.goto("emerging")
    button(page, "Track as an issue").click()
    expect(heading(page, "10 yes, 0 no")).to_be_visible()


def test_an_issue_is_renamed_retired_brought_back_and_merged(visit, trained_file):
    page = visit(trained_file)
    dialog = page.get_by_role("dialog")
    page.goto(f"label?issue={SCREEN}")
    button(page, "Rename").click()
    page.get_by_label("Name", exact=True).fill("battery")
    page.keyboard.press("Enter")
    expect(dialog.get_by_role("alert")).to_contain_text("Another issue is named")
    page.get_by_label("Name", exact=True).fill("display")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("display")

    button(page, "Retire").click()
    button(dialog, "Retire").click()
    page.get_by_text("1 retired").click()
    link(page, "display").click()
    button(page, "Bring back").click()
    expect(heading(page, "Is this case about")).to_be_visible()

    button(page, "Merge").click()
    page.get_by_label("Into").select_option(label="billing")
    button(dialog, "Merge").click()
    expect(page.locator("h1")).to_have_text("billing")


@on_both_stores
def test_a_reader_signs_in_and_can_change_nothing(visit, trained_file):
    page = visit(trained_file, web={"token": FULL, "read_token": READ})
    page.goto("models")
    page.get_by_label("Token").fill("a guess")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("not one of this service's tokens")
    page.get_by_label("Token").fill(READ)
    page.keyboard.press("Enter")
    expect(button(page, "Train a new model")).to_be_disabled()
    link(page, "screen").click()
    expect(page.locator(".judged-case .case")).to_be_visible()
    expect(button(page, "Yes")).to_be_disabled()
    button(page, "Sign out").click()
    expect(heading(page, "Sign in")).to_be_visible()
