"""Receipts and cases as lines for a terminal. Every piece of a log's text passes through `printable`."""

import shutil
import sys
import textwrap
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

import click

from detectors.core.labels import matches
from detectors.core.recipe import zone_named
from detectors.core.text import printable
from detectors.core.words import Kind, Verdict
from detectors.readers import FORMATS, Receipt
from detectors.scanning import Scan
from detectors.tuning.priorities import TEACHING
from detectors.tuning.thresholds import one_in
from detectors.tuning.top_cases import SENSITIVE, Case, count_cases

REJECTS_SHOWN = 5
WIDEST = 120
LONGEST_NAME = 80
FAR_MOVE = 0.5


def show(lines: Iterable[str]) -> None:
    """Letters that the terminal's encoding lacks are spelt out."""
    click.echo("\n".join(lines).encode(sys.stdout.encoding, "backslashreplace").decode(sys.stdout.encoding))


def receipt_lines(receipt: Receipt) -> Iterator[str]:
    mapping = receipt.mapping
    fields: dict[str, list[str]] = {}
    for name, role in [
        *((getattr(mapping, role), role) for role in ("time", "entity", "action")),
        *mapping.roles.items(),
    ]:
        if name:
            fields.setdefault(role, []).append(name)
    facts = {
        "format": f"{FORMATS[receipt.format].title} ({receipt.format})",
        "kind": receipt.kind,
        "read": _fates(receipt),
        "span": _span(receipt.first, receipt.last, zone_named(mapping.timezone)),
        "entities": f"{receipt.entities:,}",
        "fields": "; ".join(f"{role}: {', '.join(names)}" for role, names in fields.items()),
    }
    for name, fact in facts.items():
        if fact:
            yield _wrapped(fact, f"{name:10}")
    for assumption in receipt.assumptions:
        yield _wrapped(assumption, f"{'assumed':10}")
    for reject in receipt.rejects[:REJECTS_SHOWN]:
        yield _wrapped(f"line {reject.line}: {reject.reason}: {reject.text[:WIDEST]}", f"{'rejected':10}")


def scan_lines(scan: Scan, cases: list[Case]) -> Iterator[str]:
    receipt, model, zone = scan.receipt, scan.model, zone_named(scan.model.recipe.timezone)
    noun = {Kind.ACTIVITY: "window", Kind.RECORDS: "record", Kind.TRACES: "trace"}[receipt.kind]
    noun = "active hour" if noun == "window" and model.recipe.window == "1h" else noun
    scored = [_count(scan.items.height, noun), _span(receipt.first, receipt.last, zone)]
    yield _wrapped(f"{FORMATS[receipt.format].title}, {_fates(receipt)}", "Read    ")
    yield _wrapped(", ".join(filter(None, scored)), "Scored  ")
    for note in (*receipt.assumptions, *_warnings(scan), *model.notes):
        yield _wrapped(note, "Note    ")
    opened = count_cases(scan.items, model.default_threshold)
    if model.calibrated or opened:
        line = f" at the threshold of {one_in(model.default_threshold)}" if model.calibrated else ""
        yield click.style(f"\n{_count(opened, 'case') if opened else 'No cases'}{line}", bold=True)
    for place, case in enumerate(cases):
        if not case.opened and (place == 0 or cases[place - 1].opened):
            which = " below the threshold" if model.calibrated else " of the rest" if opened else ""
            yield click.style(f"\nThe strangest{which}", bold=True)
        yield f"\n{place + 1:>2}  {_heading(case, noun, zone, model.calibrated)}"
        yield from (_wrapped(reason.text, "    - ") for reason in case.reasons)
        if case.moved_by is not None and _is_worth_naming(case, model.default_threshold):
            yield _wrapped(_lesson(scan.labels.row(case.moved_by, named=True), zone), "    ")
    if cases and opened > len(cases):
        yield f"\nSee more with --top {opened}."


def _warnings(scan: Scan) -> Iterator[str]:
    if rejects := scan.receipt.rejects:
        yield f"The first rejected line is {rejects[0].line}: {rejects[0].reason}"
    if unused := scan.labels.height - matches(scan.items, scan.labels)["label"].n_unique():
        yield f"No item of this log matches {unused:,} of the {_count(scan.labels.height, 'label')}."


def _heading(case: Case, noun: str, zone: ZoneInfo, calibrated: bool) -> str:
    several = _count(case.items, noun) if case.items > 1 else ""
    row = f"row {case.row}" if case.entity is not None and case.row is not None else ""
    parts = [
        click.style(_name(case.entity, case.row), bold=True),
        _span(case.start, case.end, zone),
        f"{several} (strangest: {row})" if several and row else several or row,
        click.style(one_in(case.score), fg="red" if case.opened else None) if calibrated else "",
        "[sensitive]" if any(reason.signal == SENSITIVE for reason in case.reasons) else "",
        f"[{case.verdict}]" if case.verdict else "",
    ]
    return "  ".join(filter(None, parts))


def _is_worth_naming(case: Case, threshold: float) -> bool:
    """A verdict nudges many cases a little. The reader is told where it opened one or moved it far."""
    is_far = abs(case.priority - case.score) >= FAR_MOVE
    return case.verdict not in TEACHING and (is_far or case.score < threshold <= case.priority)


def _lesson(label: dict[str, Any], zone: ZoneInfo) -> str:
    moved = "Raised" if label["verdict"] == Verdict.MALICIOUS else "Lowered"
    unnamed = label["entity"] is None and label["row"] is None
    name = f"record #{label['record']}" if unnamed else _name(label["entity"], label["row"])
    judged = ", ".join(filter(None, [name, _span(label["start"], label["start"], zone)]))
    return f"{moved} by the {label['verdict']} verdict on {judged}"


def _name(entity: str | None, row: int | None) -> str:
    name = f"row {row}" if entity is None else printable(entity)
    return name if len(name) <= LONGEST_NAME else f"{name[:LONGEST_NAME]}..."


def _fates(receipt: Receipt) -> str:
    fates = (f"{getattr(receipt, fate):,} {fate}" for fate in ("accepted", "rejected", "duplicates", "skipped"))
    return f"{_count(receipt.read, 'record')}: {', '.join(fate for fate in fates if not fate.startswith('0'))}"


def _span(start: datetime | None, end: datetime | None, zone: ZoneInfo) -> str:
    if start is None or end is None:
        return ""
    start, end = start.astimezone(zone), end.astimezone(zone)
    since, until = f"{start:%Y-%m-%d %H:%M}", f"{end:%Y-%m-%d %H:%M}"
    return f"{since} {end:%Z}" if since == until else f"{since} to {until.removeprefix(since[:11])} {end:%Z}"


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _wrapped(text: str, lead: str) -> str:
    width = min(shutil.get_terminal_size((WIDEST, 0)).columns, WIDEST)
    wrapper = textwrap.TextWrapper(width, lead, " " * len(lead), break_on_hyphens=False, break_long_words=False)
    return wrapper.fill(printable(text))
