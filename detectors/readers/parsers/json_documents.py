"""JSON of any other shape (arrays, API pages, indented objects), streamed into one record a line."""

import io
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, islice, zip_longest
from typing import Any

import ijson
import numpy as np
import orjson
import polars as pl

from detectors.readers import limits
from detectors.readers.containers import Member
from detectors.readers.parsers.base import as_records
from detectors.readers.parsers.json_lines import NOT_NUMBERS, TOO_DEEP, JsonLines, leaves, parsed, too_deep
from detectors.readers.parsers.text import BLOCK_BYTES, blocks, lines, whole_lines

# The keys under which APIs put their records.
PAGES = {"records", "items", "value", "events", "results", "hits", "data", "logs", "entries", "logevents", "rows"}
NOT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{}'))
AROUND = b"[], \t\r\n`"  # what stands between the objects of an array
LINE_PREFIX = r"^(?:\x1e|[0-9-]{10}T[0-9:.]+Z )\{"
UNREADABLE = (ijson.JSONError, UnicodeError, ArithmeticError)
TIME_KEY = re.compile(r"(time|timestamp|date|published|created_at|\bts)$", re.IGNORECASE)


@dataclass(frozen=True)
class JsonRows(JsonLines):
    """An array with one object a line. Read by the line, a broken object costs no other."""

    def records(self, member: Member) -> Iterator[pl.DataFrame]:
        for frame in lines(member):
            yield frame.with_columns(pl.col("raw").str.strip_chars("[], \t")).filter(pl.col("raw") != "")


