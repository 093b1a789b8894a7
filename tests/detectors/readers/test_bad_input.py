import json
import random
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from detectors.core.errors import InputError
from detectors.readers import limits, preview, read
from tests.detectors.logs import CLEAN, json_lines, reading_of, saved
from tests.detectors.readers.formats.samples import SAMPLES, as_pcapng, tcp_capture

HEADER, *LINES = CLEAN.splitlines(keepends=True)
RECORD = {"time": "2024-03-13T09:00:00Z", "user": "alice", "action": "login"}
DOCUMENTS = [json.dumps(each, indent=1) for each in ([RECORD] * 3, {"items": [RECORD] * 3})]
SEEDS = {
    "vendors": [text.encode() for text in SAMPLES.values()],
    "CSV": [CLEAN.encode(), CLEAN.replace("bob", '"b,\n""b"""').encode()],
    "JSON": [text.encode() for text in (*DOCUMENTS, json_lines(RECORD, RECORD))],
    "captures": [tcp_capture(), as_pcapng(tcp_capture())],
}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "log is empty"),
        (b"\n\n  \n", "log is empty"),
        (HEADER, "log is empty"),
        ("[]", "log is empty"),
        (random.Random(0).randbytes(5000), "binary data"),
        (bytes(5000), "binary data"),
        (b"%PDF-1.7\n", "a PDF document"),
        ("<!DOCTYPE html><title>Sign in</title>", "a web page"),
        ("Dear Sam,\nthe logs follow tomorrow.\nBest wishes\n", "no known format"),
        ("2024-03-15 10:00:00,123 INFO al in\n2024-03-15 10:00:01,456 WARN bo out\n", "no known format"),
        ('<?xml version="1.0"?><Events/>', "an XML document"),
        (json.dumps([RECORD] * 9, indent=1)[20:], "no known format"),
        (b"ElfFile\0" + bytes(100), "damaged or cut event log"),
        (b"PAR1\x15" + bytes(100), "damaged or cut Parquet"),
        (b"\xd0\xcf\x11\xe0" + bytes(100), "no workbook"),
        (b"\xd4\xc3\xb2\xa1" + bytes(10), "cut short"),
        ("time,user,action\nsoon,al,login\nlater,bo,login\n", "The time 'soon' cannot be read"),
        (",".join(f"c{n}" for n in range(2001)) + "\n" + "1," * 2000 + "1\n", "more than 2,000 columns"),
        ("[" * 100_000, "levels of nesting"),
        ('{"a":' * 100_000, "levels of nesting"),
    ],
    ids=lambda value: repr(value[:20]),
)
def test_a_file_that_yields_nothing_names_the_cause(tmp_path, content, cause):
    with pytest.raises(InputError, match=cause):
        reading_of(tmp_path, content)


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("2024-03-14T10:30:00Z,bob", "The row has 2 cells where the header has 4"),
        ("2024-03-14T10:30:00Z,bob,a,1,2", "The row has 5 cells where the header has 4"),
        ('2024-03-14T10:30:00Z,"bob,a,1', "The row has a stray or unclosed quote"),
        (",bob,a,1", "There is no time"),
        ("x" * (limits.RECORD_BYTES * 3), "The record is longer than 4 MB, which is the limit"),
    ],
    ids=lambda value: value[-20:],
)
def test_a_bad_row_costs_no_other(tmp_path, line, reason):
    quoted = LINES[1].replace("bob", '"bob"')
    reading = reading_of(tmp_path, HEADER + LINES[0] + line + "\n" + quoted + LINES[2])
    assert reading.events["row"].to_list() == [0, 2, 3]
    assert [(reject.line, reject.reason) for reject in reading.receipt.rejects] == [(3, reason)]


@pytest.mark.parametrize(
    "line",
    ['{"time": "2024', "[1]", "null", '{"a": 1}{"b": 2}', '{"a": 1} x', '{"a":' + "[" * 30_000 + "]" * 30_000 + "}"],
    ids=lambda value: value[:20],
)
def test_a_bad_json_line_costs_no_other(tmp_path, line):
    receipt = reading_of(tmp_path, line + "\n" + json_lines(RECORD, RECORD, RECORD) + line).receipt
    assert (receipt.accepted, [reject.line for reject in receipt.rejects]) == (3, [1, 5])


def test_a_short_row_and_a_long_one_do_not_make_up_for_each_other(tmp_path):
    receipt = reading_of(tmp_path, CLEAN + "2024-03-16T00:00:00Z,bob,a\n2024-03-16T00:00:00Z,bob,a,1,").receipt
    assert (receipt.accepted, [reject.line for reject in receipt.rejects]) == (4, [5])


