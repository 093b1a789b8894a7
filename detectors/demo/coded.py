"""Generated events are whole numbers until the last moment: sorting those is far cheaper than sorting text."""

from datetime import UTC, datetime, time

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from detectors.core.schema import TIME
from detectors.demo.staff import Staff
from detectors.demo.world import ACTIONS, CITIES, FIRST_WITH_RESOURCE, RESOURCES, TYPICAL_BYTES

# `second` counts from the log's start, and `size` multiplies the action's typical bytes.
CODED = {
    "second": np.int32,
    "user": np.uint32,
    "action": np.uint8,
    "failed": np.uint8,
    "address": np.uint32,
    "host": np.uint32,
    "city": np.uint8,
    "resource": np.uint16,
    "size": np.float32,
}
PLACES = pl.DataFrame(CITIES).select("country", "latitude", "longitude")


def coded(**columns: ArrayLike) -> pl.DataFrame:
    """Events from arrays of one length, or from single values that hold for all of them."""
    given = {"failed": 0, "resource": 0, "size": 1} | columns
    arrays = np.broadcast_arrays(*(given[name] for name in CODED))
    return pl.DataFrame({name: array.astype(CODED[name]) for name, array in zip(CODED, arrays, strict=True)})


def spelt_out(events: pl.DataFrame, staff: Staff) -> pl.DataFrame:
    def named(column: str, names: pl.Series | list) -> pl.Expr:
        return pl.lit(pl.Series(names)).gather(pl.col(column))

    origin = int(datetime.combine(staff.start, time(), UTC).timestamp())
    typical = named("action", list(TYPICAL_BYTES))
    return events.select(
        time=((pl.col("second").cast(pl.Int64) + origin) * 1_000_000).cast(TIME),
        user=named("user", staff.names),
        action=named("action", list(ACTIONS)),
        outcome=named("failed", ["success", "failure"]),
        address=named("address", staff.addresses),
        host=named("host", staff.hosts),
        **{place.name: named("city", place) for place in PLACES},
        resource=pl.when(pl.col("action") >= FIRST_WITH_RESOURCE).then(named("resource", RESOURCES)),
        bytes=pl.when(typical > 0).then((typical * pl.col("size")).ceil().cast(pl.Int64)),
    )
