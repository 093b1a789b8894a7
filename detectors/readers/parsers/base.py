from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
import polars as pl

from detectors.readers import limits
from detectors.readers.columns import NOTHING
from detectors.readers.containers import Member


@dataclass(frozen=True)
class Parser(ABC):
    """One syntax, which many vendors may share. Files with equal parsers are parsed together."""

    format: ClassVar[str]  # what a log in this syntax is called when no vendor's format claims it
    names: tuple[str, ...] = ()

    @abstractmethod
    def records(self, member: Member) -> Iterator[pl.DataFrame]:
        """Cut a file into bounded frames of `line`, `raw` and `problem`: why a record is unusable, else null."""

    def fitted(self, sample: pl.DataFrame) -> Self:
        """This parser with `names` filled in, where only the records can tell them."""
        return self

    @abstractmethod
    def split(self, records: pl.DataFrame, wanted: Sequence[str]) -> pl.DataFrame:
        """Add those of the wanted columns that the log has, as text under the prefix OWN."""


def as_records(raw: Sequence[str] | pl.Series, first_line: int = 1, problem: str | None = None) -> pl.DataFrame:
    lines = np.arange(first_line, first_line + len(raw))
    problems = pl.Series([problem], dtype=pl.String).new_from_index(0, len(raw))
    return pl.DataFrame({"line": lines, "raw": pl.Series(raw, dtype=pl.String), "problem": problems})


def fault(condition: pl.Expr | pl.Series, reason: str | pl.Expr) -> pl.Expr:
    """Give records a problem, unless they have one."""
    text = pl.lit(reason) if isinstance(reason, str) else reason
    return pl.coalesce("problem", pl.when(condition).then(text).otherwise(NOTHING))


def distinct_names(header: Iterable[str | None]) -> tuple[str, ...]:
    names: dict[str, None] = {}
    for position, cell in enumerate(header, 1):
        limits.require_at_most(limits.COLUMNS, position, "columns")
        name = " ".join((cell or "").replace("\0", " ").split()) or f"column {position}"
        while name in names:
            name += f" {position}"
        names[name] = None
    return tuple(names)
