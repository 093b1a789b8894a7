"""Give each group of items the id of the case that it was before."""

import polars as pl

from detectors.core.labels import matches
from detectors.tuning.cases import CASE_GAP

SPAN = ("entity", "start", "end", "record")


def with_ids(groups: pl.DataFrame, cases: pl.DataFrame) -> pl.DataFrame:
    """By overlap. Where cases merge, the oldest lives on; where one splits, its strangest part keeps the id."""
    ids: dict[int, int] = {}
    taken = set()
    pairs = matches(groups.select(SPAN), cases.select(SPAN))
    pairs = pairs.with_columns(cases.select("id", "is_gone")[pairs["label"]]).sort("item", "is_gone", "id")
    for group, case in pairs.select("item", "id").iter_rows():
        if group not in ids and case not in taken:
            ids[group] = case
            taken.add(case)
    return groups.with_columns(id=pl.Series([ids.get(group) for group in range(groups.height)], dtype=pl.Int64))


def with_links(groups: pl.DataFrame, held: pl.DataFrame) -> pl.DataFrame:
    """Name the worked case that each group would have joined."""
    worked = held.group_by("case_id").agg(pl.first("entity"), pl.min("start") - CASE_GAP, pl.max("end") + CASE_GAP)
    pairs = matches(groups.select(SPAN), worked.with_columns(record=pl.lit(None, pl.UInt64)))
    links = pairs.with_columns(case=worked["case_id"].gather(pairs["label"])).group_by("item").agg(pl.max("case"))
    return groups.with_columns(
        follows_id=pl.int_range(pl.len()).replace_strict(
            links["item"], links["case"], default=None, return_dtype=pl.Int64
        )
    )
