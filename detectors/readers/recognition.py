"""Tell a log's format from its first records."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace

import polars as pl

from detectors.core.errors import InputError
from detectors.core.recipe import require_one_of
from detectors.readers.columns import NOTHING, OWN, key_of, worked_out
from detectors.readers.containers import Member
from detectors.readers.formats import FORMATS, Format
from detectors.readers.mapping import Mapping
from detectors.readers.parsers import best_pattern, parser_for
from detectors.readers.parsers.base import Parser
from detectors.readers.parsers.carried import Carried
from detectors.readers.parsers.json_lines import JsonLines
from detectors.readers.parsers.pattern import Pattern, UserPattern
from detectors.readers.parsers.text import decoder_for
from detectors.readers.vocabulary import ranked

# Where exporters and shippers put the original record: as an object, or as text.
ENVELOPES = ("", "_source.", "fields.", "result.", "properties.", "detail.", "event.", "auditdata.", "json.", "data.")
CARRIERS = (
    *("_raw", "result._raw", "AuditData", "CloudTrailEvent", "message", "@message", "_source.message"),
    *("log", "properties.log", "event", "raw"),
)
# Syslog comes last, since other formats travel in it.
TEXT_FORMATS = {
    format.text: format
    for format in sorted(FORMATS.values(), key=lambda format: format.name == "authlog")
    if format.text
}


@dataclass(frozen=True)
class Layout:
    """A format as one file spells it."""

    parser: Parser
    format: Format
    envelope: str = ""

    @property
    def plain(self) -> bool:
        return self.format.entity is None

    def spelling(self, names: set[str]) -> dict[str, str]:
        """The log's own name for each name that the format uses."""
        own = {key_of(name): name for name in reversed(self.parser.names)}
        exact = set(self.parser.names)

        def spelled(name: str) -> str:
            inside = self.envelope + name
            return inside if inside in exact else own.get(key_of(inside)) or own.get(key_of(name)) or inside

        return {name: spelled(name) for name in names}

    def table(self, records: pl.DataFrame, own: list[str]) -> pl.DataFrame:
        """The records with the format's columns, and with these of the log's own under the prefix "own:"."""
        spelling = self.spelling(self.format.reads)
        table = self.parser.split(records, list(dict.fromkeys([*spelling.values(), *own])))
        present = {column.name.removeprefix(OWN): column for column in table if column.name.startswith(OWN)}
        columns = {OWN + name: present.get(spelled, NOTHING) for name, spelled in spelling.items()}
        table = table.with_columns(**columns, **{f"own:{name}": present.get(name, NOTHING) for name in own})
        for step in self.format.steps:
            table = worked_out(table, {OWN + name: expression for name, expression in step.items()})
        return table


def parser_of(member: Member, mapping: Mapping) -> Parser:
    if member.fault:
        raise member.fault
    if mapping.pattern:
        return parser_for(member, [UserPattern(patterns=(mapping.pattern,))], forced=True)
    if mapping.format:
        require_one_of("format", mapping.format, tuple(FORMATS))
    chosen = FORMATS[mapping.format].text if mapping.format else None
    try:
        parser = parser_for(member, list(TEXT_FORMATS), forced=False)
    except InputError:
        if not chosen:
            raise
        return parser_for(member, [chosen], forced=True)
    return (isinstance(parser, Pattern) and headed_table(member, parser)) or parser


def headed_table(member: Member, pattern: Pattern) -> Parser | None:
    """A header outranks a pattern, which takes the order of the fields for granted."""
    if not pattern.matches(pl.Series(decoder_for(member.head).decode(member.head[:8192]).splitlines()[:1])):
        with suppress(InputError):
            table = parser_for(member, [], forced=False)
            if marked(table) or ranked("time", list(table.names)):
                return table
    return None


def layout_of(parser: Parser, sample: pl.DataFrame, mapping: Mapping) -> Layout:
    layout = recognised(parser, sample, mapping)
    other = layout.format.other_kind
    return replace(layout, format=other) if other and other.kind == mapping.kind else layout


def recognised(parser: Parser, sample: pl.DataFrame, mapping: Mapping) -> Layout:
    fitted = parser.fitted(sample)
    plain = Layout(fitted, FORMATS[parser.format])
    # The syntax is the format, or the user has asked for a plain table.
    if not plain.plain or (mapping.format and FORMATS[mapping.format].entity is None and not mapping.columns):
        return plain
    if isinstance(parser, Pattern):
        return replace(plain, format=TEXT_FORMATS.get(parser, plain.format))
    found = [layout for layout in (carried(fitted, sample), marked(fitted)) if layout]
    if mapping.columns and set(mapping.columns) & set(fitted.names) and len(fitted.names) > 1:
        return plain
    found.sort(key=lambda layout: (layout.format.name != mapping.format, not is_digested(layout)))
    return found[0] if found else plain


def is_digested(layout: Layout) -> bool:
    """A shipper's own fields say more than the line that they were made from, unless it only passed the line on."""
    if layout.format.name != "ecs":
        return layout.format.name in ("winlogbeat", "journald")
    return not set(layout.spelling({"user.name", "source.ip", "event.action"}).values()).isdisjoint(layout.parser.names)


def marked(parser: Parser) -> Layout | None:
    """The format with the longest mark that these columns bear."""
    keys = {strict_key(name) for name in parser.names}
    matches = [
        (len(mark), Layout(parser, format, envelope))
        for envelope in ENVELOPES
        if any(name.lower().startswith(envelope) for name in parser.names)
        for format in FORMATS.values()
        for mark in format.marks
        if all(strict_key(envelope + name) in keys for name in mark)
    ]
    return max(matches, key=lambda match: match[0])[1] if matches else None


def strict_key(name: str) -> str:
    """Splunk's `_raw` and Elastic's `@timestamp` are marks, where raw and timestamp are none."""
    return "".join(re.findall(r"(?:^|\.)([_@])", name)) + key_of(name)


def carried(outer: Parser, sample: pl.DataFrame) -> Layout | None:
    carriers = {key_of(name) for name in CARRIERS}
    for column in (name for name in outer.names if key_of(name) in carriers):
        texts = outer.split(sample.head(200), [column])[OWN + column].fill_null("").str.strip_chars()
        inner: Layout | None = None
        if texts.str.starts_with("{").sum() > 0.8 * len(texts):
            inner = marked(JsonLines().fitted(texts.to_frame("raw")))
        elif pattern := best_pattern(texts, list(TEXT_FORMATS), share=0.9):
            inner = Layout(pattern.fitted(sample), TEXT_FORMATS[pattern])
        if inner:
            names = tuple(dict.fromkeys(inner.parser.names + outer.names))
            return replace(inner, parser=Carried(names, outer, column, inner.parser))
    return None
