import gzip
import io
import json
import sys
from pathlib import Path

import pytest

from harness.data import DATA, MISSING

CSV = "Key,Summary,Created\nA-1,No sound,2026-03-01\nA-2,No picture,2026-03-02\n"
EXPORTS = {
    "jira.csv": 100,
    "servicenow.csv": 66,
    "firefox_forum.csv": 300,
    "airline_saved_by_excel.csv": 300,
    "msha_serial_dates.csv": 300,
}


def counts(new=0, replaced=0, unchanged=0, rejected=0):
    return f"{new} new, {replaced} replaced, {unchanged} unchanged, {rejected} rejected\n"


@pytest.mark.skipif(not (DATA / "exports").exists(), reason=MISSING)
@pytest.mark.parametrize("name", EXPORTS)
def test_a_real_export_gives_its_count_with_no_flags_and_twice_the_same(monitor, name):
    assert monitor("ingest", DATA / "exports" / name).out == counts(new=EXPORTS[name])
    assert monitor("ingest", DATA / "exports" / name).out == counts(unchanged=EXPORTS[name])


def test_prints_the_mapping_the_rejects_and_the_counts(monitor):
    Path("a.csv").write_text(CSV)
    assert "  text       Summary\n" in monitor("ingest", "a.csv").err
    Path("a.csv").write_text(CSV.replace("sound", "power") + "A-3,x,2099-01-01\nA-4,y,2026-03-03\n")
    ran = monitor("ingest", "a.csv")
    assert ran.out == counts(1, 1, 1, 1)
    assert "a.csv row 4: Created is '2099-01-01', which is in the future" in ran.err
    [tally] = json.loads(monitor("ingest", "a.csv", "--format", "json").out)
    assert (tally["unchanged"], tally["rejected"]) == (3, 1)
    [reject] = json.loads(monitor("rejects", "--format", "json").out)
    assert (reject["source"], reject["row"], reject["id"]) == ("a.csv", 4, "A-3")


def test_a_dry_run_shows_the_rows_and_stores_nothing(monitor):
    Path("a.csv").write_text(CSV + "A-3,x,soon\n")
    rows = json.loads(monitor("ingest", "a.csv", "--dry-run", "--format", "json").out)
    assert [row["text"] for row in rows] == ["No sound", "No picture", None]
    assert rows[0]["timestamp"] == "2026-03-01T00:00:00+00:00"
    assert "not a date" in monitor("ingest", "a.csv", "--dry-run").out
    assert not Path("monitor.db").exists()


def test_reads_standard_input(monitor, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(CSV.encode()))))
    assert monitor("ingest", "-").out == counts(new=2)


def test_a_file_is_read_with_standard_input_closed(monitor, monkeypatch):
    monkeypatch.setattr(sys, "stdin", None)
    Path("a.csv").write_text(CSV)
    assert monitor("ingest", "a.csv").out == counts(new=2)


def test_a_bad_file_stops_no_other_and_keeps_what_came_before_the_damage(monitor):
    Path("a.csv").write_text(CSV)
    Path("cut.json").write_text('[{"id": 1, "timestamp": "2026-03-01", "text": "a"}, {"id": 2, "t')
    ran = monitor("ingest", "missing.csv", "cut.json", "a.csv", code=1)
    assert ran.out == counts(new=3)
    assert "Cannot read missing.csv" in ran.err
    assert "cut.json cannot be read from record 2 on" in ran.err


def test_rejects_are_replayed_with_flags_or_cleared(monitor):
    rows = ["1,13/03/2026,a", "2,03/14/2026,b", "3,soon,c", '4,"open']
    Path("a.csv").write_text("\n".join(["id,created,text", *rows]))
    assert monitor("ingest", "a.csv", "--date-order", "dmy").out == counts(new=1, rejected=3)
    assert monitor("rejects", "replay").out == counts(rejected=3)
    assert monitor("rejects", "replay", "--date-order", "mdy").out == counts(new=1, rejected=2)
    assert [line.split()[1] for line in monitor("rejects").out.splitlines()] == ["row", "5", "4"]
    assert monitor("rejects", "clear", "--source", "other.csv").out == "Deleted 0 rejects.\n"
    assert monitor("rejects", "--source", "other.csv", "clear").out == "Deleted 0 rejects.\n"
    assert monitor("rejects", "--source", "other.csv", "replay").out == counts()
    assert monitor("rejects", "clear").out == "Deleted 2 rejects.\n"


def test_masked_values_reach_no_file(monitor):
    Path("monitor.toml").write_text('[privacy]\nmask = ["email"]\n')
    Path("a.csv").write_text(CSV + "A-3,ask a@example.com,2026-03-01\nA-4,b@example.com,soon\n")
    monitor("ingest", "a.csv")
    stored = b"".join(path.read_bytes() for path in Path().glob("monitor.db*"))
    assert b"ask [email]" in stored
    assert b"example.com" not in stored


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["empty.csv"], 1, "empty.csv has no cases"),
        (["."], 1, "Cannot read ."),
        (["-", "-"], 2, "only once"),
        (["a.csv", "--text", "Body"], 1, "there is no 'Body'"),
        (["a.csv", "--text", ""], 2, "fields.text"),
        (["a.csv", "--text", "none"], 1, "No case could be read"),
        (["a.csv", "--segment", "="], 1, "there is no ''"),
        (["a.csv", "--date-order", "dd/mm"], 2, "should be 'dmy', 'mdy' or 'ymd'"),
        (["a.csv", "--encoding", "rot13"], 2, "should be an encoding"),
        (["a.csv", "--encoding", "idna"], 2, "should be an encoding"),
        (["a.csv", "--encoding", "utf-16"], 1, "a.csv is not utf-16"),
        (["a.csv", "--separator", ";;"], 2, "should be one character"),
        (["a.csv", "--separator", "é"], 1, "Its columns are 'Key,Summary,Created'"),
    ],
)
def test_wrong_input_names_its_cause(monitor, arguments, code, message):
    Path("a.csv").write_text(CSV)
    Path("empty.csv").touch()
    assert message in monitor("ingest", *arguments, code=code).err


def test_a_dry_run_finds_the_rejects_of_the_whole_file(monitor):
    rows = [f"B-{number},Fine,2026-03-03" for number in range(30)]
    late = ["C-1,Late,soon", "C-2,No day,", "B-1,Only an update,"]
    Path("a.csv").write_text(CSV + "\n".join(rows + late))
    ran = monitor("ingest", "a.csv", "--dry-run")
    assert "a.csv row 34: Created is 'soon'" in ran.err
    assert "Of 35 rows, 2 would be rejected." in ran.err
    assert monitor("ingest", "a.csv").out == counts(new=32, replaced=1, rejected=2)


@pytest.mark.parametrize("flags", [(), ("--dry-run",)])
def test_files_that_are_read_alike_print_one_mapping(monitor, flags):
    names = [f"{number}.csv" for number in range(25)]
    for name in names:
        Path(name).write_text(CSV.replace("A-", name) + f"{name},Odd,soon\n")
    Path("other.csv").write_text(CSV.replace("Summary", "Subject"))
    told = monitor("ingest", *names, "other.csv", *flags).err
    assert (told.count("Reading "), told.count("'soon'")) == (2, 20)
    assert "… and 5 more rejects." in told
    assert "Read 24 more files in the same way as 0.csv." in told
