"""Network connections: each is a record that belongs to the address that opened it."""

from dataclasses import replace
from typing import Any

import polars as pl

from detectors.core.words import Kind
from detectors.readers.columns import Source, col, first, has, named, number
from detectors.readers.formats.base import Format
from detectors.readers.parsers.pattern import Pattern

PROTOCOLS = {"1": "icmp", "6": "tcp", "17": "udp", "47": "gre", "50": "esp", "58": "icmp6"}
CONNECTIONS: dict[str, Any] = {"kind": Kind.RECORDS, "noun": "address"}


def ends(host: Source, port: Source, protocol: Source) -> dict[str, Source]:
    """The source port is left out: it is chosen at random."""
    return {"host": host, "port": port, "protocol": first(named(protocol, PROTOCOLS), protocol).str.to_lowercase()}


def or_zero(source: Source) -> pl.Expr:
    """Zeek leaves out the duration and the sizes of a connection that has none."""
    return first(source, pl.lit("0"))


ZEEK_FIELDS = "id_orig_h id_orig_p id_resp_h id_resp_p proto service duration orig_bytes resp_bytes"
# The default fields, for lines that have lost their header. Old versions have no local_resp.
ZEEK_DEFAULT = Pattern(
    patterns=(
        r"^(?P<ts>[0-9.]{10,})\t[0-9A-Za-z]+\t"
        + "".join(rf"(?P<{name}>[^\t]+)\t" for name in ZEEK_FIELDS.split())
        + r"(?P<conn_state>[A-Z0-3]+)\t(?:[TF-]\t){1,2}[0-9]+\t[^\t]+\t"
        + r"(?P<orig_pkts>[^\t]+)\t[^\t]+\t(?P<resp_pkts>[^\t]+)",
    ),
    ignored="^#",
)

ZEEK = Format(
    "zeek",
    "Zeek conn log",
    **CONNECTIONS,
    marks=(("ts", "id.orig_h", "conn_state"), ("ts", "id.orig_h", "orig_bytes")),
    text=ZEEK_DEFAULT,
    time="ts",
    entity="id.orig_h",
    failed=has("conn_state", "^(S0|REJ|RSTOS0|SH)$") & (col("proto") == "tcp"),
    context=col("conn_state").is_null() & col("orig_bytes").is_null(),  # other logs in the same stream
    categories=ends("id.resp_h", "id.resp_p", "proto") | {"service": "service", "status": "conn_state"},
    numbers={
        "duration": or_zero("duration"),
        "bytes sent": or_zero("orig_bytes"),
        "bytes received": or_zero("resp_bytes"),
        "packets sent": "orig_pkts",
        "packets received": "resp_pkts",
    },
)

# A flow is also "new" if its handshake was missed, and a refused one is "closed": its client sent SYN but never ACK.
unanswered = (col("flow.state") == "new") & (number("flow.pkts_toclient").fill_null(0) == 0)
never_opened = unanswered | has("tcp.tcp_flags_ts", "^[048c][26]$").fill_null(False)

SURICATA = Format(
    "suricata",
    "Suricata EVE",
    **CONNECTIONS,
    marks=(
        ("timestamp", "event_type", "flow_id"),
        ("timestamp", "event_type", "src_ip", "dest_ip", "proto"),
        ("timestamp", "event_type", "stats.uptime"),
    ),
    # A flow's timestamp says when it was logged, which can be long after it ended.
    time=first(pl.when(col("event_type") == "flow").then(col("flow.start")), "netflow.start", "timestamp"),
    entity="src_ip",
    failed=(col("proto") == "TCP") & (col("event_type") == "flow") & never_opened,
    context=~col("event_type").is_in(["flow", "netflow"]),
    standby="source",
    categories=ends("dest_ip", "dest_port", "proto") | {"service": "app_proto", "status": "flow.state"},
    numbers={
        "duration": first("flow.age", "netflow.age"),
        "bytes sent": first("flow.bytes_toserver", "netflow.bytes"),
        "bytes received": "flow.bytes_toclient",
        "packets sent": first("flow.pkts_toserver", "netflow.pkts"),
        "packets received": "flow.pkts_toclient",
    },
    spares={"source": "src_ip"},
)