@dataclass(frozen=True)
class IndentedArray(JsonLines):
    """Its indentation shows where each object begins, so here too a broken one costs no other."""

    indent: str = ""

    def records(self, member: Member) -> Iterator[pl.DataFrame]:
        opening, rest, number = f"\n{self.indent}{{".encode(), b"", 1
        for block in chain(blocks(member), [opening]):
            *whole, rest = (rest + block).split(opening)
            limits.require_at_most(limits.DOCUMENT_BYTES // limits.MB, len(rest) // limits.MB, "MB in one record")
            # What comes before the first object is only the array's bracket.
            texts = [text for piece in whole if piece.strip(AROUND) for text in compacted(b"{" + piece.rstrip(AROUND))]
            yield as_records(texts, number)
            number += len(texts)


def compacted(objects: bytes) -> list[str]:
    """What is broken is kept as it is, to be rejected with its text."""
    try:
        return [text_of(each) for each in orjson.loads(b"[" + objects + b"]")]
    except orjson.JSONDecodeError:
        text = " ".join(objects.decode().replace("\0", " ").split())
        return [text_of(mended) if (mended := parsed(text)) else text]


@dataclass(frozen=True)
class PrefixedLines(JsonLines):
    """One object a line, behind CloudWatch's time of arrival or the separator of RFC 7464."""

    def records(self, member: Member) -> Iterator[pl.DataFrame]:
        return (frame.with_columns(pl.col("raw").str.replace(LINE_PREFIX, "{")) for frame in lines(member))


@dataclass(frozen=True)
class JsonDocuments(JsonLines):
    prefix: str = ""  # where the records are, in ijson's notation; nowhere, if each document must be read whole
    noted: bool = False  # it begins with a comment or a fence

    def records(self, member: Member) -> Iterator[pl.DataFrame]:
        texts, number, size, problem = list[str](), 1, 0, None
        try:
            for value in self.values(member):
                for text in map(text_of, [value] if self.prefix else records_in(value)):
                    texts.append(text)
                    size += len(text)
                    if size >= BLOCK_BYTES:
                        yield as_records(texts, number)
                        texts, number, size = [], number + len(texts), 0
        except UNREADABLE as error:
            cause = "is cut short" if "premature" in str(error) else "is broken"
            problem = f"The JSON {cause}; nothing after this point could be read"
        yield as_records(texts, number)
        if problem:
            yield as_records([""], number + len(texts), problem)

    def values(self, member: Member) -> Iterator[Any]:
        found = ijson.sendable_list()
        reader = ijson.items_coro(found, self.prefix, multiple_values=True)
        unfinished = 0
        try:
            pieces = map(without_notes, whole_lines(member)) if self.noted else blocks(member, 1 << 18)
            for block in shallow(filter(None, pieces)):
                reader.send(NOT_NUMBERS.sub(rb"\1null", block) if b"NaN" in block or b"Infinity" in block else block)
                unfinished = 0 if found else unfinished + len(block)
                limits.require_at_most(limits.DOCUMENT_BYTES // limits.MB, unfinished // limits.MB, "MB in one record")
                yield from found
                found.clear()
            reader.close()
        except UNREADABLE:
            yield from found
            raise
        yield from found


def without_notes(text: bytes) -> bytes:
    return re.sub(rb"(?m)^[ \t]*(?:```|//|#|/\*).*", b"", text)


def shallow(blocks: Iterable[bytes]) -> Iterator[bytes]:
    """Stop at absurd nesting before ijson sees it, since its memory grows with the square of the depth."""
    depth, in_string, escape = 0, 0, b""
    for block in blocks:
        plain = (escape + block).replace(b"\\\\", b"").replace(b'\\"', b"")
        pieces = plain.translate(None, NOT_STRUCTURE).split(b'"')
        brackets = np.frombuffer(b"".join(pieces[in_string::2]), np.uint8)
        depths = np.cumsum(np.r_[depth, np.where(np.isin(brackets, list(b"[{")), 1, -1)])
        limits.require_at_most(limits.DOCUMENT_DEPTH, depths.max(), "levels of nesting")
        depth, in_string, escape = depths[-1], (in_string + len(pieces) - 1) % 2, b"\\" * plain.endswith(b"\\")
        yield block


def records_in(document: Any) -> Iterable[Any]:
    """A document is one record, unless it is a table: by rows under a header, by columns, or by key."""
    match document:
        case {"tables": [dict() as table]}:
            return records_in(table)
        case (
            {"columns": [*names], "data": [*rows]}
            | {"columns": [*names], "rows": [*rows]}
            | {"fields": [*names], "rows": [*rows]}
            | [[*names], *rows]
        ) if all(isinstance(row, list) for row in rows):
            keys = [str(name.get("name") if isinstance(name, dict) else name) for name in names]
            return (dict(zip(keys, row, strict=False)) for row in rows)
        case dict() if len(document) > 1 and all(isinstance(each, list) for each in document.values()):
            return (dict(zip(document, row, strict=True)) for row in zip_longest(*document.values()))
        case dict() if len(document) > 1 and all(isinstance(each, dict) and each for each in document.values()):
            first, second, *_ = document.values()
            if all(key.isdigit() for key in first):
                return ({name: column.get(key) for name, column in document.items()} for key in first)
            if first.keys() & second.keys():
                return document.values()
    return [document]


def text_of(record: Any) -> str:
    try:
        return orjson.dumps(record, default=float).decode()
    except orjson.JSONEncodeError:  # a whole number past 64 bits, or deep nesting
        return TOO_DEEP if too_deep([record]) else json.dumps(record, default=float)


def recognise(head: str) -> JsonLines | None:
    if re.match(LINE_PREFIX, head):
        first = parsed(head[head.index("{") :].partition("\n")[0]) or {}
        return PrefixedLines() if any(TIME_KEY.search(path[-1]) for path in leaves(first)) else None
    if indented := re.match(r'\s*\[\r?\n([ \t]*)\{\r?\n\1[ \t]+"', head):
        return IndentedArray(indent=indented[1])
    bare = without_notes(head.encode()).decode()
    parser = shape_of(bare)
    return replace(parser, noted=bare != head) if isinstance(parser, JsonDocuments) else parser


def shape_of(head: str) -> JsonLines | None:
    first_lines = [line for line in head.lstrip().split("\n", 20)[:20] if line.strip()]
    opening = "".join(head.lstrip()[:200].split())
    if delivery := re.match(r'\{"([Rr]ecords)":\[', opening):  # these come by the thousand
        return JsonDocuments(prefix=f"{delivery[1]}.item")
    if opening.startswith("[["):
        return JsonDocuments()
    if opening.startswith(("[{", "[]")):
        rows = [row for line in first_lines if (row := line.strip("[], \t\r"))]
        return JsonRows() if sum(bool(parsed(row)) for row in rows) * 2 > len(rows) else JsonDocuments(prefix="item")
    unindented = [line for line in first_lines if line.startswith("{")]
    objects = [line for line in first_lines if parsed(line)]
    mostly_objects = len(objects) * 2 > len(first_lines)
    if not (mostly_objects or opening.startswith('{"') or (objects and len(objects) * 2 == len(first_lines))):
        return None
    if prefix := records_prefix(objects[0] if mostly_objects else head):
        return JsonDocuments(prefix=prefix)
    several = len(first_lines) > 1 and (mostly_objects or len(unindented) == len(first_lines) or opening[0] != "{")
    return JsonLines() if several else JsonDocuments()


def records_prefix(text: str) -> str | None:
    """The list of objects that a page wraps. A record may hold such a list too, but it has a time of its own."""
    lists, times, scalars = list[str](), list[str](), 0
    with suppress(*UNREADABLE):
        for prefix, event, _ in islice(ijson.parse(io.BytesIO(text.encode()), buf_size=1024), 5_000):
            if event == "start_map" and prefix.endswith(".item") and prefix.count(".") <= 3:
                lists.append(prefix)
            elif event in ("string", "number"):
                scalars += ".item" not in prefix
                times += [prefix] if TIME_KEY.search(prefix) else []
    dated = any(".item" not in prefix for prefix in times)
    for prefix in dict.fromkeys(lists):
        usual = prefix.split(".")[-2].lower() in PAGES
        holds_times = any(time.startswith(prefix) and ".item" not in time.removeprefix(prefix) for time in times)
        if (usual and not dated and scalars < 12) or (holds_times and (not dated or lists.count(prefix) > 9)):
            return prefix
    return None
