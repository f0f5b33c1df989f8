"""The whole backtest, by the command and by the API."""

import json
import random

import pytest
from fastapi.testclient import TestClient

from monitor.cases.days import to_date
from monitor.config import Settings
from monitor.store.engine.database import open_store
from monitor.web.app import create_app
from tests import tickets

CUT = "2024-03-08"


def history(labelled=1.0):
    """Five weeks of 60 cases a day. In the fourth, `screen` goes from 10% to 50%."""
    rng, rows = random.Random(0), []
    for day in range(35):
        screen = 0.5 if 21 <= day < 28 else 0.1
        for issue in rng.choices(["battery", "screen", None], [0.3, screen, 0.7 - screen], k=60):
            row = {"id": str(len(rows)), "text": tickets.text_about(issue, rng)}
            row["timestamp"] = f"{to_date(tickets.FIRST_DAY + day)}T12:00:00Z"
            rows.append(
                row | ({"labels": [issue] if issue else []} if rng.random() < labelled else {})
            )
    return rows


def lines(rows):
    return "\n".join(map(json.dumps, rows))


@pytest.fixture
def client(tmp_path):
    settings = Settings(store=str(tmp_path / "served.db"))
    with open_store(settings) as store:
        yield TestClient(create_app(store, settings), base_url="http://localhost")


def of_file(client, rows, **given):
    answer = client.post("/api/files/backtest", params={"cut": CUT} | given, content=lines(rows))
    assert answer.status_code == 200, answer.text
    return answer.json()


def test_the_command_beats_a_flat_line_plots_and_makes_no_store(monitor, tmp_path):
    (tmp_path / "t.jsonl").write_text(lines(history()))
    ran = monitor("backtest", "t.jsonl", "--cut", CUT, "--format", "json", "--plot", "plot.html")
    rows = {row["method"]: row for row in json.loads(ran.out)}
    assert rows["bounded_sweep"]["error"] < rows["flat_line"]["error"] / 2
    assert (rows["flat_line"]["missed_jumps"], rows["median_sweep"]["missed_jumps"]) == (2, 0)
    assert rows["flat_line"]["coverage"] is None
    assert "420 examples" in ran.err and "only 4 windows" in ran.err
    assert {path.name for path in tmp_path.iterdir()} == {"t.jsonl", "plot.html"}
    assert "overwrite" in monitor("backtest", "t.jsonl", "--plot", "t.jsonl", code=2).err


def test_later_labels_sway_no_estimate(client):
    rows = history()
    wiped = [row | {"labels": []} if row["timestamp"] >= CUT else row for row in rows]
    real, other = (of_file(client, each)["issues"] for each in (rows, wiped))
    assert [issue["estimates"] for issue in real] == [issue["estimates"] for issue in other]
    assert real[0]["labels"] != other[0]["labels"]


def test_labels_that_were_found_by_search_judge_no_method(client):
    given = {"cut": CUT, "drawn": "search"}
    answer = client.post("/api/files/backtest", params=given, content=lines(history()))
    assert answer.status_code == 400


def test_a_sample_of_labels_is_called_noisy_and_the_store_gives_what_its_file_does(client):
    rows = history(labelled=0.4)
    found = of_file(client, rows, blank="unlabelled", random=True)
    assert {window["cases"] for window in found["windows"]} == {420}
    assert 0.01 < found["label_noise"] < 0.03
    assert any("noisy themselves" in note for note in found["notes"])

    assert "no labelled history" in client.post("/api/backtest").json()["error"]
    client.post("/api/files/cases", content=lines(rows))
    client.post("/api/files/examples?blank=unlabelled&random=true", content=lines(rows))
    assert client.post("/api/backtest", params={"cut": CUT}).json()["issues"] == found["issues"]
    assert client.get("/api/models").json()["total"] == 0
