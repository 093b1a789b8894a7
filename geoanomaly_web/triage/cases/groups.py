"""Decide what becomes of each item, and gather the items into the cases that the queue should have."""

from collections.abc import Sequence
from datetime import timedelta

import polars as pl

from detectors import pipeline
from detectors.core.labels import INSTANT, label_of, matches
from detectors.core.schema import LABEL_SCHEMA
from detectors.core.words import Kind
from detectors.tuning.cases import group_cases, runners_up
from geoanomaly_web.triage.cases.pool import KEY, Pool
from geoanomaly_web.triage.models import Case, Rule

BELOW_THE_LINE = 10
MOST_RAISED = 20  # items that verdicts alone hold in the queue at a time, or finding attacks would only lengthen it
Status, Cause = Case.Status, Case.Cause


def ranked_items(pool: Pool, labels: pl.DataFrame, feedback: bool) -> pl.DataFrame:
    """The pool's keys with `priority`, the label that moved it, and any `verdict` given outside a case."""
    lessons = labels if feedback else labels.clear()
    ranks = pipeline.prioritise(pool.model, pool.items, lessons.select(LABEL_SCHEMA.names()))
    items, loose = pool.keys(), labels.filter(pl.col("case_id").is_null())
    if pool.model.recipe.kind != Kind.TRACES:
        # A label on a whole entity teaches, but must not close every case that the entity will ever have.
        loose = loose.filter(pl.any_horizontal(pl.col("start", "record", "row").is_not_null()))
    return items.with_columns(
        priority=ranks["priority"],
        moved_by_id=lessons["id"].gather(ranks["moved_by"]),
        verdict=loose["verdict"].gather(label_of(items, loose)),
    )


def with_holders(items: pl.DataFrame, held: pl.DataFrame, kind: Kind) -> pl.DataFrame:
    """Add the worked case that is each item's `holder`.

    An item that has grown far past what the analyst saw, as an hour that was still open can, is held no longer.
    """
    pairs = matches(items.drop("row"), held.select(LABEL_SCHEMA.keys() & set(held.columns)))
    now, then = items[pairs["item"]], held[pairs["label"]]
    is_same = now["start"].eq_missing(then["start"]) & (now["end"].eq_missing(then["end"]) | (kind == Kind.TRACES))
    is_far_larger = (now["events"] >= 2 * then["events"]) | (now["unaided"] >= then["score"] + 1)
    has_grown = is_same & (now["events"] > then["events"]) & is_far_larger
    holders = pairs.with_columns(holder=then["case_id"]).filter(~has_grown).group_by("item").agg(pl.max("holder"))
    return items.join(holders, on="item", how="left", maintain_order="left")


def placed_items(pool: Pool, items: pl.DataFrame, rules: Sequence[Rule]) -> pl.DataFrame:
    """The items that belong in a case, each with its `status` and the rule that hides it."""
    is_free, is_judged = pl.col("holder").is_null(), pl.col("verdict").is_not_null()
    passes = pl.col("unaided") >= pool.threshold
    flagged = items.filter(passes | ~is_free)
    rest = items.filter(~passes, is_free, ~is_judged).top_k(100 * BELOW_THE_LINE, by=["priority", "item"])
    flagged, rest = (
        part.with_columns(rule_id=pool.suppressor.hiding(pool.items, part["item"], rules)) for part in (flagged, rest)
    )
    rest, is_shown = rest.sort("priority", "item", descending=True), pl.col("rule_id").is_null()
    is_raised = (pl.col("priority") >= pool.threshold) & (is_shown.cum_sum() <= MOST_RAISED)
    flagged, candidates = pl.concat([flagged, rest.filter(is_raised)]), rest.filter(~is_raised, is_shown)
    status = (
        pl.when(is_judged & is_free)
        .then(pl.lit(Status.JUDGED.value))
        .when(pl.col("rule_id").is_not_null())
        .then(pl.lit(Status.SUPPRESSED.value))
        .otherwise(pl.lit(Status.OPEN.value))
    )
    flagged = flagged.with_columns(status=status)
    below = runners_up(candidates, flagged.filter(is_free, status=Status.OPEN.value), BELOW_THE_LINE)
    return pl.concat([flagged, below.with_columns(status=pl.lit(Status.BELOW.value))])


def groups_of(pool: Pool, items: pl.DataFrame) -> pl.DataFrame:
    """A row for each case that these items make. `item` lists its items, strangest first."""
    parts = items.partition_by("status", "verdict", "rule_id") or [items]
    numbered = pl.concat(
        group_cases(part, pl.repeat(True, part.height, eager=True)).with_columns(pl.col("case") * len(parts) + number)
        for number, part in enumerate(parts)
    )
    is_flagged, is_ownerless = pl.col("unaided") >= pool.threshold, pl.col("entity").is_null()
    # polars may change its hashes, and that would only have the findings written once more.
    seen = pl.struct(*KEY, "row", "events", "score", "status", "verdict", "rule_id", model=pl.lit(pool.trained.key))
    groups = (
        numbered.sort("unaided", "item", descending=[True, False])
        .with_columns(digest=seen.hash(), end=pl.col("end") + _margin(pool))
        .group_by("case")
        .agg(
            pl.first("entity", "record", "row", "status", "verdict", "rule_id", "unaided"),
            pl.min("start"),
            pl.max("end", "score"),
            pl.col("digest").bitwise_xor(),
            *ranks(),
            "item",
            items=pl.len(),
            events=(pl.col("events").cast(pl.Int64) * is_flagged).sum(),
        )
    )
    cause = (
        pl.when(pl.col("score") >= pool.threshold)
        .then(pl.lit(Cause.SCORE.value))
        .when(is_flagged)
        .then(pl.lit(Cause.SENSITIVE.value))
        .when(pl.col("status") != Status.BELOW.value)
        .then(pl.lit(Cause.FEEDBACK.value))
        .otherwise(pl.lit(""))
    )
    groups = groups.with_columns(pl.when(is_ownerless).then(pl.col("record", "row")), cause=cause)
    digest = pl.struct("digest", "cause").hash().reinterpret(signed=True)
    return groups.with_columns(digest=digest).sort("priority", "start", "entity", descending=[True, False, False])


def ranks() -> list[pl.Expr]:
    """Aggregates a case's items into the columns that a re-rank changes. Rounding spares writes that show nothing."""
    return [
        pl.max("priority").round(2),
        (pl.max("priority") - pl.max("unaided")).round(1).alias("lift"),
        pl.col("moved_by_id").get(pl.col("priority").arg_max()),
    ]


def _margin(pool: Pool) -> timedelta:
    """A record or a trace ends on its last event; a case's end is exclusive."""
    return timedelta(0) if pool.model.recipe.kind == Kind.ACTIVITY else INSTANT
