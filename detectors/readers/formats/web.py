"""Web servers: Apache and nginx (common and combined), and IIS (W3C extended)."""

import polars as pl

from detectors.readers.columns import Source, col, first, joined, named, number, part
from detectors.readers.formats.base import Format
from detectors.readers.formats.syslog import HEADER
from detectors.readers.parsers.directives import LOG_DATE
from detectors.readers.parsers.pattern import Pattern

METHODS = ["GET", "POST", "HEAD", "PUT", "DELETE", "OPTIONS", "PATCH", "CONNECT", "TRACE", "PROPFIND"]
METHODS += ["RPC_IN_DATA", "RPC_OUT_DATA", "USER", "PASS", "RETR", "STOR", "DELE", "LIST"]  # IIS: Exchange and FTP
OUTCOMES = {str(status): "refused" for status in range(400, 500)} | {str(status): "error" for status in range(500, 600)}
OUTCOMES |= {"401": "denied", "403": "denied", "404": "not found", "410": "not found"}


def request(method: Source, status: Source) -> pl.Expr:
    """Such as "GET request" and "POST denied". Attackers choose the method, so odd ones share a name."""
    known = pl.when(col(method).is_in(METHODS)).then(col(method)).otherwise(pl.lit("odd"))
    return known + " " + named(status, OUTCOMES).fill_null("request")


def client(user: Source, address: Source, status: Source) -> pl.Expr:
    """Anyone can send any name, so it counts only once the server has accepted it."""
    return first(pl.when(col(status) != "401").then(col(user)), address)


QUOTED = r'(?:[^"\\]|\\.)*'
ACCESS = Pattern(
    patterns=(
        r'^(?P<address>[^ ,]+) - (?P<user>[^ ]+) \[(?P<time>[^\]]+)\] "(?P<method>[A-Z]+) (?P<path>[^ "]+) [^ "]+" '
        r'(?P<status>[0-9]+) (?P<bytes>[0-9]+|-) "(?P<referrer>[^"]*)" "(?P<agent>[^"\\]*)"',
        # A virtual host or proxies beside the client, no request, no last fields, a line cut in its last field,
        # a syslog header, quotes that were not escaped.
        rf'^(?:{HEADER}\S+: )?(?:[^\s,"]+ )?"?(?P<address>[^\s,"]+)(?:,\s?[^\s,]+)*"? +\S+ (?P<user>[^\["]*|"") '
        rf'\[(?P<time>[^\]]+)\] +"(?:(?P<method>[A-Z_-]+) (?P<path>(?:[^ "\\]|\\.)+))?(?:{QUOTED}|.*?)" +'
        r"(?P<status>\d{3}|-) +(?P<bytes>\d+|-)"
        rf'(?: "(?P<referrer>{QUOTED})" "(?P<agent>{QUOTED}))?',
    )
)
# The fields that IIS writes by default, for lines that have lost their header.
IIS_DEFAULT = Pattern(
    patterns=(
        r"^(?P<date>[0-9-]{10}) (?P<time>[0-9:]{8}) (?:W3SVC\d+ )?[^ ]+ (?P<cs_method>[A-Z_]+) (?P<cs_uri_stem>[^ ]+) "
        r"[^ ]+ [0-9]+ (?P<cs_username>[^ ]+) (?P<c_ip>[^ ]+) (?P<cs_user_agent>[^ ]+) (?:[^ ]+ )??"
        r"(?P<sc_status>[0-9]{3}) [0-9]+ [0-9]+",
    ),
    ignored="^#",
)
TIMES = ("time_iso8601", "time_local", "time", "timestamp")
json_address = first("remote_addr", "remote_ip", "clientip")
json_status = first("status", "response")

FORMATS = [
    Format(
        "access",
        "Apache or nginx access log",
        noun="client",
        text=ACCESS,
        time="time",
        entity=client(col("user").str.strip_chars('"'), "address", "status"),
        action=request("method", "status"),
        failed=number("status") >= 400,
        categories={"address": "address", "resource": "path", "user agent": "agent"},
        numbers={"bytes": "bytes"},
    ),
    Format(
        "access_json",
        "nginx or Apache access log with named fields",
        noun="client",
        marks=(
            *((time, "remote_addr", name, "status") for time in TIMES for name in ("request", "request_uri")),
            ("time", "remote_ip", "request", "response"),
            ("timestamp", "clientip", "verb", "request", "response"),
        ),
        time=first(*TIMES),
        entity=client(first("remote_user", "auth"), json_address, json_status),
        action=request(first("request_method", "method", "verb", part("request", "^([A-Z]+) ")), json_status),
        failed=number(json_status) >= 400,
        categories={
            "address": json_address,
            "resource": first("request_uri", part("request", r"^(?:[A-Z]+ )?(\S+)")),
            "user agent": first("http_user_agent", "agent"),
        },
        numbers={"bytes": first("body_bytes_sent", "bytes_sent", "bytes")},
    ),
    Format(
        "iis",
        "IIS or W3C extended log",
        noun="client",
        marks=(("time", "c-ip", "sc-status"), ("time", "c-ip", "cs-uri-stem"), ("time", "cs-method", "cs-uri")),
        text=IIS_DEFAULT,
        time=joined(pl.coalesce(col("date"), col(LOG_DATE)), "time"),
        utc=True,
        entity=client("cs-username", first("c-ip", "s-ip"), first("sc-status", pl.lit("200"))),
        action=request("cs-method", "sc-status"),
        failed=number("sc-status") >= 400,
        standby="resource",
        categories={
            "address": "c-ip",
            "resource": first("cs-uri-stem", "cs-uri"),
            "user agent": col("cs(User-Agent)").str.replace_all("+", " ", literal=True),
        },
        numbers={"bytes": "sc-bytes"},
        identity=pl.when(col("date").is_null()).then(joined(LOG_DATE, pl.col("raw"))),
    ),
]