@pytest.mark.parametrize(
    "log",
    [
        "time,user,action,by\0tes,note\n"
        + "2024-03-13T09:00:00Z,a\0l,i\0n,1,x\0y\n"
        + "2024-03-13T09:00:00Z,al,in,1,x\n" * 30
        + "2024-03-13T09:00:00Z,al,in,t\0o,x\nso\0on,al,in,1,x\n",
        json_lines(
            *[RECORD | {"user": "a\0l", "action": "i\0n", "bytes": 1, "k\0": "v", "note": "x\0y"}] * 30,
            RECORD | {"bytes": "t\0o"},
            RECORD | {"time": "so\0on"},
        ),
    ],
    ids=["CSV", "JSON"],
)
def test_no_nul_leaves_the_reader_since_postgresql_refuses_it(tmp_path, log):
    reading = reading_of(tmp_path, log)
    assert reading.events.select("entity", "action", "f:note").row(0) == ("a␀l", "i␀n", "x␀y")
    assert (reading.receipt.rejected, len(reading.receipt.assumptions)) == (1, 1)
    assert not re.search(r"(?<!\\)\\x00", repr((reading.receipt, reading.events.to_dicts())))


def test_half_a_character_in_json_costs_nothing(tmp_path):
    records = [RECORD | {"action": "cut \ud83d"}, RECORD | {"action": "whole 😀"}]
    reading = reading_of(tmp_path, json_lines(*records) + "{broken\n")
    assert reading.events["action"].to_list() == ["cut \ufffd", "whole 😀"]


def test_brackets_in_a_logs_text_are_no_nesting(tmp_path):
    records = [RECORD | {"agent": '\\"[{' * 100_000}] * 2
    assert reading_of(tmp_path, json.dumps(records, indent=1)).receipt.accepted == 2


def test_a_cut_json_array_keeps_its_whole_records(tmp_path):
    receipt = reading_of(tmp_path, json.dumps([RECORD] * 3)[:-20]).receipt
    assert receipt.accepted == 2
    assert receipt.rejects[0].reason.startswith("The JSON is cut short")


@pytest.mark.parametrize("damage", ['"alice', "alice", '"alice"]', "[" * 5_000], ids=lambda damage: damage[:8])
def test_a_broken_object_in_an_indented_array_costs_no_other(tmp_path, damage):
    text = json.dumps([RECORD | {"user": user, "tags": [{"a": 1}]} for user in ("al", "bo", "cy", "di")], indent=2)
    reading = reading_of(tmp_path, text.replace('"bo"', damage)[:-20])
    assert reading.events["entity"].to_list() == ["al", "cy"]
    assert [reject.line for reject in reading.receipt.rejects] == [2, 4]
    assert reading.receipt.rejects[1].reason == "The JSON object is cut short"


def test_a_word_among_numbers_rejects_a_record_but_only_empties_an_events_field(tmp_path):
    records = reading_of(tmp_path, "a,b\n1,2\n3,NA\n5,six\n7,8\n9,10\n").receipt
    assert [(reject.line, reject.reason) for reject in records.rejects] == [(4, "'six' in b is not a number")]
    events = reading_of(tmp_path, CLEAN + LINES[1].replace(",3\n", ",three\n")).receipt
    assert events.accepted == 4
    assert "line 5: 'three' in bytes is not a number" in events.assumptions[0]


def test_too_many_distinct_entities_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "ENTITIES", 1)
    with pytest.raises(InputError, match="more than 1 distinct entities"):
        reading_of(tmp_path, CLEAN)


@st.composite
def damaged(draw, seeds):
    data = draw(st.sampled_from(seeds))
    for _ in range(draw(st.integers(1, 4))):
        start = draw(st.integers(0, len(data)))
        filling = draw(st.binary(max_size=4) | st.sampled_from([b'"', b"\n", b"\r", b",", b"\\", b"{", b"9" * 30]))
        data = data[:start] + filling + data[start + draw(st.integers(0, 12)) :]
    return data


@pytest.mark.parametrize("syntax", SEEDS)
@given(st.data())
def test_a_damaged_log_gives_a_balanced_receipt_or_a_plain_error(tmp_path_factory, syntax, data):
    path = saved(tmp_path_factory.mktemp("fuzz"), data.draw(damaged(SEEDS[syntax])))
    problem = preview(path).problem
    try:
        reading = read(path)
    except InputError as error:
        assert problem == str(error)
        assert "\n" not in problem
    else:
        receipt = reading.receipt
        assert receipt.read == receipt.accepted + receipt.rejected + receipt.duplicates + receipt.skipped
        assert len(reading.events) == reading.events["id"].n_unique() == receipt.accepted + receipt.skipped
