"""Text logs, through a regular expression. Polars' engine never backtracks, and a user's pattern is timed too."""

import re
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self

import numpy as np
import polars as pl

from detectors.core.errors import InputError
from detectors.readers import limits
from detectors.readers.columns import OWN
from detectors.readers.containers import Member
from detectors.readers.parsers.base import Parser, fault
from detectors.readers.parsers.text import lines

STEP_BYTES = 1 << 15


@dataclass(frozen=True)
class Pattern(Parser):
    format = "pattern"
    patterns: tuple[str, ...] = ()  # tried in turn. A plain one for the usual lines is several times as fast.
    ignored: str | None = None  # lines that are no records, such as the second half of one
    together: str | None = None  # lines that share this pattern's group are one record

    def records(self, member: Member) -> Iterator[pl.DataFrame]:
        frames = lines(member)
        if self.ignored:
            frames = (frame.filter(~pl.col("raw").str.contains(self.ignored)) for frame in frames)
        return gathered(frames, self.together) if self.together else frames

    def fitted(self, sample: pl.DataFrame) -> Self:
        return replace(self, names=tuple(dict.fromkeys(name for each in self.patterns for name in groups_of(each))))

    def matches(self, lines: pl.Series) -> int:
        return int(
            as_written(lines).str.contains("|".join(f"(?:{without_names(each)})" for each in self.patterns)).sum()
        )

    def split(self, records: pl.DataFrame, wanted: Sequence[str]) -> pl.DataFrame:
        left, found = as_written(records["raw"]).to_frame().with_row_index("at"), []
        for pattern in self.patterns:
            groups = self.extracted(left["raw"], pattern)
            matched = groups.select(pl.any_horizontal(pl.all().is_not_null())).to_series()
            columns = [group.alias(OWN + group.name) for group in groups if group.name in wanted]
            found.append(left.select("at").with_columns(columns).filter(matched))
            if (left := left.filter(~matched)).is_empty():
                break
        table = spread(found, len(records))
        return records.with_columns(
            *table.drop("at"), fault(table["at"].is_null(), "The line does not match the format")
        )

    def extracted(self, texts: pl.Series, pattern: str) -> pl.DataFrame:
        if not (ends := re.fullmatch(r"\^(.*)\(\?P<(\w+)>\.\*\)", pattern)):
            return texts.str.extract_groups(pattern).struct.unnest()
        # The engine would walk through a last group that takes the rest; cutting off what came before is quicker.
        groups = texts.str.extract_groups(f"^(?P<{ends[2]}>{ends[1]})").struct.unnest()
        return groups.with_columns(pl.lit(texts).str.strip_prefix(pl.col(ends[2])).alias(ends[2]))


@dataclass(frozen=True)
class UserPattern(Pattern):
    """Linear time can still mean hours, as for (a?{300}){100}. So it runs in short steps, against the clock."""

    def extracted(self, texts: pl.Series, pattern: str) -> pl.DataFrame:
        texts, groups = texts.str.head(limits.PATTERN_LINE), pl.first().str.extract_groups(pattern)
        done = texts.str.len_bytes().cast(pl.Int64).cum_sum().to_numpy()
        starts = np.unique(done // STEP_BYTES, return_index=True)[1].tolist()
        steps, started = [], time.monotonic()
        for start, end in pairwise([*starts, len(texts)]):
            steps.append(texts[start:end].to_frame().select(groups).to_series())
            if time.monotonic() - started > limits.PATTERN_SECONDS * (1 + done[start] / limits.MB):
                raise limits.LimitError("The pattern is too slow: use fewer groups, and no large counts such as {100}.")
        return pl.concat(steps, rechunk=True).struct.unnest()


def as_written(raw: pl.Series) -> pl.Series:
    """Without the colours of a terminal, or the hard spaces of a paste from a page."""
    if not any(raw.str.contains(odd, literal=True).any() for odd in "\x1b\xa0"):
        return raw
    return raw.str.replace_all(r"\x1b\[[0-9;]*[mK]", "").str.replace_all("\xa0", " ")


def spread(found: list[pl.DataFrame], length: int) -> pl.DataFrame:
    """Put rows back in the places that their column `at` names, with nulls between."""
    if len(found[0]) == length:
        return found[0]
    table = pl.concat(found, how="diagonal", rechunk=True)
    places = pl.repeat(None, length, dtype=pl.UInt32, eager=True)
    return table.select(pl.all().gather(places.scatter(table["at"], pl.int_range(len(table), eager=True))))


def without_names(pattern: str) -> str:
    return re.sub(r"\(\?P<\w+>", "(?:", pattern)


def groups_of(pattern: str) -> list[str]:
    if len(pattern) > limits.PATTERN_LENGTH:
        raise InputError(f"The pattern is longer than {limits.PATTERN_LENGTH:,} characters, which is the limit.")
    try:
        groups = pl.Series([""]).str.extract_groups(pattern).struct.fields
    except pl.exceptions.PolarsError as error:
        cause = next((line for line in str(error).splitlines() if line.startswith("error: ")), str(error))
        raise InputError(f"The pattern cannot be used: {cause.removeprefix('error: ').splitlines()[0]}.") from None
    if not (names := [name for name in groups if not name.isdigit()]):
        raise InputError(r"The pattern needs named groups, such as (?P<time>\S+) (?P<user>\S+) (?P<action>.*).")
    return names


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
