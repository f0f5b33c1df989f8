"""The commands, used as a newcomer would."""

import csv
import io
import json
import subprocess
import sys
from pathlib import Path

import pytest

from monitor.cases.days import to_datetime
from monitor.config import Settings
from monitor.store.engine.database import open_store
from tests import tickets

HOSTILE = '=cmd|"\x1b[2J" \\ [bold]\u2028x'


def write_lines(name, records):
    Path(name).write_text("".join(json.dumps(record) + "\n" for record in records))


def write_examples(name, examples, rename=None):
    spell = (rename or {}).get
    records = ({"text": e.text, "labels": [spell(n, n) for n in e.labels]} for e in examples)
    write_lines(name, records)


@pytest.fixture
def trained(monitor):
    records = [
        {
            "id": each.id,
            "timestamp": to_datetime(each.stamp.instant).isoformat(),
            "text": each.text,
            "cost": each.cost / 10_000,
            "segments": each.segments,
        }
        for each in tickets.cases()
    ]
    write_lines("cases.jsonl", records)
    write_examples("examples.jsonl", tickets.examples())
    monitor("ingest", "cases.jsonl")
    return monitor("train", "examples.jsonl", "--random")


def listing(monitor, *arguments):
    return json.loads(monitor(*arguments, "--format", "json").out)


def test_from_files_to_trends(monitor, trained):
    assert "error to expect" in trained.out
    assert "Model 1 is active.\n" in trained.out and "suits this model" in trained.out
    table = monitor("trends").out.splitlines()
    assert table[0] == "2024-03-08 to 2024-03-14: 280 cases. Model 1, median_sweep."
    assert "battery" in table[2]
    assert "billing" in monitor("trends", "--by", "cost").out.splitlines()[2]

    rows = listing(monitor, "trends")
    assert len(rows) == 14 * 3
    assert " ".join(list(rows[0])[:13]) == (
        "day issue model method status complete cases share low high count cost_total cost_mean"
    )
    flags = ("--issue", "Battery", "--from", "2024-03-05", "--to", "2024-03-05", "--window", "2")
    ios, android = (
        listing(monitor, "trends", *flags, "--method", "likelihood", "--segment", f"os={os}")[0]
        for os in ("ios", "android")
    )
    assert (ios["issue"], ios["method"]) == ("battery", "likelihood")
    assert ios["cases"] + android["cases"] == 80


def test_retrain_compare_activate_and_roll_back(monitor, trained):
    def models_shown():
        return {row["model"] for row in listing(monitor, "trends")}

    write_examples("more.jsonl", tickets.examples(60, seed=1))
    retrained = monitor("train", "more.jsonl", "--no-activate", "--retire", "screen").out
    assert "How far the history moved from model 1 to model 2" in retrained
    assert models_shown() == {1}
    moved = {row["issue"]: row for row in listing(monitor, "models", "compare")}
    assert moved["screen"]["mean_after"] is None
    assert 0 < moved["battery"]["mean_move"] < 0.1
    assert json.loads(monitor("models", "--format", "json", "compare").out) == [*moved.values()]
    monitor("models", "activate", 2)
    assert models_shown() == {2}
    monitor("models", "rollback")
    assert models_shown() == {1}
    assert [row["state"] for row in listing(monitor, "models")] == ["active", "previous"]


def test_a_file_about_one_new_issue_harms_no_other(monitor, trained):
    write_lines("new.jsonl", [{"text": f"no sound {n}", "labels": ["sound"]} for n in range(12)])
    write_lines("rare.jsonl", [{"text": "it caught fire", "labels": ["fire"]}])
    out = monitor("train", "new.jsonl", "rare.jsonl").out
    assert "fire was left out: it has 1 positive example" in out
    assert "borrow" in out
    issues = {row["issue"] for row in listing(monitor, "trends")}
    assert issues == {"battery", "billing", "screen", "sound"}


def test_an_issues_name_stays_text_in_terminals_and_spreadsheets(monitor):
    write_lines("cases.jsonl", [{"timestamp": "2024-03-01", "text": "battery"}])
    write_examples("examples.jsonl", tickets.examples(), {"battery": HOSTILE})
    monitor("ingest", "cases.jsonl")
    printed = monitor("train", "examples.jsonl").out + monitor("trends").out
    assert "\x1b" not in printed
    assert "[bold]" in printed
    rows = csv.DictReader(io.StringIO(monitor("trends", "--format", "csv").out))
    assert not any(row["issue"].startswith("=") for row in rows)


def test_rejects_are_listed_and_replayed_once_the_mapping_is_fixed(monitor):
    good = [{"id": n, "timestamp": "2024-03-01", "text": "battery"} for n in range(30)]
    write_lines("cases.jsonl", [*good, {"id": "odd", "timestamp": "2024-03-01", "words": "hello"}])
    with Path("cases.jsonl").open("a") as file:
        file.write("{broken\n")
    monitor("ingest", "cases.jsonl")
    kept = listing(monitor, "rejects")
    assert sorted((row["source"], row["row"]) for row in kept) == [
        ("cases.jsonl", 31),
        ("cases.jsonl", 32),
    ]
    assert monitor("rejects", "replay").out.endswith("2 rejected\n")
    replayed = monitor("rejects", "replay", "--text", "words").out
    assert replayed == "1 new, 0 replaced, 0 unchanged, 1 rejected\n"
    assert monitor("rejects", "clear").out == "Deleted 1 reject.\n"


