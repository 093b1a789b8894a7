"""Written times to UTC, with every assumption on the record."""

from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta

import polars as pl

from detectors.core.errors import InputError
from detectors.core.schema import TIME
from detectors.readers.mapping import Mapping, Reread
from detectors.readers.time_layouts import TimeLayout, layout_of

MOST_LAYOUTS = 120
SPREADSHEET_DAYS = (25_569, 73_050)  # 1970 to 2100, as spreadsheets count
LATEST = 7_258_118_400  # 2200, in seconds

Span = tuple[datetime, datetime]


@dataclass
class Clock:
    """Reads one log's times in order, remembering its layouts, its order of day and month, and its year."""

    mapping: Mapping
    written: datetime = field(default_factory=lambda: datetime.now(UTC))  # nothing in the log happened after this
    known: Span | None = None  # of the same source's earlier uploads
    years_back: int = 0  # from the latest year that the first line could be in

    def __post_init__(self) -> None:
        self.layouts: list[TimeLayout] = []
        self.counts = False  # whether its times are numbers
        self.day_first = self.mapping.day_first
        self.doubtful: str | None = None  # a date that was read day first, without proof so far
        self.first_year: int | None = None
        self.months: int | None = None  # from year 0 to the last time that had no year
        self.assumptions: dict[str, str] = {}

    def read(self, texts: pl.Series, utc: bool = False) -> pl.Series:
        """Null where a text is no time."""
        zone = "UTC" if utc else self.mapping.timezone
        times = pl.repeat(None, len(texts), dtype=TIME, eager=True)
        left = texts.to_frame("text").with_row_index("at").drop_nulls()

        def take(found: pl.Series) -> None:
            nonlocal times, left
            times = found if len(found) == len(times) == found.count() else times.scatter(left["at"], found)
            left = left.filter(found.is_null())

        for layout in self.layouts:
            if len(left):
                take(self.by_layout(left["text"], layout, zone, utc))
        if self.counts and not self.layouts:
            take(self.by_number(left["text"], zone))
        left = left.with_columns(pl.col("text").str.strip_chars(" \t\"'[]\u200e"))
        tried: set[TimeLayout] = set()
        while len(left) and (layouts := self.learn(left["text"], tried)):
            for layout in layouts:
                take(self.by_layout(left["text"], layout, zone, utc))
        if len(left):
            take(self.by_number(left["text"], zone))
            self.counts = times.count() > 0
        return times

    def learn(self, texts: pl.Series, tried: set[TimeLayout]) -> list[TimeLayout]:
        for examples in (texts.head(3), texts.gather_every(len(texts) // 300 + 1)):
            found = dict.fromkeys(layout_of(text) for text in examples.unique(maintain_order=True))
            if new := [layout for layout in found if layout and layout not in tried][: MOST_LAYOUTS - len(tried)]:
                tried.update(new)
                self.layouts = list(dict.fromkeys([*self.layouts, *new]))[:MOST_LAYOUTS]
                return new
        return []

    def by_layout(self, texts: pl.Series, layout: TimeLayout, zone: str, utc: bool) -> pl.Series:
        if layout.needs_order and self.day_first is None:
            self.settle_order(texts, layout)
        times = parsed(texts, layout, self.day_first is not False)
        if times.count() and not layout.has_year:
            times = self.with_years(times)
        if layout.offset is not None:
            return (times - layout.offset).dt.replace_time_zone("UTC")
        if times.count() and not utc:
            self.assumptions["zone"] = f"The times name no zone, and were read as {zone}."
        return in_zone(times, zone)

    def settle_order(self, texts: pl.Series, layout: TimeLayout) -> None:
        day_first, month_first = parsed(texts, layout, True), parsed(texts, layout, False)
        if day_first.count() != month_first.count():
            self.day_first = day_first.count() > month_first.count()
            if self.doubtful and not self.day_first:
                raise Reread(day_first=False)
        elif len(differing := texts.filter(day_first != month_first)):
            self.doubtful = self.doubtful or differing[0]

    def require_certainty(self) -> None:
        if self.doubtful and self.day_first is None:
            raise InputError(
                f"Dates such as {self.doubtful!r} are ambiguous: say whether the day or the month comes first."
            )

    def with_years(self, times: pl.Series) -> pl.Series:
        """Each line gets the year that puts it nearest to the line before, which carries a log over New Year."""
        month = times.dt.month().cast(pl.Int32).forward_fill().backward_fill() - 1
        if self.months is None:
            start = times.drop_nulls()[0]
            self.first_year = self.year_of(start)
            self.months = self.first_year * 12 + start.month - 1
        steps = (month.diff().fill_null(month[0] - self.months % 12) + 5) % 12 - 5
        months = (steps.cum_sum() + self.months).clip(1970 * 12, 2200 * 12)
        self.months = months[-1]
        impossible = (times.dt.ordinal_day() == 60) & (months // 12 % 4 != 0)  # 29 February
        shifts = {each: first_day(each) - first_day(2000 * 12 + each % 12) for each in months.unique()}
        dated = times.set(impossible.fill_null(False), None) + months.replace_strict(
            shifts, return_dtype=pl.Duration("us")
        )
        future = (dated > self.written.replace(tzinfo=None) + timedelta(days=2)).sum() > len(dated) / 100
        if not self.mapping.year and self.years_back < 4 and (future or (impossible.any() and not self.known)):
            raise Reread(years_back=self.years_back + 1)
        self.assumptions["year"] = f"The times name no year; the first was taken to be in {self.first_year}."
        return dated

    def year_of(self, start: datetime) -> int:
        if self.known:
            first, last = (moment.year * 12 + moment.month - 1 for moment in self.known)
            nearest = last + (start.month - 1 - last + 5) % 12 - 5
            # An export that overlaps what is known is likelier than months of silence.
            overlaps = nearest > last + 1 and nearest - 12 >= first
            return nearest // 12 - overlaps - self.years_back
        if self.mapping.year:
            return self.mapping.year
        latest = self.written + timedelta(days=2)
        return latest.year - ((start.month, start.day) > (latest.month, latest.day)) - self.years_back

    def by_number(self, texts: pl.Series, zone: str) -> pl.Series:
        numbers = texts.cast(pl.Float64, strict=False)
        if numbers.count() < len(numbers):
            numbers = texts.str.replace(r"^/Date\((\d+).*", "$1").str.replace(",", ".").cast(pl.Float64, strict=False)
        if numbers.count() and numbers.is_between(*SPREADSHEET_DAYS).all():
            self.assumptions["zone"] = f"The times are a spreadsheet's day numbers, and were read as {zone}."
            milliseconds = ((numbers - SPREADSHEET_DAYS[0]) * 86_400_000).round().cast(pl.Int64)
            return in_zone((milliseconds * 1000).cast(pl.Datetime("us")), zone)
        if not self.layouts and (numbers < 3e8).any():
            self.assumptions["start"] = "The times are small numbers, and were read as seconds from 1970."
        value = pl.lit(numbers)
        scale = (
            pl.when(value < 1e11).then(1e6).when(value < 1e14).then(1e3).when(value < 1e17).then(1.0).otherwise(1e-3)
        )
        microseconds = (value * scale).round()
        # A number among written times is a damaged one, unless it is a likely time itself.
        likely = microseconds.is_between(3e14 if self.layouts else 0, LATEST * 1e6)
        return pl.select(pl.when(likely).then(microseconds).cast(pl.Int64).cast(TIME)).to_series()


def first_day(months: int) -> date:
    return date(months // 12, months % 12 + 1, 1)


def parsed(texts: pl.Series, layout: TimeLayout, day_first: bool) -> pl.Series:
    strftime = layout.strftime(day_first)
    if not layout.has_year:
        # In a leap year, and with syslog's padded day made two digits, which polars parses much faster.
        texts, strftime = "2000 " + texts.str.replace("  ", " 0", literal=True), "%Y " + strftime.replace("  ", " ")
    times = texts.str.to_datetime(strftime, time_unit="us", strict=False, cache="%b" in strftime)
    likely = times.to_physical().is_between(0, LATEST * 10**6)
    return times if likely.all() else times.set(~likely.fill_null(True), None)


def in_zone(times: pl.Series, zone: str) -> pl.Series:
    def placed(times: pl.Series) -> pl.Series:
        return times.dt.replace_time_zone(zone, ambiguous="earliest", non_existent="null").dt.convert_time_zone("UTC")

    moments = placed(times)
    # A clock that was not put forward writes an hour that never was.
    return moments if moments.count() == times.count() else moments.fill_null(placed(times + timedelta(hours=1)))
