"""An event's id is a hash of its record plus its copy number in its file, so overlapping exports agree on it."""

import numpy as np
import polars as pl


def with_ids(events: pl.DataFrame, has_ids: bool, earlier: pl.DataFrame | None = None) -> pl.DataFrame:
    """`earlier` holds the `member` and `digest` of events that came before these in the same files."""
    keys = events.select("member", "digest")
    before = 0 if earlier is None else len(earlier)
    if earlier is not None:
        keys = pl.concat([earlier.select(keys.columns), keys])
    copies = pl.zeros(len(keys), pl.UInt32, eager=True)
    ordered = np.sort(keys["digest"].to_numpy())
    if not has_ids and len(twice := ordered[1:][ordered[1:] == ordered[:-1]]):
        repeated = keys.with_row_index("at").filter(pl.col("digest").is_in(pl.Series(twice).implode()))
        # Files come one after another, so a stable sort leaves each file's copies side by side.
        repeated = repeated.sort("digest", maintain_order=True).with_row_index("rank")
        starts = pl.any_horizontal(pl.col(key).ne_missing(pl.col(key).shift()) for key in keys.columns)
        copy = pl.col("rank") - pl.when(starts).then("rank").forward_fill()
        copies = copies.scatter(repeated["at"], repeated.select(copy).to_series())
    return events.with_columns(id=pl.col("digest") + copies[before:].cast(pl.UInt64), copy=copies[before:])
