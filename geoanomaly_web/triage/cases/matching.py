"""Give each group of items the id of the case that it was before."""

import polars as pl
from django.db.models import QuerySet

from detectors.core.labels import matches
from detectors.tuning.cases import CASE_GAP
from geoanomaly_web.sources.models import Source
from geoanomaly_web.triage.members import AS_ENGINE_KEYS, SUBJECT, exploded, frame_of
from geoanomaly_web.triage.models import Case

SPAN = ("entity", "start", "end", "record")
MOST_BY_NAME = 2_000


def held_items(source: Source) -> pl.DataFrame:
    """The items of the source's worked cases, as they were when each was taken up."""
    stored = frame_of(source.cases.filter(worked=True), id=pl.Int64, entity=pl.String, findings__members=pl.String)
    return exploded(stored.rename({"id": "case_id", "findings__members": "members"}))


def with_ids(groups: pl.DataFrame, untouched: QuerySet[Case], taken: pl.Series) -> pl.DataFrame:
    """By overlap. Where cases merge, the oldest lives on; where one splits, its strangest part keeps the id."""
    if groups.height <= MOST_BY_NAME:
        names, records = (
            groups["entity"].fill_null("").unique(),
            groups["record"].cast(pl.String).fill_null("").unique(),
        )
        untouched = untouched.filter(entity__in=names, record__in=records)
    cases = frame_of(untouched, id=pl.Int64, status=pl.String, **SUBJECT).filter(~pl.col("id").is_in(taken.implode()))
    cases = cases.with_columns(*AS_ENGINE_KEYS, is_gone=pl.col("status") == Case.Status.GONE.value)
    ids: dict[int, int] = {}
    given = set()
    pairs = matches(groups.select(SPAN), cases.select(SPAN))
    pairs = pairs.with_columns(cases.select("id", "is_gone")[pairs["label"]]).sort("item", "is_gone", "id")
    for group, case in pairs.select("item", "id").iter_rows():
        if group not in ids and case not in given:
            ids[group] = case
            given.add(case)
    return groups.with_columns(id=pl.Series([ids.get(group) for group in range(groups.height)], dtype=pl.Int64))


def taken_up_since(groups: pl.DataFrame, source: Source, held: pl.DataFrame) -> pl.Series:
    """Whether each group overlaps a case that an analyst has taken up since `held` was read."""
    worked = source.cases.filter(worked=True)
    late = set(worked.values_list("pk", flat=True)) - set(held["case_id"].unique())
    cases = frame_of(worked.filter(pk__in=late), **SUBJECT).with_columns(*AS_ENGINE_KEYS)
    overlapping = matches(groups.select(SPAN), cases.select(SPAN))["item"]
    return pl.int_range(groups.height, eager=True).is_in(overlapping.implode())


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
