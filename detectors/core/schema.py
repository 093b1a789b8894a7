"""The columns of the three frames that flow through the engine: events, items and labels."""

from collections.abc import Iterable

import polars as pl

TIME = pl.Datetime("us", "UTC")

EVENT_SCHEMA = pl.Schema(
    {
        "id": pl.UInt64(),  # a stable hash of the record and its copy number
        "row": pl.Int64(),  # 0-based data row, counted across the files read together
        "time": TIME,  # null only in records and traces
        "entity": pl.String(),  # null in records that have no owner, and in context
        "action": pl.String(),  # null in records
        "failed": pl.Boolean(),  # null where the event is no attempt, or the log does not say
        "weight": pl.UInt32(),  # how many times it happened; 0 marks context, which is shown but never scored
        "sensitive": pl.Boolean(),
        "raw": pl.String(),
    }
)

# Any other watched field is a column under this prefix: String for a category, Float64 for a number.
# The prefix keeps a log's own names from clashing with ours, or from being read by polars as patterns.
FIELD = "f:"
# Fields whose meaning the features rely on. Readers give them these names, whatever the log calls them.
ADDRESS = "f:address"  # where the entity acted from
ACCOUNT = "f:account"  # the account named in a sign-in attempt, existing or not; set on sign-in attempts only
HOST = "f:host"
COUNTRY = "f:country"
USER_AGENT = "f:user agent"
RESOURCE = "f:resource"  # a path without its query, a file, an object
BYTES = "f:bytes"
LATITUDE = "f:latitude"
LONGITUDE = "f:longitude"

ITEM_SCHEMA = pl.Schema(
    {
        "entity": pl.String(),  # null for a record that has no owner
        "start": TIME,  # null where the log has no time
        "end": TIME,  # exclusive for a window; the last event's time for a record or a trace
        "record": pl.UInt64(),  # records only: the event's id
        "row": pl.Int64(),  # records only
        "events": pl.UInt32(),
        "sensitive": pl.Boolean(),
    }
)

# An item's numbers on a human scale ("x:failed password" = 14), which the plots draw and the Tune page switches.
# Each kind may add columns of its own for points and reasons. The pipeline adds `raw` and `score`.
FEATURE = "x:"

LABEL_SCHEMA = pl.Schema(
    {
        "entity": pl.String(),
        "start": TIME,
        "end": TIME,  # null: the item that holds `start`
        "record": pl.UInt64(),
        "row": pl.Int64(),
        "verdict": pl.String(),
    }
)

# A log as frames in time order, cut only at midnight UTC. It can be iterated more than once.
Events = Iterable[pl.DataFrame]


def names_under(prefix: str, frame: pl.DataFrame) -> list[str]:
    """The names of a frame's fields or features, without their prefix."""
    return [column.removeprefix(prefix) for column in frame.columns if column.startswith(prefix)]
