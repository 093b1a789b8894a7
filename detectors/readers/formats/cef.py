"""ArcSight's Common Event Format, bare or behind a syslog header."""

import polars as pl

from detectors.readers.columns import col, first, has, part, words
from detectors.readers.formats.base import Format
from detectors.readers.formats.syslog import BSD_TIME, ISO_TIME
from detectors.readers.parsers.pattern import Pattern
from detectors.readers.vocabulary import FAILED_OUTCOME, GOOD_OUTCOME

CELL = r"(?:[^|\\]|\\.)*"
PAIR = "\x1f"


def value(key: str) -> pl.Expr:
    after = col("pairs").str.splitn(f"{PAIR}{key}=", 2).struct[1]
    return after.str.splitn(PAIR, 2).struct[0]


# Values may hold spaces, so only the next key ends one.
pairs = (" " + col("extension").str.replace_all(PAIR, " ", literal=True)).str.replace_all(
    r"[ \t]+([0-9A-Za-z_.\[\]-]+=)", PAIR + "$1"
)
sent = part("header", f"({ISO_TIME.replace('T', '[T ]')}|{BSD_TIME})")
outcome = first(value("outcome"), value("categoryOutcome"), value("act"))

FORMATS = [
    Format(
        "cef",
        "Common Event Format",
        text=Pattern(
            patterns=(
                rf'^(?P<header><\d+>[^|]*|[^"|]*)CEF: ?\d[\d.]*\|(?P<vendor>{CELL})\|(?P<product>{CELL})\|{CELL}\|'
                rf"(?P<class>{CELL})\|(?P<name>{CELL})\|(?:(?P<severity>[^|=]*)(?:\||$))?(?P<extension>.*)",
            )
        ),
        steps=({"pairs": pairs.str.replace_many(["\\=", "\\\\"], ["=", "\\"])},),
        time=first(value("rt"), value("end"), value("start"), sent, value("art")),
        entity=first(value("suser"), value("duser"), value("src"), value("shost")),
        action=words(first("name", "class")),
        failed=pl.when(has(first(outcome, "name"), FAILED_OUTCOME))
        .then(True)
        .when(has(outcome, GOOD_OUTCOME))
        .then(False),
        weight=value("cnt").cast(pl.UInt32, strict=False),
        standby="product",
        categories={
            "address": value("src"),
            "host": first(value("dhost"), value("dst")),
            "port": value("dpt"),
            "resource": first(value("request"), value("fname"), value("filePath")),
            "user agent": value("requestClientApplication"),
            "application": value("app"),
        },
        numbers={"bytes": value("out")},
        spares={"product": "product"},
    )
]
