"""Web servers: Apache and nginx (common and combined), and IIS (W3C extended)."""

import polars as pl

from detectors.readers.columns import Source, col, first, joined, named, number
from detectors.readers.formats.base import Format
from detectors.readers.parsers.pattern import Pattern

METHODS = ["GET", "POST", "HEAD", "PUT", "DELETE", "OPTIONS", "PATCH", "CONNECT", "TRACE", "PROPFIND"]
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
        # A virtual host or proxies beside the client, no request, no last fields, a line cut in its last field.
        rf'^(?:[^\s,"]+ )?(?P<address>[^\s,"]+)(?:,\s?[^\s,]+)* +\S+ (?P<user>[^\["]*|"") \[(?P<time>[^\]]+)\] +'
        rf'"(?:(?P<method>[A-Z_-]+) (?P<path>(?:[^ "\\]|\\.)+))?{QUOTED}" +(?P<status>\d{{3}}|-) +(?P<bytes>\d+|-)'
        rf'(?: "(?P<referrer>{QUOTED})" "(?P<agent>{QUOTED}))?',
    )
)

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
        "iis",
        "IIS or W3C extended log",
        noun="client",
        marks=(("time", "c-ip", "sc-status"), ("time", "c-ip", "cs-uri-stem"), ("time", "cs-method", "cs-uri")),
        time=joined("date", "time"),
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
    ),
]
