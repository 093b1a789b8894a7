"""Find and count the runs of consecutive calls in many traces at once."""

from dataclasses import dataclass, replace
from hashlib import blake2b
from itertools import pairwise
from typing import Self

import numpy as np
import polars as pl
from scipy import sparse

BLOCK_CALLS = 1 << 19
MOST_RUNS = 1 << 16  # of each length; the rarest beyond this count as unseen
LEAST_SPARE, MOST_SPARE = 16, 4096
START, END = "(start)", "(end)"
STIR = np.uint64(0x9E3779B97F4A7C15)
TABLE = pl.Schema({"key": pl.UInt64, "text": pl.String, "holders": pl.Int64, "count": pl.Int64})
ARROW = " → "


def blocks_of(calls: pl.Series) -> list[pl.Series]:
    """Whole traces, so many at a time that the work on them stays small; always at least one block."""
    block = np.cumsum(calls.list.len().to_numpy(), dtype=np.int64) // BLOCK_CALLS
    return [calls[start:stop] for start, stop in pairwise([0, *np.flatnonzero(np.diff(block)) + 1, len(calls)])]


class Sequences:
    """Traces laid end to end, each between a start and an end mark."""

    def __init__(self, calls: pl.Series) -> None:
        self.sizes = calls.list.len().to_numpy().astype(np.int64) + 2
        self.ends = np.cumsum(self.sizes)
        self.trace = np.repeat(np.arange(len(calls), dtype=np.int32), self.sizes)
        every = calls.explode().drop_nulls()
        names = every.unique().cast(pl.String)
        self.names = pl.concat([pl.Series([START, END]), names])
        self.codes = np.full(len(self.trace), -1, np.int32)
        self.codes[self.ends - self.sizes], self.codes[self.ends - 1] = 0, 1
        self.codes[self.codes < 0] = every.cast(pl.Enum(names)).to_physical().cast(pl.Int32).to_numpy() + 2
        # A key comes from the name alone, so it is the same in every batch and release. No call can pass for a mark.
        digests = b"".join(blake2b(name.encode(), digest_size=8).digest() for name in names)
        self.keys = np.concatenate([np.array([1, 2], np.uint64), np.frombuffer(digests, "<u8")])[self.codes]

    def runs(self, length: int, marked: bool) -> tuple[np.ndarray, np.ndarray]:
        """Where each run starts, and its key. Marked runs may hold the start or the end of their trace."""
        count = max(len(self.keys) - length + 1, 0)
        keys = self.keys[:count]
        for step in range(1, length):
            keys = (keys ^ keys >> np.uint64(29)) * STIR + self.keys[step : step + count]
        whole = self.trace[:count] == self.trace[length - 1 :]
        if not marked:
            whole &= (self.codes[:count] > 1) & (self.codes[length - 1 :] > 1)
        return np.flatnonzero(whole), keys[whole]

    def text(self, start: int, length: int) -> str:
        return ARROW.join(self.names[code] for code in self.codes[start : start + length].tolist())

    def texts(self, starts: np.ndarray, length: int) -> pl.Series:
        calls = [self.names.gather(self.codes[starts + step]) for step in range(length)]
        return pl.select(pl.concat_str(calls, separator=ARROW)).to_series()


@dataclass(frozen=True)
class Runs:
    """The runs of one length that a baseline holds: a coordinate for each, then spare ones for unseen runs."""

    length: int
    marked: bool
    table: pl.DataFrame
    spare: int

    @classmethod
    def empty(cls, length: int, marked: bool) -> Self:
        return cls(length, marked, TABLE.to_frame(), LEAST_SPARE)

    @property
    def width(self) -> int:
        return len(self.table) + self.spare

    def with_those_of(self, sequences: Sequences) -> Self:
        starts, keys = sequences.runs(self.length, self.marked)
        found = (
            pl.DataFrame({"key": keys, "start": starts, "trace": sequences.trace[starts]})
            .group_by("key")
            .agg(pl.col("start").first(), holders=pl.col("trace").n_unique(), count=pl.len())
        )
        found = found.with_columns(text=sequences.texts(found["start"].to_numpy(), self.length))
        table = (
            pl.concat([self.table, found.select(*TABLE).cast(TABLE)])
            .group_by("key")
            .agg(pl.col("text").first(), pl.col("holders", "count").sum())
            .sort("holders", "key", descending=True)
            .head(MOST_RUNS)
        )
        # A new trace may be as unlike the baseline as its longest trace is long, or as it has runs.
        spare = min(int(sequences.sizes.max(initial=0)), len(table), MOST_SPARE)
        return replace(self, table=table, spare=max(self.spare, spare))

    @property
    def is_full(self) -> bool:
        return len(self.table) == MOST_RUNS

    def locate(self, sequences: Sequences) -> tuple[np.ndarray, np.ndarray]:
        """Where each run starts, and its coordinate."""
        starts, keys = sequences.runs(self.length, self.marked)
        known = self.table.select("key").with_row_index()
        found = pl.DataFrame({"key": keys}).join(known, "key", "left", maintain_order="left")
        columns = found["index"].cast(pl.Int32).fill_null(-1).to_numpy(writable=True)
        if (unseen := columns < 0).any():
            # Each trace's unseen runs take the spare coordinates in turn, so its distance to the baseline is exact.
            strangers = pl.DataFrame({"key": keys[unseen], "trace": sequences.trace[starts[unseen]]})
            turn = strangers.select(pl.col("key").rank("dense").over("trace") - 1).to_series().to_numpy()
            columns[unseen] = len(self.table) + turn % self.spare
        return starts, columns

    def counts(self, sequences: Sequences) -> sparse.csr_array:
        starts, columns = self.locate(sequences)
        firsts = np.searchsorted(starts, np.append(0, sequences.ends)).astype(np.int32)
        counts = sparse.csr_array((np.ones(len(starts), np.float32), columns, firsts), (len(firsts) - 1, self.width))
        counts.sum_duplicates()
        return counts
