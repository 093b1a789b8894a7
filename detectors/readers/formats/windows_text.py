"""Windows events as text: a line of XML each, as wevtutil and Splunk write them, or Splunk's classic lines."""

import polars as pl

from detectors.readers.columns import first, has, part
from detectors.readers.formats.base import Format
from detectors.readers.formats.windows import in_message
from detectors.readers.formats.windows_events import windows_declaration
from detectors.readers.parsers.pattern import Pattern


def system(element: str, key: str) -> pl.Expr:
    return first(part("xml", f"<{element}[^<>]*>([^<]*)"), part("head", rf"\n{key}=([^\r\n]*)"))


def data(name: str) -> pl.Expr:
    return first(part("xml", rf"""<(?:Data Name=['"]{name}['"]|{name})>([^<]*)"""), in_message(name))


FORMATS = [
    Format(
        "windows_text",
        "Windows events as text",
        text=Pattern(
            patterns=(
                r"""(?s)^(?P<xml><Event xmlns.*?<TimeCreated SystemTime=['"](?P<time>[^'"]+).*)""",
                r"(?s)^(?P<time>[0-9][^\r\n]*)\r?(?P<head>\nLogName=.*?)(?:\nMessage=(?P<Message>.*))?$",
            )
        ),
        time="time",
        **windows_declaration(
            code=system("EventID", "EventCode"),
            provider=first(part("xml", r"""<Provider Name=['"]([^'"]*)"""), part("head", r"\nSourceName=([^\r\n]*)")),
            host=system("Computer", "ComputerName"),
            audit_failure=has(system("Keywords", "Keywords"), "^0x801|Failure"),
            data=data,
        ),
    )
]
