import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import UNSET

from monitor.cases.case import CaseUpdate, Origin, Reject
from monitor.config import Settings
from monitor.reading.records.reader import RecordReader
from monitor.reading.replay import read_again
from monitor.reading.values.text import clean_text
from tests.reading.files import clock, plain, read

ORIGIN = Origin("topic[0]", 7)
CASE = {"id": "T-1", "timestamp": "2026-03-01T09:30:00Z", "text": "Battery dies"}
PLAIN_VALUES = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=12)
VALUES = st.recursive(
    PLAIN_VALUES | st.text("0123456789-/:.,+ TZpm", max_size=25),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["name", "value", "type", "content", "os"]), inner)
    ),
    max_leaves=5,
)


def one(record, **settings):
    return RecordReader(Settings(**settings), clock).read_json(json.dumps(record).encode(), ORIGIN)


@pytest.mark.parametrize(("text", "kept"), [("", ""), (":)", ":)"), (None, ""), ("ᚠᚢᚦ", "ᚠᚢᚦ")])
def test_any_text_makes_a_whole_case(text, kept):
    update = one(CASE | {"text": text})
    assert (update.text, update.raw) == (kept, b"")


def test_a_missing_text_field_is_a_reject_unless_it_can_update_a_case():
    assert one({"timestamp": "2026-03-01"}).reason == "text is missing"
    update = one({"id": "T-1", "cost": 2})
    assert (update.stamp, update.text, update.cost) == (UNSET, UNSET, 20_000)
    assert json.loads(update.raw) == {"id": "T-1", "cost": 2}


def test_labels_are_never_read():
    assert one(CASE | {"labels": {"any": ["thing"]}}) == one(CASE)


def test_nested_fields_are_mapped_and_joined():
    fields = {
        "id": "ticket.key",
        "timestamp": "ticket.opened",
        "text": ["ticket.subject", "ticket.comments.0.body"],
        "segments": ["os=device.platform"],
    }
    ticket = {"key": 7, "opened": 1772357400, "subject": "a", "comments": [{"body": "b"}, {}]}
    update = one({"ticket": ticket, "device": {"platform": "ios"}}, fields=fields)
    assert plain(update) == ("7", "2026-03-01 09:30", "a\nb", None)
    assert update.segments == {"os": "ios"}


def test_a_lone_record_cannot_show_the_order_of_day_and_month():
    record = CASE | {"timestamp": "13/02/2026"}
    assert "set input.date_order" in one(record).reason
    assert plain(one(record, input={"date_order": "dmy"}))[1] == "2026-02-13 00:00"


def test_a_zero_date_for_updated_means_never():
    assert one(CASE | {"updated": "0001-01-01T00:00:00Z"}).updated is None
    assert "updated is 'soon'" in one(CASE | {"updated": "soon"}).reason


@pytest.mark.parametrize(
    ("written", "kept"),
    [
        ("<div>One<br>two &amp; <a href='x'>three</a></div>", "One\ntwo & three"),
        ("<style>p {}</style><!-- hidden --><p>Seen</p>", "Seen"),
        ("if a <b and c> d, List<String>", "if a <b and c> d, List<String>"),
        ("?a=1&copy=2", "?a=1&copy=2"),
        ("nul\0 \x1b[31mred\x1b[0m half \ud83d", "nul red half \ufffd"),
    ],
    ids=ascii,
)
def test_text_is_reduced_to_its_words(written, kept):
    assert clean_text(written, strip_html=True) == kept


def test_html_can_be_kept():
    assert one(CASE | {"text": "<p>a</p>"}, input={"strip_html": False}).text == "<p>a</p>"


@given(
    st.fixed_dictionaries(
        {"id": st.text("aE+.,01- nul", max_size=6), "text": st.text()},
        optional={
            "cost": st.none() | st.floats() | st.integers(),
            "segments": st.dictionaries(st.text(max_size=3), st.text(max_size=3), max_size=2),
            "updated": st.sampled_from([None, "", "2026-03-02", "1970-01-01", "x"]),
        },
    )
)
def test_the_quick_reading_of_the_own_format_equals_the_general_one(fields):
    record = CASE | fields
    assert one(record) == RecordReader(Settings(), clock).read(record, ORIGIN)


@given(st.dictionaries(st.sampled_from([*CASE, "cost", "updated", "segments"]), VALUES))
def test_no_record_raises(fields):
    for record in (fields, CASE | fields):
        assert isinstance(one(record, privacy={"mask": ["phone"]}), CaseUpdate | Reject)


def test_a_reject_is_replayed_with_its_files_columns_and_date_order():
    content = "Key,Summary,Created,Opened\nA-1,a,13/02/2026,\nA-2,b,soon,01/02/2026\n"
    [reject] = read(content, fields={"timestamp": "Created"}).rejects
    assert list(read_again([reject], Settings(), clock)) == [reject]
    [update] = read_again([reject], Settings(fields={"timestamp": "opened"}), clock)
    assert plain(update) == ("A-2", "2026-02-01 00:00", "b", None)


def test_a_replayed_row_keeps_its_segments_under_settings_for_another_source():
    content = "id,created,opened,text,channel\n1,soon,2026-03-01,a,web\n"
    rejects = read(content, fields={"timestamp": "created"}).rejects
    settings = Settings(fields={"timestamp": "opened", "segments": ["os=device.platform"]})
    [update] = read_again(rejects, settings, clock)
    assert update.segments == {"channel": "web"}


def test_replayed_rows_get_the_ids_that_ingesting_again_would():
    content = "created,sent,text\n2026-03-01,,a\n,2026-03-02,b\n,2026-03-02,b\n"
    fixed = {"fields": {"timestamp": "sent"}}
    replayed = read_again(read(content).rejects, Settings(**fixed), clock)
    assert [v.id for v in replayed] == [v.id for v in read(content, **fixed).updates]
