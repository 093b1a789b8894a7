import json
from datetime import datetime

import pytest

from detectors import scan
from detectors.readers import FORMATS, preview, read
from tests.detectors.logs import at, facts, json_lines, reading_of, saved, scored
from tests.detectors.readers.formats.samples import CONNECTIONS, FAILURES, SAMPLES, STRACE, as_pcapng, tcp_capture

WHEN = at("2024-03-15 10:00")


@pytest.mark.parametrize("shape", FAILURES)
def test_each_vendors_record_of_a_failure_gives_who_when_and_from_where(tmp_path, shape):
    reading = reading_of(tmp_path, FAILURES[shape])
    assert reading.receipt.format == shape.split()[0]
    assert scored(reading, "time", "entity", "failed", "f:address") == [(WHEN, "al", True, "10.0.0.1")]


@pytest.mark.parametrize("shape", [*CONNECTIONS, "pcap"])
def test_each_record_of_a_connection_gives_the_same_fields(tmp_path, shape):
    reading = reading_of(tmp_path, CONNECTIONS.get(shape) or tcp_capture())
    assert (reading.receipt.format, reading.receipt.kind) == (shape.split()[0], "records")
    assert scored(reading, "time", "entity", "f:host", "f:port", "f:protocol", "f:bytes sent") == [
        (WHEN, "10.0.0.1", "10.0.0.2", "8080", "tcp", 14)
    ]


def test_every_vendors_format_has_a_sample():
    declared = {name for name, format in FORMATS.items() if format.entity is not None}
    assert {shape.split()[0] for shape in SAMPLES} | {"pcap"} == declared


@pytest.mark.parametrize("shape", SAMPLES)
def test_the_mapping_that_a_preview_resolves_gives_the_same_events(tmp_path, shape):
    shown = preview(path := saved(tmp_path, SAMPLES[shape]))
    assert facts(read(path, shown.mapping)) == shown.events.drop("id", "raw").rows()


def test_a_vendors_log_can_be_scored_by_another_of_its_fields(tmp_path):
    reading = reading_of(tmp_path, FAILURES["okta API"], entity="address", roles={"outcome.result": "category"})
    assert scored(reading, "entity", "f:outcome.result") == [("10.0.0.1", "FAILURE")]


def test_one_record_from_two_kinds_of_export_is_a_duplicate(tmp_path):
    paths = [saved(tmp_path, FAILURES[shape], shape) for shape in ("m365 API", "m365 Purview CSV")]
    assert read(paths).receipt.duplicates == 1


def test_w3c_fields_may_change_within_a_file(tmp_path):
    log = FAILURES["iis W3C"] + "#Fields: c-ip date time sc-status\n10.0.0.2 2024-03-15 10:00:00 200\n"
    assert scored(reading_of(tmp_path, log), "entity", "failed") == [("al", True), ("10.0.0.2", False)]


def test_the_halves_of_an_interrupted_call_are_one_event(tmp_path):
    reading = reading_of(tmp_path, STRACE)
    assert (reading.receipt.kind, reading.receipt.read) == ("traces", 2)
    assert scored(reading, "entity", "action", "failed") == [("12", "read", False), ("13", "open", True)]


def test_traces_without_a_pid_are_named_after_their_files_and_never_duplicates(tmp_path):
    for name in ("out.1", "out.2"):
        saved(tmp_path, "close(3) = 0\n", name)
    assert scored(read(tmp_path), "entity") == [("out.1",), ("out.2",)]


@pytest.mark.parametrize(
    ("segments", "states"),
    [
        ([(0, True, 2, 1, b""), (1, True, 2, 1, b"")], ["S0"]),
        ([(0, True, 2, 1, b""), (0, False, 20, 0, b""), (1, True, 2, 9, b"")], ["REJ", "S0"]),
        ([(0, False, 18, 1, b"")], ["OTH"]),
        ([], ["SF"]),
    ],
)
def test_packets_are_assembled_into_connections_of_the_client(tmp_path, segments, states):
    assert scored(reading_of(tmp_path, tcp_capture(*segments)), "entity", "f:status") == [
        ("10.0.0.1", each) for each in states
    ]


