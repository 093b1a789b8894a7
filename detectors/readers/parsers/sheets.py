"""Tables whose cells have types. Each row becomes a JSON object, which is also its evidence."""

import zipfile
from collections.abc import Iterator
from dataclasses import dataclass

import polars as pl

from detectors.core.errors import InputError
from detectors.readers import limits
from detectors.readers.containers import Member
from detectors.readers.parsers.base import as_records
from detectors.readers.parsers.header import find_header
from detectors.readers.parsers.json_lines import JsonLines

BATCH_CELLS = 500_000


@dataclass(frozen=True)
class Parquet(JsonLines):
    format = "parquet"

    def records(self, member: Member) -> Iterator[pl.DataFrame]:
        with member.as_file() as path:
            try:
                table = pl.scan_parquet(path, glob=False, hive_partitioning=False)
                width, number = len(table.collect_schema()), 1
                limits.require_at_most(limits.COLUMNS, width, "columns")
                table = table.with_columns(pl.selectors.binary().bin.encode("hex"))
                for rows in table.collect_batches(chunk_size=BATCH_CELLS // max(1, width)):
                    yield as_records(as_json(rows), number)
                    number += len(rows)
            except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
                raise InputError(
                    f"{member.name} is a damaged or cut Parquet file: {str(error).splitlines()[0]}."
                ) from None


@dataclass(frozen=True)
class Workbook(JsonLines):
    """The largest sheet, and every other sheet with the same columns."""

    format = "xlsx"

    def records(self, member: Member) -> Iterator[pl.DataFrame]:
        tables = [table for sheet in sheets_of(member) if len(table := with_header(sheet))]
        largest = max(tables, key=len, default=None)
        for table in tables:
            if largest is not None and table.columns == largest.columns:
                for rows in table.iter_slices(BATCH_CELLS // table.width):
                    yield as_records(as_json(rows.drop(""))).with_columns(line=rows[""])


def sheets_of(member: Member) -> list[pl.DataFrame]:
    import fastexcel

    with member.as_file() as path:
        try:
            if member.head.startswith(b"PK"):
                with zipfile.ZipFile(path) as archive:
                    size = sum(entry.file_size for entry in archive.infolist())
                limits.require_at_most(limits.SHEET_BYTES // limits.MB, size // limits.MB, "MB of sheets")
            book = fastexcel.read_excel(path.read_bytes())
            return [book.load_sheet(name, header_row=None, dtypes="string").to_polars() for name in book.sheet_names]
        except (fastexcel.FastExcelError, zipfile.BadZipFile):
            raise InputError(f"{member.name} is no workbook, or one that is damaged, cut short or locked.") from None


def with_header(sheet: pl.DataFrame) -> pl.DataFrame:
    """A sheet's rows under their header's names, with their numbers in the column that has no name."""
    sheet = sheet.select(column for column in sheet if column.null_count() < len(sheet))
    if sheet.is_empty():
        return sheet
    sheet = sheet.select(pl.all().str.replace("^1899-12-3[01] ", ""))  # a time of day falls on the calendar's day 0
    sheet = sheet.with_row_index("", 1).cast({"": pl.Int64}).filter(pl.any_horizontal(pl.exclude("").is_not_null()))
    names, start = find_header([[cell or "" for cell in row[1:]] for row in sheet.head(200).rows()], sheet.width - 1)
    sheet.columns = ["", *names]
    return sheet[start:]


def as_json(rows: pl.DataFrame) -> pl.Series:
    return rows.to_struct().struct.json_encode()
