"""Count a column's distinct values batch by batch, up to a limit."""

import polars as pl

from detectors.readers import limits


class Distinct:
    def __init__(self, what: str, limit: int) -> None:
        self.what, self.limit = what, limit
        self.hashes = pl.Series(dtype=pl.UInt64)  # a text would keep its whole batch in memory
        self.counted = 0

    def add(self, values: pl.Series) -> None:
        self.hashes.append(values.unique(maintain_order=True).drop_nulls().hash())
        # Counting only when they have doubled keeps the work in step with the log's length.
        if len(self.hashes) > 2 * self.counted:
            self.count()

    def count(self) -> int:
        self.hashes = self.hashes.unique()
        self.counted = len(self.hashes)
        limits.require_at_most(self.limit, self.counted, f"distinct {self.what}")
        return self.counted
