"""The items that a case or a label holds, as one JSON text that polars reads and writes in bulk."""

import polars as pl
from django.db.models import QuerySet

from detectors.core.schema import TIME

STORED = pl.Struct(
    {"start": pl.Int64, "end": pl.Int64, "record": pl.String, "row": pl.Int64, "events": pl.Int64, "score": pl.Float64}
)
SUBJECT: dict[str, pl.DataType | type[pl.DataType]] = {
    "entity": pl.String,
    "start": TIME,
    "end": TIME,
    "record": pl.String,
    "row": pl.Int64,
}
# The database spells "none" as a blank, the engine as null.
AS_ENGINE_KEYS = (pl.col("entity").replace("", None), pl.col("record").replace("", None).cast(pl.UInt64))


def encoded() -> pl.Expr:
    """Aggregates items into a `members` text."""
    members = pl.struct(*STORED.to_schema()).cast(STORED).struct.json_encode()
    return pl.format("[{}]", members.str.join(",")).alias("members")


def exploded(holders: pl.DataFrame) -> pl.DataFrame:
    """A row for each of the `members`, with the engine's keys. A holder that lists none stands for itself."""
    own = pl.struct(
        pl.col(name) if name in holders.columns else pl.lit(None).alias(name) for name in STORED.to_schema()
    ).cast(STORED)
    members = pl.col("members").replace("", "[null]").str.json_decode(pl.List(STORED))
    return (
        holders.with_columns(members)
        .explode("members")
        .with_columns(pl.col("members").fill_null(own))
        .drop(*STORED.to_schema(), strict=False)
        .unnest("members")
        .with_columns(pl.col("start", "end").cast(TIME), *AS_ENGINE_KEYS)
    )


def members_in(entity: str, members: str) -> pl.DataFrame:
    return exploded(pl.DataFrame({"entity": [entity], "members": [members]}))


def frame_of(rows: QuerySet, **columns: pl.DataType | type[pl.DataType]) -> pl.DataFrame:
    """These columns of a query."""
    return pl.DataFrame(list(rows.values_list(*columns)), schema=columns, orient="row")
