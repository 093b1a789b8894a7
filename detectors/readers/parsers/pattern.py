"""Text logs, through a regular expression. Polars' engine takes linear time, so no pattern can hang it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import polars as pl

from detectors.core.errors import InputError
from detectors.readers import limits
from detectors.readers.columns import OWN
from detectors.readers.containers import Member
from detectors.readers.parsers.base import Parser, fault
from detectors.readers.parsers.text import lines


@dataclass(frozen=True)
class Pattern(Parser):
    format = "pattern"
    pattern: str = ""
    ignored: str | None = None  # lines that are no records, such as the second half of one
    together: str | None = None  # lines that share this pattern's group are one record

    def records(self, member: Member) -> Iterator[pl.DataFrame]:
        frames = lines(member)
        if self.ignored:
            frames = (frame.filter(~pl.col("raw").str.contains(self.ignored)) for frame in frames)
        return gathered(frames, self.together) if self.together else frames

    def fitted(self, sample: pl.DataFrame) -> Self:
        if len(self.pattern) > limits.PATTERN_LENGTH:
            raise InputError(f"The pattern is longer than {limits.PATTERN_LENGTH:,} characters, which is the limit.")
        try:
            groups = pl.Series([""]).str.extract_groups(self.pattern).struct.fields
        except pl.exceptions.PolarsError as error:
            cause = next((line for line in str(error).splitlines() if line.startswith("error: ")), str(error))
            raise InputError(f"The pattern cannot be used: {cause.removeprefix('error: ').splitlines()[0]}.") from None
        if not (names := tuple(name for name in groups if not name.isdigit())):
            raise InputError(r"The pattern needs named groups, such as (?P<time>\S+) (?P<user>\S+) (?P<action>.*).")
        return replace(self, names=names)

    def split(self, records: pl.DataFrame, wanted: Sequence[str]) -> pl.DataFrame:
        groups = records["raw"].str.extract_groups(self.pattern).struct.unnest()
        unmatched = groups.select(pl.all_horizontal(pl.all().is_null())).to_series()
        columns = [groups[name].alias(OWN + name) for name in self.names if name in wanted]
        return records.with_columns(*columns, fault(unmatched, "The line does not match the log's format"))


def gathered(frames: Iterator[pl.DataFrame], together: str) -> Iterator[pl.DataFrame]:
    def whole(frame: pl.DataFrame) -> pl.DataFrame:
        groups = frame.group_by("key", maintain_order=True)
        return groups.agg(pl.col("line").first(), pl.col("raw").str.join("\n"), pl.col("problem").max()).drop("key")

    held: list[pl.DataFrame] = []
    for frame in frames:
        key = pl.coalesce(pl.col("raw").str.extract(together), pl.col("line").cast(pl.String))
        frame = pl.concat([*held, frame.with_columns(key=key)])
        # Records interleave a little, so the last few may go on in the next frame.
        unfinished = pl.col("key").is_in(frame["key"].tail(200).implode()) & (pl.len().over("key") < 1000)
        held = [frame.filter(unfinished)]
        yield whole(frame.filter(~unfinished))
    yield from map(whole, held)
