"""Who opened a connection, when, and whether it failed."""

import pytest

from tests.detectors.logs import at, json_lines, reading_of, scored
from tests.detectors.readers.formats.samples import WHEN


def eve(flags="1b", **flow):
    record = {"timestamp": WHEN, "event_type": "flow", "src_ip": "10.0.0.1", "dest_ip": "10.0.0.2", "proto": "TCP"}
    return json_lines(record | {"flow": flow, "tcp": {"tcp_flags_ts": flags}})


def test_a_suricata_flow_is_timed_by_its_start(tmp_path):
    assert scored(reading_of(tmp_path, eve(start="2024-03-15T09:10:00Z")), "time") == [(at("2024-03-15 09:10"),)]


@pytest.mark.parametrize(
    ("state", "answers", "flags", "failed"),
    [("new", 0, "02", True), ("closed", 1, "02", True), ("new", 9, "00", False), ("closed", 9, "1b", False)],
)
def test_a_suricata_flow_fails_if_it_is_unanswered_or_refused(tmp_path, state, answers, flags, failed):
    assert scored(reading_of(tmp_path, eve(flags, state=state, pkts_toclient=answers)), "failed") == [(failed,)]


@pytest.mark.parametrize(
    ("rest", "is_reply"),
    [
        ("40000 443 - ACCEPT", False),
        ("443 40000 - ACCEPT", True),
        ("443 2000 - ACCEPT", True),
        ("5432 40000 - ACCEPT", True),
        ("800 2049 - ACCEPT", False),
        ("443 40000 - REJECT", False),
        ("443 40000 2 ACCEPT", False),
        ("9000 8000 19 ACCEPT", True),
    ],
)
def test_a_reply_in_a_vpc_flow_log_belongs_to_the_client(tmp_path, rest, is_reply):
    log = f"start srcaddr dstaddr bytes srcport dstport tcp-flags action\n1710496800 10.0.0.1 10.0.0.2 14 {rest}\n"
    source, target = rest.split()[:2]
    assert scored(reading_of(tmp_path, log), "entity", "f:host", "f:port", "f:bytes sent", "f:bytes received") == [
        ("10.0.0.2", "10.0.0.1", source, 0, 14) if is_reply else ("10.0.0.1", "10.0.0.2", target, 14, 0)
    ]


def test_an_argus_connection_that_carried_data_before_its_reset_has_not_failed(tmp_path):
    log = "StartTime,Proto,SrcAddr,DstAddr,TotPkts,TotBytes,State\n"
    log += f"{WHEN},tcp,10.0.0.1,10.0.0.2,2,134,RST\n{WHEN},tcp,10.0.0.1,10.0.0.2,12,5000,RST\n"
    assert scored(reading_of(tmp_path, log), "failed") == [(True,), (False,)]
