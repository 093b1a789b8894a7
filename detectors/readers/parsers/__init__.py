"""The few syntaxes that all formats are written in, and how to tell them apart."""

import re
from collections.abc import Sequence

import polars as pl

from detectors.core.errors import InputError
from detectors.readers.containers import HEAD_BYTES, Member, is_workbook
from detectors.readers.parsers import delimited, directives, json_documents
from detectors.readers.parsers.base import Parser
from detectors.readers.parsers.evtx import Evtx
from detectors.readers.parsers.pattern import Pattern
from detectors.readers.parsers.pcap import Pcap
from detectors.readers.parsers.sheets import Parquet, Workbook
from detectors.readers.parsers.text import decoder_for

SIGNATURES: dict[tuple[bytes, ...], Parser] = {
    (b"ElfFile\x00",): Evtx(),
    (b"PAR1\x15",): Parquet(),
    (b"\xd0\xcf\x11\xe0",): Workbook(),
    (b"\xd4\xc3\xb2\xa1", b"\xa1\xb2\xc3\xd4", b"\x4d\x3c\xb2\xa1", b"\xa1\xb2\x3c\x4d", b"\x0a\x0d\x0d\x0a"): Pcap(),
}
NOT_LOGS = {
    b"%PDF": "a PDF document",
    b"\x89PNG": "an image",
    b"\xff\xd8\xff": "an image",
    b"7z\xbc\xaf": "a 7-Zip archive: pack the logs as zip or tar",
    b"Rar!": "a RAR archive: pack the logs as zip or tar",
    b"LPKSHHRH": "a binary journal: export it with journalctl -o json",
    b"__CURSOR=": "a journal in its export format: export it with journalctl -o json",
    b"<?xml": "an XML document: save a Windows log as EVTX or CSV",
    b"SQLite format": "a database: export its table as CSV",
    b"<!DOCTYPE html": "a web page, not a log",
    b"<html": "a web page, not a log",
}


class UnknownTextError(InputError):
    """Text that only a pattern can make a log of."""


def parser_for(member: Member, patterns: Sequence[Pattern], forced: bool) -> Parser:
    """`patterns` are the text formats to try; if `forced`, any text is read by the first."""
    for signatures, parser in SIGNATURES.items():
        if member.head.startswith(signatures):
            return parser
    if is_workbook(member.head):
        return Workbook()
    for signature, what in NOT_LOGS.items():
        if member.head.startswith(signature):
            raise InputError(f"{member.name} is {what}.")
    head = decoder_for(member.head).decode(member.head).replace("\n\ufeff", "\n")
    if not head.strip():
        raise InputError(f"{member.name} is empty: it holds no records.")
    # A crash can leave a run of zero bytes in a good log.
    unprintable = re.findall(r"[\x01-\x08\x0e-\x19\ufffd]|\x00+", head[:8192])
    if len(unprintable) > len(head[:8192]) / 20 or not head.strip("\0"):
        raise InputError(f"{member.name} is binary data in no format that can be read.")
    if forced:
        return patterns[0]
    found = (
        json_documents.recognise(head)
        or directives.recognise(head)
        or best_pattern(pl.Series(re.split(r"[\r\n]+", head, maxsplit=200)[:200], dtype=pl.String), patterns)
        or delimited.recognise(head, whole=len(member.head) < HEAD_BYTES)
    )
    if not found:
        raise UnknownTextError(
            f"{member.name} is text in no known format: give a pattern with named groups for time, user and action."
        )
    return found


def best_pattern(lines: pl.Series, patterns: Sequence[Pattern], share: float = 0.3) -> Pattern | None:
    """The first pattern that matches nearly as many lines as any, for the particular ones come first."""
    lines = lines.filter(lines.str.strip_chars() != "")
    matches = [each.matches(lines) for each in patterns]
    enough = max(1, share * len(lines), 0.6 * max(matches, default=0))
    return next((each for each, count in zip(patterns, matches, strict=True) if count >= enough), None)
