"""JSON of any other shape (arrays, API pages, indented objects), streamed into one record a line."""

import io
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any

import ijson
import orjson
import polars as pl

from detectors.readers import limits
from detectors.readers.containers import Member
from detectors.readers.parsers.base import as_records
from detectors.readers.parsers.json_lines import TOO_DEEP, JsonLines, parsed
from detectors.readers.parsers.text import BLOCK_BYTES, TOO_LONG, blocks

# The keys under which APIs put their records.
PAGES = {"records", "items", "value", "events", "results", "hits", "data", "logs", "entries", "logevents", "rows"}
TIME_KEY = re.compile(r"(time|timestamp|date|published|created_at|\bts)$", re.IGNORECASE)


@dataclass(frozen=True)
class JsonDocuments(JsonLines):
    prefix: str = ""  # where the records are, in ijson's notation

    def records(self, member: Member) -> Iterator[pl.DataFrame]:
        found, texts = ijson.sendable_list(), list[str]()
        reader = ijson.items_coro(found, self.prefix, multiple_values=True, use_float=True)
        number, size, unfinished, problem = 1, 0, 0, None
        try:
            for block in blocks(member, 1 << 16):
                if block:
                    reader.send(block)
                size, unfinished = size + len(block), 0 if found else unfinished + len(block)
                texts += map(text_of, found)
                found.clear()
                if unfinished > limits.RECORD_BYTES:
                    problem = TOO_LONG
                    break
                if size >= BLOCK_BYTES:
                    yield as_records(texts, number)
                    number, size, texts = number + len(texts), 0, []
            else:
                reader.close()
        except (ijson.JSONError, UnicodeDecodeError) as error:
            problem = "The JSON is cut short" if "premature" in str(error) else "The JSON is broken"
        with suppress(ijson.JSONError):
            reader.close()
        texts += map(text_of, found)
        yield as_records(texts, number)
        if problem:
            yield as_records([""], number + len(texts), f"{problem}; nothing after this record could be read")


def text_of(record: Any) -> str:
    try:
        return orjson.dumps(record).decode()
    except orjson.JSONEncodeError:
        return TOO_DEEP


def recognise(head: str) -> JsonLines | None:
    first_lines = [line for line in head.lstrip().split("\n", 20)[:20] if line.strip()]
    unindented = [line for line in first_lines if line.startswith("{")]
    objects = [line for line in unindented if parsed(line)]
    opening = "".join(head.lstrip()[:200].split())
    if opening.startswith(("[{", "[]")):
        return JsonDocuments(prefix="item")
    if not (objects or opening.startswith('{"')):
        return None
    if prefix := records_prefix(objects[0] if len(objects) * 2 > len(first_lines) else head):
        return JsonDocuments(prefix=prefix)
    one_a_line = len(objects) * 2 > len(first_lines) or len(unindented) == len(first_lines) > 1
    return JsonLines() if one_a_line else JsonDocuments()


def records_prefix(text: str) -> str | None:
    """The list of objects that a page wraps. A record may hold such a list too, but it has a time of its own."""
    lists, times, scalars = list[str](), list[str](), 0
    with suppress(ijson.JSONError, UnicodeDecodeError):
        for prefix, event, _ in islice(ijson.parse(io.BytesIO(text.encode())), 5_000):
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
