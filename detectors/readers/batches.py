"""Files to batches of records, each with its plan. Many small files make one batch."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import chain, repeat

import polars as pl

from detectors.core.errors import InputError
from detectors.readers import limits
from detectors.readers.containers import Contents
from detectors.readers.formats import FORMATS
from detectors.readers.mapping import Mapping, Reread
from detectors.readers.parsers.base import Parser
from detectors.readers.plan import Plan, plan_for
from detectors.readers.receipt import Reject
from detectors.readers.recognition import layout_of, parser_of

FIRST_BATCH_BYTES = 4 * limits.MB  # of the first two, which a preview waits for
BATCH_BYTES = 16 * limits.MB  # large, since each call into polars has a fixed cost
BATCH_ROWS = 200_000  # which only the shortest lines reach
ROW_BYTES = 150  # about what a row's cells take, beside its text
SAMPLE_ROWS = 2_000


@dataclass
class Batches:
    contents: Contents
    mapping: Mapping
    plans: dict[Parser, Plan | InputError] = field(default_factory=dict)
    main: Plan | None = None
    unread: list[Reject] = field(default_factory=list)  # files in a folder or an archive that gave nothing, or not all

    def __iter__(self) -> Iterator[tuple[pl.DataFrame, Plan]]:
        for records, parser, alone in self.gathered():
            if parser not in self.plans:
                self.plans[parser] = self.planned(records, parser, alone)
            if isinstance(plan := self.plans[parser], Plan):
                yield from ((rows, plan) for rows in records.iter_slices(BATCH_ROWS))
            else:
                for name in records["file"].unique(maintain_order=True):
                    self.set_aside(name, plan, alone)

    def planned(self, records: pl.DataFrame, parser: Parser, alone: bool) -> Plan | InputError:
        mapping = self.main.mapping if self.main else self.mapping
        try:
            sample = sample_of(records)
            self.prefer_known_format(parser, sample)
            layout = layout_of(parser, sample, mapping)
            expected = FORMATS[mapping.format] if mapping.format else layout.format
            if layout.format.name != expected.name and not (layout.plain and expected.entity is None):
                if self.main or mapping.kind or mapping.roles or not alone:
                    raise InputError(
                        f"{records['file'][0]} is {layout.format.title}, but {expected.title} was expected."
                    )
                layout = replace(layout, format=expected)
            plan = plan_for(layout, sample, mapping)
            plan.require_usable()
        except InputError as error:
            return error
        self.main = self.main or plan
        return plan

    def prefer_known_format(self, parser: Parser, sample: pl.DataFrame) -> None:
        """A product's other files may come first, as Zeek's capture_loss.log does before conn.log."""
        first = self.main and self.main.layout
        beside_a_guess = first and first.plain and type(first.parser) is type(parser) and not self.mapping.format
        if beside_a_guess and not (layout := layout_of(parser, sample, self.mapping)).plain:
            raise Reread(format=layout.format.name)

    def gathered(self) -> Iterator[tuple[pl.DataFrame, Parser, bool]]:
        sizes = chain([FIRST_BATCH_BYTES] * 2, repeat(BATCH_BYTES))
        held, room, last = list[pl.DataFrame](), float(next(sizes)), None
        for records, parser, alone in self.records():
            if last and (room <= 0 or last != (parser, alone)):
                yield pl.concat(held, rechunk=True), *last
                held, room = [], next(sizes)
            held.append(records)
            room, last = room - records.estimated_size() - ROW_BYTES * len(records), (parser, alone)
        if last:
            yield pl.concat(held, rechunk=True), *last

    def records(self) -> Iterator[tuple[pl.DataFrame, Parser, bool]]:
        for number, member in enumerate(self.contents):
            if not member.fault and not member.head.strip(b" \t\r\n\xef\xbb\xbf") and len(member.head) < 4096:
                continue
            try:
                parser = parser_of(member, self.mapping)
                place = {
                    "member": pl.lit(number, pl.UInt32),
                    "file": pl.lit(member.name.encode(errors="replace").decode()),
                }
                for records in parser.records(member):
                    if len(records):
                        yield records.with_columns(**place), parser, member.alone
            except InputError as error:
                self.set_aside(member.name, error, member.alone)

    def set_aside(self, name: str, error: InputError, alone: bool) -> None:
        if alone or isinstance(error, limits.LimitError):
            raise error
        if (reject := Reject(0, str(error).removesuffix("."), "", name)) not in self.unread[-1:]:
            self.unread.append(reject)


def sample_of(records: pl.DataFrame) -> pl.DataFrame:
    sound = records.filter(pl.col("problem").is_null())
    if sound.is_empty():
        raise InputError(f"No record of {records['file'][0]} could be read. {records['problem'][0]}.")
    return sound.gather_every(len(sound) // SAMPLE_ROWS + 1)
