"""Splunk's CSV and JSON exports. Where `_raw` holds one known format throughout, that format reads it instead."""

import polars as pl

from detectors.readers.columns import first, has, part
from detectors.readers.formats.base import Format
from detectors.readers.vocabulary import FAILURE

WRITTEN_TIME = (
    r"(\d{1,4}[-/]\w{1,3}[-/]\d{1,4}[ T:]\d\d:\d\d:\d\d(?:[.,]\d+)?(?: [AP]M)?(?:Z| ?[+-]\d\d:?\d\d)?"
    r"|[A-Z][a-z]{2} +\d\d?(?: \d{4})? \d\d:\d\d:\d\d)"
)
in_raw = first(part("_raw", r'(?i)\buser(?:name)?="?([^\s",;]+)'), part("_raw", r"^\S+ - (\S+) \["))
address = first("src_ip", "src", "clientip", part("_raw", r"^(\d+(?:\.\d+){3}) "))
outcome = first("action", "result")

FORMATS = [
    Format(
        "splunk_csv",
        "Splunk export",
        marks=(("_raw",),),
        time=first("_time", part("_raw", WRITTEN_TIME)),
        # The names are those of Splunk's Common Information Model.
        entity=first("user", "src_user", "username", in_raw, address),
        action=first("signature", "action", "EventCode", "method", "sourcetype"),
        failed=pl.when(outcome.is_not_null()).then(has(outcome, FAILURE)),
        standby="origin",
        categories={
            "address": address,
            "host": first("dest", "host"),
            "resource": first("uri_path", "file_path"),
            "user agent": first("http_user_agent", "useragent"),
        },
        numbers={"bytes": "bytes"},
        spares={"origin": first("host", "source", "sourcetype", pl.lit("Splunk"))},
    )
]
