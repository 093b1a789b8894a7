"""The spectrum map: a sequence becomes a sparse point, with a coordinate for each run of consecutive calls."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from typing import Self

import numpy as np
import polars as pl
from scipy import sparse

from detectors.core.archive import Tree
from detectors.core.points import Floats
from detectors.core.threads import side_by_side
from detectors.features.runs import Runs, Sequences, blocks_of

# Under `auto` the calls have norm 1, and all longer runs together have this norm. Concurrent work shuffles the order
# of calls for no bad reason, so which calls ran says more than their order.
ORDER_WEIGHT = 0.2
ROUND = 4  # blocks that are placed side by side


@dataclass(frozen=True)
class Spectrum:
    """`standard` and `none` count the runs of one length. `auto` takes every length up to it, and marks both ends."""

    mixed: bool
    traces: int
    parts: list[Runs]

    @classmethod
    def fit(cls, calls: pl.Series, map: str, length: int) -> Self:
        mixed = map == "auto"
        parts = [Runs.empty(each, marked=mixed and each > 1) for each in range(1 if mixed else length, length + 1)]
        for block in blocks_of(calls):
            sequences = Sequences(block)
            parts = [part.with_those_of(sequences) for part in parts]
        return cls(mixed, len(calls), parts)

    @property
    def edges(self) -> np.ndarray:
        """Where each part's coordinates begin, and where the last one's end."""
        return np.cumsum([0, *(part.width for part in self.parts)])

    def points(self, calls: pl.Series, order_weight: float = ORDER_WEIGHT) -> sparse.csr_array:
        def place(block: pl.Series) -> sparse.csr_array:
            sequences = Sequences(block)
            counts = [part.counts(sequences) for part in self.parts]
            if self.mixed:
                for part, held in zip(self.parts, counts, strict=True):
                    self.weigh(part, held, 1 if part.length == 1 else order_weight / np.sqrt(len(self.parts) - 1))
            return sparse.hstack(counts, format="csr")

        blocks = blocks_of(calls)
        rounds = (side_by_side(place, blocks[first : first + ROUND]) for first in range(0, len(blocks), ROUND))
        most = len(self.parts) * (int(calls.list.len().cast(pl.Int64).sum()) + len(calls))
        return stacked(chain.from_iterable(rounds), most, self.edges[-1])

    def weigh(self, part: Runs, counts: sparse.csr_array, norm: float) -> None:
        """In place: roots tame long loops, rare runs weigh more, and long and short traces get the same norm."""
        weights = np.sqrt(counts.data) * self.rarity(part)[counts.indices]
        rows = np.repeat(np.arange(counts.shape[0]), np.diff(counts.indptr))
        counts.data[:] = weights * norm / np.sqrt(np.bincount(rows, weights * weights))[rows]

    def rarity(self, part: Runs) -> Floats:
        holders = np.pad(part.table["holders"].to_numpy(), (0, part.spare), constant_values=1)
        return 1 + np.log((self.traces + 1) / holders)

    def to_tree(self) -> Tree:
        return vars(self) | {"parts": [vars(part) for part in self.parts]}

    @classmethod
    def from_tree(cls, tree: Tree) -> Self:
        return cls(tree["mixed"], tree["traces"], [Runs(**part) for part in tree["parts"]])


def stacked(blocks: Iterable[sparse.csr_array], most: int, width: int) -> sparse.csr_array:
    """Blocks of at most so many values in all, without holding them twice. Room that stays unused costs no memory."""
    index = sparse.get_index_dtype(maxval=most)
    values, columns, firsts = np.empty(most, np.float32), np.empty(most, index), [np.zeros(1, index)]
    used = 0
    for block in blocks:
        values[used : used + block.nnz], columns[used : used + block.nnz] = block.data, block.indices
        firsts.append(block.indptr[1:].astype(index) + used)
        used += block.nnz
    edges = np.concatenate(firsts)
    return sparse.csr_array((values[:used], columns[:used], edges), (len(edges) - 1, width))
