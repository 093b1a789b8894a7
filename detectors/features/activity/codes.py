"""Text and keys as small whole numbers. Codes follow the keys' order, so they sort alike however a log is cut."""

from typing import Any, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

Codes: TypeAlias = NDArray[np.integer[Any]]
Flags: TypeAlias = NDArray[np.bool_]


def coded(texts: pl.Series) -> tuple[pl.Series, Codes]:
    """The distinct texts, and each row's position among them: -1 for a blank."""
    if texts.dtype != pl.Categorical:
        texts = texts.cast(pl.Categorical(pl.Categories.random()))
    used = texts.unique().drop_nulls()
    distinct, numbers = used.cast(pl.String), used.to_physical().to_numpy()
    positions = np.empty((blank := int(numbers.max(initial=0)) + 1) + 1, np.int32)
    positions[numbers], positions[blank] = distinct.rank("ordinal").to_numpy() - 1, -1
    return distinct.sort(), positions[texts.to_physical().fill_null(blank).to_numpy()]


def numbered(keys: Codes) -> tuple[Codes, Codes]:
    """The distinct keys, and each row's position among them. As `np.unique`, without its slow indirect sort."""
    top, bits = int(keys.max(initial=0)), len(keys).bit_length()
    if top < 4 * len(keys):
        present = np.zeros(top + 1, bool)
        present[keys] = True
        return np.flatnonzero(present), (np.cumsum(present) - 1)[keys]
    if top.bit_length() + bits > 63:
        return np.unique(keys, return_inverse=True)
    packed = np.sort(keys.astype(np.int64) << bits | np.arange(len(keys)))
    first = firsts(ordered := packed >> bits)
    positions = np.empty(len(keys), np.int64)
    positions[packed & (1 << bits) - 1] = np.cumsum(first) - 1
    return ordered[first], positions


def firsts(keys: Codes) -> Flags:
    """Where each run of equal keys begins."""
    first = np.ones(len(keys), bool)
    np.not_equal(keys[1:], keys[:-1], out=first[1:])
    return first
