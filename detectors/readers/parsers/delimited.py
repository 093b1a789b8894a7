"""CSV and its relatives. Polars splits the regular rows; only the odd ones take the slow way."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

import numpy as np
import polars as pl

from detectors.readers import limits
from detectors.readers.columns import OWN
from detectors.readers.containers import Member
from detectors.readers.parsers.base import Parser, fault
from detectors.readers.parsers.header import find_header
from detectors.readers.parsers.text import BLANK, as_text, lines
from detectors.readers.time_layouts import layout_of

SEPARATORS = ",\t;| "
CELL_LINES = 5_000  # an open quote that has not closed by then is a stray one
CACHE_BYTES = limits.MB // 2
csv.field_size_limit(limits.RECORD_BYTES)


@dataclass(frozen=True)
class Delimited(Parser):
    format = "csv"
    separator: str = ","
    preamble: int = 0  # the lines before the first row
    header: str | None = None  # its text, since joined exports repeat it

    def records(self, member: Member) -> Iterator[pl.DataFrame]:
        body = (frame.filter(pl.col("line") > self.preamble) for frame in lines(member, keep_blank=True))
        filled = ~pl.col("raw").str.contains(rf'{BLANK}|^[\s"{self.separator}]*$')
        for frame in self.with_cells_whole(body):
            yield frame.filter(filled & pl.col("raw").ne_missing(self.header))

    def with_cells_whole(self, frames: Iterator[pl.DataFrame]) -> Iterator[pl.DataFrame]:
        """Join the lines of rows whose quoted cells hold line breaks."""
        held: list[pl.DataFrame] = []
        for frame in frames:
            frame = pl.concat([*held, frame])
            raw, held = frame["raw"], []
            if not raw.str.contains('"').any():
                yield frame
                continue
            odd = (raw.str.count_matches('"', literal=True) % 2 == 1).arg_true().to_list()
            owner, closed = (np.arange(len(frame)) if odd else np.empty(0)), -1
            texts = raw.to_list() if odd else []
            for start, next_odd in zip(odd, [*odd[1:], len(raw) + CELL_LINES], strict=False):
                if start > closed and (end := self.end_of_row(texts, start, next_odd)):
                    owner[start : end + 1], closed = start, end
            if odd and odd[-1] > max(closed, len(frame) - CELL_LINES):
                frame, held = frame[: odd[-1]], [frame[odd[-1] :]]
            if closed >= 0:
                rows = frame.group_by(pl.Series("row", owner[: len(frame)]), maintain_order=True)
                frame = rows.agg(pl.first("line"), pl.col("raw").str.join("\n"), pl.max("problem")).drop("row")
            yield frame
        yield from held

    def end_of_row(self, raw: list[str], start: int, next_odd: int) -> int | None:
        """The line that closes the quote left open at `start`. A stray quote has none, and costs only its line."""
        ends = [(next_odd, True)] if next_odd - start < CELL_LINES else []
        if "_raw" in self.names:  # Splunk's free text is read as a spreadsheet would: any next quote closes it
            ends.append((start + 1, False))
        width = len(self.names)
        return next(
            (end for end, strict in ends if len(self.cells("\n".join(raw[start : end + 1]), strict)) == width), None
        )

    def cells(self, text: str, strict: bool = False) -> list[str]:
        try:
            cells = next(csv.reader([text], delimiter=self.separator, skipinitialspace=True, strict=strict))
        except (csv.Error, StopIteration):
            return []
        while len(cells) > len(self.names) and not cells[-1].strip():
            cells.pop()
        return cells

    def split(self, records: pl.DataFrame, wanted: Sequence[str]) -> pl.DataFrame:
        text = self.as_table(records["raw"])
        if (table := self.plain_table(text, len(records))) is None:
            records, text = self.made_regular(records)
            positions = [str(position) for position, name in enumerate(self.names) if name in wanted]
            table = pl.read_csv(text, separator=self.separator, infer_schema=False, columns=positions or ["0"])
        columns = {self.names[int(column.name)]: column for column in table}
        return records.with_columns(**{OWN + name: columns[name].rechunk() for name in wanted if name in columns})

    def plain_table(self, text: bytes, rows: int) -> pl.DataFrame | None:
        """Polars refuses a row with too many cells, so if the separators add up, none has too few."""
        pieces = np.array_split(np.frombuffer(text, np.uint8), len(text) // CACHE_BYTES + 1)
        separators = sum(np.count_nonzero(piece == ord(self.separator)) for piece in pieces)
        if separators == (rows + 1) * (len(self.names) - 1) and b'"' not in text and b"\r" not in text:
            with suppress(pl.exceptions.ComputeError):
                return pl.read_csv(text, separator=self.separator, infer_schema=False)
        return None

    def made_regular(self, records: pl.DataFrame) -> tuple[pl.DataFrame, bytes]:
        """The records with their problems, and a text in which every row has as many cells as the header."""
        raw, width, separator = records["raw"], len(self.names), self.separator.replace("|", r"\|")
        cell = rf'(?:[^"\r{separator}]*|"(?:[^"]|"")*")'
        if len(odd := (~raw.str.contains(f"^{cell}(?:{separator}{cell}){{{width - 1}}}$")).arg_true()):
            rows = [self.cells(row, strict=row.count('"') % 2 == 1 and "\n" not in row) for row in raw.gather(odd)]
            widths = pl.repeat(width, len(raw), eager=True).scatter(odd, [len(row) for row in rows])
            raw = raw.clone().scatter(odd, [self.quoted(row if len(row) == width else [""] * width) for row in rows])
            reason = pl.format(f"The row has {{}} cells where the header has {width}", pl.lit(widths))
            records = records.with_columns(fault(widths == 0, "The row has a stray or unclosed quote"))
            records = records.with_columns(fault(widths != width, reason))
        return records, self.as_table(raw)

    def as_table(self, raw: pl.Series) -> bytes:
        """Under a header of positions, so that no name can repeat, nor the text begin like a compressed file."""
        header = self.separator.join(map(str, range(len(self.names))))
        # Polars forgives a separator too many on a last line that has no end.
        return as_text(pl.Series([header]).append(raw).append(pl.Series([""])))

    def quoted(self, cells: list[str]) -> str:
        return self.separator.join('"' + cell.replace('"', '""') + '"' for cell in cells)


def recognise(head: str, whole: bool) -> Delimited | None:
    """The separator that cuts the most rows into the same number of cells."""
    text_lines = re.split(r"\r\n|\n" if "\n" in head else r"\r", head)
    text_lines = text_lines if whole or len(text_lines) < 2 else text_lines[:-1]
    if any(line.startswith(('{"', '[{"')) for line in text_lines[:3]):
        return None
    if sum(bool(re.match(r'\s*"[^"]*": ', line)) for line in text_lines[:200]) * 3 > len(text_lines[:200]):
        return None  # indented JSON whose start is missing
    candidates = []
    for separator in SEPARATORS:
        rows = list(islice(rows_of(text_lines, separator), 200))
        if not rows:
            continue
        widths = Counter(len(cells) for cells, _ in rows)
        width = max(widths, key=lambda width: (widths[width] * (width > 1), width))
        names, start = find_header([cells for cells, _ in rows], width)
        agreement = sum(len(cells) == width for cells, _ in rows[start:]) / max(1, len(rows) - start)
        # Prose has spaces too, and any text is one column: those two need a header and rows of numbers to count.
        if (separator == " " or width == 1) and not (start == 1 and agreement > 0.9 and has_numbers(rows[1:])):
            continue
        if not start and not is_data(rows[0][0], text_lines[0]):
            continue
        if agreement >= 0.5 or (start == len(rows) == 1):
            preamble = rows[start - 1][1] if start else 0
            parser = Delimited(names, separator, preamble, text_lines[preamble - 1] if start else None)
            candidates.append(((width > 1, separator != " ", start > 0, round(agreement, 1), width), parser))
    return max(candidates, key=lambda candidate: candidate[0])[1] if candidates else None


def is_data(cells: list[str], line: str) -> bool:
    """Without a header, only a whole cell that is a time or a number tells a table from prose with commas in it."""
    milliseconds = re.search(r"\d:\d\d,\d{3} ", line)
    return not milliseconds and any(layout_of(cell) or re.fullmatch(r"[-+\d.,eE]+", cell) for cell in cells)


def has_numbers(rows: list[tuple[list[str], int]]) -> bool:
    return any(re.fullmatch(r"-?\d[\d.:TZ+-]*", cell) for cells, _ in rows for cell in cells)


def rows_of(text_lines: list[str], separator: str) -> Iterator[tuple[list[str], int]]:
    """Each row that is not blank, with the number of its last line."""
    position = 0
    while position < len(text_lines):
        following = (text_lines[index] + "\n" for index in range(position, len(text_lines)))
        reader = csv.reader(following, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            cells, position = next(reader), position + reader.line_num
        except csv.Error:
            cells, position = text_lines[position].split(separator), position + 1
        if any(cell.strip() for cell in cells):
            yield cells, position