def randomness(port: Source) -> pl.Expr:
    """Ranks a port by how likely a client is to have drawn it. NFS has the lowest, since its clients use low ports."""
    rank = (number(port) >= 1024).cast(pl.Int8) + (number(port) >= 32768).cast(pl.Int8)
    return pl.when(col(port) == "2049").then(-1).otherwise(rank)


def by_direction(request: Source, reply: Source) -> pl.Expr:
    return pl.when(col("reply")).then(col(reply)).otherwise(col(request))


# Each direction is a record of its own. SYN and SYN-ACK tell which it is, if they are logged; else the ports do.
opening = named(
    "tcp-flags", dict.fromkeys(("2", "3", "6", "7"), "SYN") | dict.fromkeys(("18", "19", "22", "23"), "ACK")
)
is_reply = pl.coalesce(opening == "ACK", randomness("srcport") < randomness("dstport"))
ZERO = pl.lit("0")
VPC_FIELDS = "srcaddr dstaddr srcport dstport protocol packets bytes"
VPC_FLOW = Format(
    "vpcflow",
    "AWS VPC flow log",
    **CONNECTIONS,
    marks=(("srcaddr", "dstaddr", "start"),),
    # The default fields, for files without a header. An export from CloudWatch puts a time before them.
    text=Pattern(
        patterns=(
            r"^(?:\S+Z )?[2-9] (?:\d+|unknown|-) \S+ "
            + "".join(rf"(?P<{name}>[^ ]+) " for name in VPC_FIELDS.split())
            + r"(?P<start>\d{9,}) (?P<end>\d{9,}) (?P<action>[^ ]+) [A-Z]+",
        ),
        ignored=r"^version account-id ",
    ),
    steps=({"reply": is_reply & col("action").ne_missing("REJECT")},),
    time="start",
    entity=by_direction("srcaddr", "dstaddr"),
    failed=col("action") == "REJECT",
    context=first("srcaddr").is_null(),  # NODATA and SKIPDATA
    categories=ends(by_direction("dstaddr", "srcaddr"), by_direction("dstport", "srcport"), "protocol")
    | {"status": "action"},
    numbers={
        "duration": number("end") - number("start"),
        "bytes sent": by_direction("bytes", ZERO),
        "bytes received": by_direction(ZERO, "bytes"),
        "packets sent": by_direction("packets", ZERO),
        "packets received": by_direction(ZERO, "packets"),
    },
)

# RST also ends connections that worked. Those have packets larger than bare headers.
carried_data = (number(first("TotBytes", "bytes")) > 80 * number(first("TotPkts", "pkts"))).fill_null(False)

ARGUS = Format(
    "argus",
    "Argus flows",
    **CONNECTIONS,
    marks=(("StartTime", "SrcAddr", "DstAddr"), ("stime", "saddr", "daddr")),
    time=first("StartTime", "stime"),
    entity=first("SrcAddr", "saddr"),
    failed=(col("Proto") == "tcp") & (has("State", "^(REQ|S_|S_RA)$") | ((col("State") == "RST") & ~carried_data)),
    context=col("Proto") == "man",  # the sensor's reports on itself
    categories=ends(first("DstAddr", "daddr"), "Dport", "Proto") | {"status": "State"},
    numbers={
        "duration": "Dur",
        "bytes": first("TotBytes", "bytes"),
        "bytes sent": first("SrcBytes", "sbytes"),
        "packets": first("TotPkts", "pkts"),
    },
)

# The capture's parser assembles packets into connections, and describes them in Zeek's words.
FORMATS = [ZEEK, replace(ZEEK, name="pcap", title="Packet capture", marks=(), text=None), SURICATA, VPC_FLOW, ARGUS]
