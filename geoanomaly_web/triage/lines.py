"""Events as a page shows them: the raw text, in which every value is a link to what else it touched."""

import re
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from urllib.parse import urlencode

import polars as pl
from django.urls import reverse
from django.utils.html import escape, format_html, format_html_join
from django.utils.safestring import SafeString, mark_safe

from detectors.core.schema import FIELD
from detectors.core.text import printable

LONGEST_SHOWN = 4_000


@dataclass(frozen=True)
class Line:
    time: datetime | None
    raw: SafeString
    action: SafeString
    fields: SafeString
    weight: int  # 0 for context
    failed: bool
    is_cut: bool


def lines_of(events: pl.DataFrame, source_id: int) -> list[Line]:
    pivot = reverse("triage:pivot", args=[source_id])
    columns = ["entity", "action", *(name for name in events.columns if name.startswith(FIELD))]
    return [_line(event, columns, pivot) for event in events.iter_rows(named=True)]


def spelt(value: object) -> str:
    return f"{value:.15g}" if isinstance(value, float) else str(value)


def visible(text: str) -> str:
    """Line breaks and tabs stay; what could hide or reorder text is spelt out."""
    return (
        text if text.isprintable() else re.sub(r"[^\n\t]+", lambda run: printable(run[0]), text.replace("\r\n", "\n"))
    )


def _line(event: dict[str, Any], columns: list[str], pivot: str) -> Line:
    day = {"day": event["time"].date()} if event["time"] else {}
    links = {
        column: format_html(
            '<a href="{}?{}" title="{}">{}</a>',
            pivot,
            urlencode({"field": column, "value": spelt(event[column]), **day}),
            column.removeprefix(FIELD),
            visible(spelt(event[column])),
        )
        for column in columns
        if event[column] is not None
    }
    texts = {event[column]: link for column, link in links.items() if isinstance(event[column], str)}
    fields = format_html_join(
        "",
        "<div><dt>{}</dt><dd>{}</dd></div>",
        ((visible(column.removeprefix(FIELD)), link) for column, link in links.items()),
    )
    raw = event["raw"] or ""
    marked = _marked(raw[:LONGEST_SHOWN], texts)
    return Line(
        event["time"],
        marked,
        links.get("action", SafeString()),
        fields,
        event["weight"],
        bool(event["failed"]),
        len(raw) > LONGEST_SHOWN,
    )


def _marked(raw: str, links: dict[str, SafeString]) -> SafeString:
    """Link the first place where each value stands as a word of its own, the longest values first."""
    places: list[tuple[int, int, str]] = []
    for value in sorted(filter(None, links), key=len, reverse=True):
        start = raw.find(value)
        while start >= 0 and not _is_free(raw, start, start + len(value), places):
            start = raw.find(value, start + 1)
        if start >= 0:
            places.append((start, start + len(value), value))
    pieces, done = [], 0
    for start, end, value in sorted(places):
        pieces += [escape(visible(raw[done:start])), links[value]]
        done = end
    return mark_safe("".join(pieces) + escape(visible(raw[done:])))


def _is_free(raw: str, start: int, end: int, places: list[tuple[int, int, str]]) -> bool:
    is_word = not (raw[max(start - 1, 0) : start].isalnum() or raw[end : end + 1].isalnum())
    return is_word and all(end <= taken or until <= start for taken, until, _ in places)