def test_backup_forget_and_restore(monitor, trained):
    before = listing(monitor, "trends")
    monitor("backup", "copy.db")
    assert "Would forget 40 cases" in monitor("forget", "--before", "2024-03-02", "--dry-run").out
    Path("ids.txt").write_bytes("case-0-0-0\r\n\r\ncase-0-0-1\r\n".encode("utf-16"))
    assert "Forgot 2 cases" in monitor("forget", "--ids-from", "ids.txt").out
    assert "2 forgotten" in monitor("ingest", "cases.jsonl").out
    assert "sound: 558 cases" in monitor("check").out
    monitor("backup", "restored.db", "--store", "copy.db")
    assert listing(monitor, "trends", "--store", "restored.db") == before


def test_store_is_honoured_before_or_after_a_subcommand(monitor, trained):
    monitor("backup", "copy.db")
    monitor("train", "--store", "copy.db")
    monitor("models", "--store", "copy.db", "rollback")
    states = [row["state"] for row in listing(monitor, "models", "--store", "copy.db")]
    assert states == ["active", "previous"]


def test_running_train_again_undoes_a_wrong_blank(monitor):
    rows = [
        f"{n},2024-03-01,{each.text},{min(each.labels, default='Other') if n < 100 else ''}"
        for n, each in enumerate(tickets.examples(300))
    ]
    Path("export.csv").write_text("\n".join(["id,created,description,category", *rows]))
    flags = ("--blank", "unlabelled", "--none", "other")
    clean = monitor("train", "export.csv", *flags, "--store", "clean.db").out

    monitor("train", "export.csv", "--blank", "none")
    again = monitor("train", "./export.csv", *flags).err
    assert "Withdrew 200 examples" in again
    assert "Other is an issue from earlier examples" in again
    assert monitor("train", "--retire", "other").out.splitlines()[:4] == clean.splitlines()[:4]
    assert "bring back Other" in monitor("train", "export.csv", "--blank", "unlabelled").err


def test_a_file_holds_one_product(monitor, monkeypatch):
    write_lines("cases.jsonl", [{"id": 1, "timestamp": "2024-03-01", "text": "battery"}])
    monkeypatch.setenv("MONITOR_PRODUCT", "phones")
    monitor("ingest", "cases.jsonl")
    monkeypatch.setenv("MONITOR_PRODUCT", "tablets")
    assert "holds the product 'phones'" in monitor("ingest", "cases.jsonl", code=2).err
    monitor("backup", "renamed.db")
    assert "1 unchanged" in monitor("ingest", "cases.jsonl", "--store", "renamed.db").out


def test_a_backup_in_a_read_only_folder_can_be_restored(monitor, trained, monkeypatch):
    kept = Path("kept #1?").absolute()
    kept.mkdir()
    monitor("backup", kept / "copy.db")
    # Permissions do not bind root, whom CI runs as.
    monkeypatch.setattr("os.access", lambda path, mode: Path(path) != kept)
    with open_store(Settings(store=str(kept / "copy.db"))):
        assert [path.name for path in kept.iterdir()] == ["copy.db"]
    monitor("backup", "restored.db", "--store", kept / "copy.db")
    assert listing(monitor, "trends", "--store", "restored.db") == listing(monitor, "trends")


WRONG = [
    ("trends --from yesterday", 2, "--from is 'yesterday'"),
    ("trends --from 2024-03-09 --to 2024-03-01", 2, "is after --to"),
    ("trends --window 0", 2, "--window"),
    ("trends --window 3 --period week", 2, "leave out --window"),
    ("trends --method best", 2, "trends.method is 'best'"),
    ("trends --segment ios", 2, "name=value"),
    ("trends --segment os=beos", 1, "It has: "),
    ("trends --segment plan=pro", 1, "no segment field 'plan'"),
    ("trends --issue sound", 1, "The issues are: battery, billing, screen"),
    ("trends --model 99999999999999999999", 1, "There is no model"),
    ("trends --store missing.db", 1, "There is no store at missing.db"),
    ("trends --config missing.toml", 2, "missing.toml"),
    ("train missing.jsonl", 1, "missing.jsonl"),
    ("train --retire sound", 1, "no issue named 'sound'"),
    ("models activate 7", 1, "There is no model 7"),
    ("models activate 99999999999999999999999", 1, "There is no model"),
    ("models rebuild 99999999999999999999999", 1, "There is no model"),
    ("labeller sample soon", 2, "DAY is 'soon'"),
    ("trends --segment os=ios --segment os=android", 2, "Give one --segment"),
    ("models rollback", 1, "no previous model"),
    ("models compare", 1, "no other live model"),
    ("forget", 2, "Say what to forget"),
    ("forget --ids-from missing.txt", 2, "missing.txt"),
    ("backup monitor.db", 2, "never overwrites"),
    ("backup no/folder.db", 1, "Cannot write"),
    ("run --listen nowhere:port", 2, "web.listen"),
]


def test_wrong_usage_names_its_cause_and_leaves_nothing_behind(monitor, trained):
    for command, code, message in WRONG:
        assert message in monitor(*command.split(), code=code).err, command
    assert not Path("missing.db").exists()


def test_help_imports_nothing_heavy():
    program = "import sys, monitor.cli.app as a\ntry: a.main(['-h'])\nfinally: print(*sys.modules)"
    out = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout
    assert "Usage: monitor" in out
    heavy = {"numpy", "sqlalchemy", "pydantic", "sklearn", "numba", "fastapi", "river", "kafka"}
    assert heavy.isdisjoint(out.split())
