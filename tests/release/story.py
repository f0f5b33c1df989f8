"""The made-up cases, and the commands that make a kept store of them.

The store ends with three models. Model 1 was trained before any case came, and is archived. Model 2
also has the labels of an audit, and is the previous one. Model 3 is active, and was trained after
`display` was merged into `screen` and `delivery` was retired. No text says anything about `luck`,
so no model can estimate it. `screen` surges in the last days, which leaves an alert open. The
surge is in new wording, so the scores drift and a group emerges.
"""

import json
import random
from datetime import date, timedelta
from pathlib import Path

from tests.release.asking import NOW, command, set_clock, wait_until, while_serving

FIRST_DAY = date(2024, 3, 1)
DAYS = 42
FORGOTTEN = {"id": "private", "timestamp": "2024-03-20T09:00:00Z", "text": "Zebulon's battery dies"}
UPDATED = "3-0"
"""A case whose cost was changed on 10 March, by a record with an `updated` time."""

_WORDS = {
    "battery": ["battery", "drains", "charge", "power", "dies", "overnight", "hot"],
    "screen": ["screen", "flickers", "display", "cracked", "pixels", "dim", "touch"],
    "billing": ["invoice", "refund", "charge", "card", "twice", "receipt", "Gebühr"],
    "delivery": ["parcel", "late", "courier", "address", "box"],
}
_FILLER = ["phone", "please", "help", "since", "update", "again", "today", "my", "won't", "app"]
_EMPTY_DAY, _THIN_DAY, _SURGE_DAY = 10, 11, 38


def made_up(name, day, number):
    """A case as a record, and the issue that it is about or None."""
    rng = random.Random(f"{name} {day} {number}")
    screen = 1.2 if day >= _SURGE_DAY else 0.14
    (issue,) = rng.choices([*_WORDS, None], [0.25, screen, 0.12, 0.08, 0.41])
    words = rng.choices(_FILLER, k=4) + rng.choices(_WORDS.get(issue, _FILLER), k=2)
    words += rng.choices([word for own in _WORDS.values() for word in own], k=3)
    if day >= _SURGE_DAY and issue == "screen":
        words = ["bootloop", *rng.choices(_WORDS["screen"], k=7)]
    rng.shuffle(words)
    record = {
        "id": f"{name}{day}-{number}",
        "timestamp": f"{FIRST_DAY + timedelta(day)}T{rng.randrange(22):02}:30:00Z",
        "text": " ".join(words),
        "segments": {"os": rng.choice(["android", "android", "ios"])},
    }
    if rng.random() < 0.85:
        record["cost"] = rng.randrange(100, 900) * (5 if issue == "billing" else 1) / 100
    if number % 10 == 0:
        record["updated"] = f"{FIRST_DAY + timedelta(day + 1)}T00:00:00Z"
    return record, issue


def cases(days):
    sizes = {_EMPTY_DAY: 0, _THIN_DAY: 6} | dict.fromkeys(range(_SURGE_DAY, DAYS), 70)
    return [made_up("", day, number)[0] for day in days for number in range(sizes.get(day, 36))]


def examples(name, days, per_day):
    """With an empty name they are stored cases, as an audit's are."""
    rng, labelled = random.Random(f"labels {name} {days}"), []
    for record, issue in (made_up(name, day, n) for day in days for n in range(per_day)):
        labels = [issue] * bool(issue) + ["luck"] * (rng.random() < 0.2)
        labelled.append({key: record[key] for key in ("id", "timestamp", "text")})
        labelled[-1]["labels"] = labels
    return labelled


def write(name, records):
    Path(name).write_text("".join(f"{json.dumps(record)}\n" for record in records))
    return name


def _make_the_store():
    first = examples("example-", range(8), 25)
    for example in first[::3]:
        example["labels"] = ["display" if each == "screen" else each for each in example["labels"]]
    command(f"monitor train {write('first.jsonl', first)}")

    edits = [{"id": UPDATED, "cost": 77.5, "updated": "2024-03-10T08:00:00Z"}]
    unreadable = [
        {"id": "no-date", "timestamp": "the day before", "text": "screen dim"},
        {"id": "early-cost", "cost": 12.5},
    ]
    command(f"monitor ingest {write('cases.jsonl', [*cases(range(DAYS)), FORGOTTEN, *unreadable])}")
    command(f"monitor ingest {write('edits.jsonl', edits)}")
    command(f"monitor forget --id {FORGOTTEN['id']}")
    command(f"monitor audit {write('audit.jsonl', examples('', range(14, 24), 12))}")
    if len(json.loads(command("monitor models --format json"))) == 1:
        command("monitor train")  # Only in format 1 did an audit make a model.
    while_serving(_merge)
    command("monitor train --retire delivery")
    # An example that named the retired issue would bring it back.
    fresh = [each for each in examples("", range(28, 33), 12) if "delivery" not in each["labels"]]
    command(f"monitor audit --no-correct {write('fresh.jsonl', fresh)}")
    command("monitor alerts silence 3d --issue battery --reason 'A fix is on its way'")

    # The second run judges what the first one found, so that no alert is left to be raised.
    while_serving(_wait_for_the_scan)
    while_serving(_wait_for_a_delivery)


def _merge(client):
    ids = {each["name"]: each["id"] for each in client.get("/api/issues").json()["issues"]}
    merge = {"into": ids["screen"]}
    client.post(f"/api/issues/{ids['display']}/merge", json=merge).raise_for_status()


def _wait_for_the_scan(client):
    wait_until(lambda: not client.get("/api/emerging").json()["days_waiting"], "all is scanned")


def _wait_for_a_delivery(_):
    def tried():
        outbox = json.loads(command("monitor alerts outbox --format json"))
        return any(message["attempts"] for message in outbox)

    wait_until(tried, "a delivery was tried")


if __name__ == "__main__":
    set_clock(NOW)
    _make_the_store()
