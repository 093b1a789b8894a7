"""An event's id is a hash of its record plus its copy number in its file, so overlapping exports agree on it."""

import numpy as np
import polars as pl

NO_COPIES = pl.DataFrame(schema={"digest": pl.UInt64, "copies": pl.UInt32})


def with_ids(events: pl.DataFrame, has_ids: bool, earlier: pl.DataFrame = NO_COPIES) -> pl.DataFrame:
    """`earlier` counts the copies that came before these events in the first of their files."""
    keys = events.select("member", "digest")
    copies = pl.zeros(len(keys), pl.UInt32, eager=True)
    ordered = np.sort(keys["digest"].to_numpy())
    if not has_ids and len(twice := ordered[1:][ordered[1:] == ordered[:-1]]):
        repeated = keys.with_row_index("at").filter(pl.col("digest").is_in(pl.Series(twice).implode()))
        # Files come one after another, so a stable sort leaves each file's copies side by side.
        repeated = repeated.sort("digest", maintain_order=True).with_row_index("rank")
        starts = pl.any_horizontal(pl.col(key).ne_missing(pl.col(key).shift()) for key in keys.columns)
        copy = pl.col("rank") - pl.when(starts).then("rank").forward_fill()
        copies = copies.scatter(repeated["at"], repeated.select(copy).to_series())
    if len(earlier):
        counted = keys["digest"].replace_strict(earlier["digest"], earlier["copies"], default=0, return_dtype=pl.UInt32)
        copies += counted * (keys["member"] == keys["member"][0])
    return events.with_columns(id=pl.col("digest") + copies.cast(pl.UInt64), copy=copies)