@pytest.mark.parametrize(("protocol", "header"), [(4, b""), (47, b"\0\0\x08\0"), (47, b"\x20\0\x08\0key!")])
def test_a_connection_in_a_tunnel_is_read_as_it_would_be_outside(tmp_path, protocol, header):
    tunnel = b"\x45" + bytes(8) + bytes([protocol]) + bytes(10) + header
    assert facts(reading_of(tmp_path, tcp_capture(tunnel=tunnel))) == facts(reading_of(tmp_path, tcp_capture()))


def test_equal_w3c_rows_under_other_dates_are_no_duplicates(tmp_path):
    for day in ("15", "16"):
        saved(tmp_path, FAILURES["iis without a date field"].replace("03-15", f"03-{day}"), day)
    assert read(tmp_path).events["time"].dt.day().to_list() == [15, 16]


def test_a_vendors_log_without_times_is_scored_record_by_record_and_says_so(tmp_path):
    receipt = reading_of(tmp_path, "CEF:0|A|B|1|7|Login|3|suser=al src=10.0.0.1\n").receipt
    assert (receipt.kind, receipt.accepted) == ("records", 1)
    assert "has no times" in receipt.assumptions[0]


def test_a_folder_of_zeeks_logs_is_read_for_its_connections(tmp_path):
    saved(tmp_path, "#fields\tts\tpeer\tgaps\n1710496800.0\tzeek\t0\n", "capture_loss.log")
    saved(tmp_path, CONNECTIONS["zeek TSV"], "conn.log")
    receipt = read(tmp_path).receipt
    assert (receipt.format, receipt.accepted) == ("zeek", 1)
    assert [reject.file for reject in receipt.rejects] == ["capture_loss.log"]


def test_zeeks_other_records_in_one_stream_are_context(tmp_path):
    query = json_lines({"ts": 1710496800, "id.orig_h": "10.0.0.1", "query": "example.org"})
    assert reading_of(tmp_path, CONNECTIONS["zeek JSON"] + query).events["weight"].to_list() == [1, 0]


def test_straces_summary_is_no_record(tmp_path):
    summary = "% time     seconds  usecs/call     calls    errors syscall\n------ ---\n 50.00    0.000010  5  2  read\n"
    assert reading_of(tmp_path, STRACE * 2 + summary).receipt.read == 4


def test_pcapng_gives_what_pcap_gives(tmp_path):
    assert facts(reading_of(tmp_path, as_pcapng(tcp_capture()))) == facts(reading_of(tmp_path, tcp_capture()))


def test_a_cut_capture_keeps_its_connections(tmp_path):
    receipt = reading_of(tmp_path, tcp_capture()[:-5]).receipt
    assert (receipt.accepted, receipt.rejected) == (1, 1)


def test_the_real_logs_give_their_known_records_and_spans(shared):
    for name, known in json.loads((shared / "formats/expected.json").read_text()).items():
        receipt = read(shared / "formats" / name).receipt
        assert receipt.format == known["format"], name
        assert (
            known["records"]
            <= receipt.read - receipt.rejected
            <= receipt.read
            <= known["records"] + known.get("malformed", 0)
        ), name
        for edge in ("first", "last"):
            assert not known[edge] or getattr(receipt, edge) == datetime.fromisoformat(known[edge]), name


def test_the_cleared_audit_log_leads_the_queue_of_a_real_security_log(shared):
    leading = scan(shared / "formats/evtx/Security.evtx").cases()[0]
    assert "audit log cleared" in leading.reasons[0].text


def test_real_captures_give_the_connections_that_zeek_found(shared):
    columns = ("entity", "f:host", "f:port", "f:protocol", "f:status", "f:bytes received")
    for log in (shared / "formats/pcap").glob("*.conn.log"):
        assert sorted(scored(read(log.with_name(log.name.removesuffix(".conn.log"))), *columns)) == sorted(
            scored(read(log), *columns)
        )
