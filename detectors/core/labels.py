"""Which items a label speaks of. Labels name records, or entities and spans, so they outlive a change of window."""

from datetime import timedelta

import polars as pl

from detectors.core.schema import LABEL_SCHEMA
from detectors.core.words import Verdict

NO_LABELS = pl.DataFrame(schema=LABEL_SCHEMA)
OUTSIDE_BASELINE = [Verdict.MALICIOUS.value, Verdict.BAD_DATA.value]
INSTANT = timedelta(microseconds=1)


def matches(items: pl.DataFrame, labels: pl.DataFrame) -> pl.DataFrame:
    """Every pair of an `item` and a `label` that speaks of it, as positions in their frames.

    A label goes by its most exact key that the items have: record, else row, else entity and span.
    """
    pairs = [pl.DataFrame(schema={"item": pl.get_index_type(), "label": pl.get_index_type()})]
    if labels.is_empty() or items.is_empty():
        return pairs[0]
    keys = items.select(items.schema.keys() & LABEL_SCHEMA.keys()).with_row_index("item")
    rest = labels.with_row_index("label")
    for key in ("record", "row"):
        if key in keys.columns and keys[key].null_count() < keys.height:
            pairs.append(keys.select("item", key).join(rest.select("label", key), on=key).select("item", "label"))
            rest = rest.filter(pl.col(key).is_null())
    return pl.concat([*pairs, _overlaps(keys, rest.filter(pl.col("entity").is_not_null()))])


def _overlaps(keys: pl.DataFrame, labels: pl.DataFrame) -> pl.DataFrame:
    """A label without a span, or an item without one, goes by its entity alone."""
    start = pl.col("start")
    end = pl.max_horizontal("end", start + INSTANT)
    spans = keys.lazy().select("item", "entity", start, end=end)
    named = labels.lazy().select("label", "entity", since=start, until=end)
    overlap = (start < pl.col("until")) & (pl.col("since") < pl.col("end"))
    return spans.join(named, on="entity").filter(overlap.fill_null(True)).select("item", "label").collect()


def label_of(items: pl.DataFrame, labels: pl.DataFrame) -> pl.Series:
    """For each item, the position of the last label that speaks of it, or null."""
    last = matches(items, labels).group_by("item").agg(pl.col("label").max())
    return pl.Series("label", dtype=last["label"].dtype).clear(items.height).scatter(last["item"], last["label"])


def verdicts_of(items: pl.DataFrame, labels: pl.DataFrame) -> pl.Series:
    """Each item's verdict, or null. A later label wins."""
    return labels["verdict"].gather(label_of(items, labels))


def in_baseline(items: pl.DataFrame, labels: pl.DataFrame) -> pl.Series:
    """Whether each item may teach what is ordinary: all but the malicious and the bad data."""
    return ~verdicts_of(items, labels).is_in(OUTSIDE_BASELINE).fill_null(False)
