"""The head of the queue, each case with the reasons of its weightiest items."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

import polars as pl

from detectors.core.reasons import Reason
from detectors.tuning.cases import group_cases, runners_up

ITEMS_EXPLAINED = 5
MOST_REASONS = 4
SLIGHT_SHARE = 0.1
SENSITIVE = "sensitive"
Explain = Callable[[pl.DataFrame], list[list[Reason]]]


@dataclass(frozen=True)
class Case:
    entity: str | None
    row: int | None  # of its strangest record
    start: datetime | None
    end: datetime | None
    items: int
    score: float
    priority: float
    opened: bool  # False below the threshold
    verdict: str | None
    moved_by: int | None  # the row of the labels whose verdict changed its priority
    reasons: list[Reason]


def top_cases(items: pl.DataFrame, threshold: float, count: int, explain: Explain) -> list[Case]:
    """Verdicts and sensitive actions can open a case as the score does. Too few are topped up from below the line."""
    keys = _keys(items, threshold)
    cases = group_cases(keys, keys["opened"]).sort("priority", descending=True, maintain_order=True)
    members = cases.group_by("case", maintain_order=True).agg("item").head(count)["item"].to_list()
    if len(members) < count:
        rest = keys.filter(~pl.col("opened")).top_k(1000 * count, by=["priority", "item"], reverse=[False, True])
        rest = rest.sort("priority", "item", descending=[True, False])
        members += [[item] for item in runners_up(rest, cases, count - len(members))["item"]]
    reasons = iter(explain(items[[item for rows in members for item in rows[:ITEMS_EXPLAINED]]]))
    return [
        _case(items[rows], keys["opened"][rows[0]], [next(reasons) for _ in rows[:ITEMS_EXPLAINED]]) for rows in members
    ]


def count_cases(items: pl.DataFrame, threshold: float) -> int:
    keys = _keys(items, threshold)
    return group_cases(keys, keys["opened"])["case"].n_unique()


def _keys(items: pl.DataFrame, threshold: float) -> pl.DataFrame:
    opens = pl.max_horizontal("score", "priority") >= threshold
    return items.select("entity", "start", "priority", opened=opens).with_row_index("item")


def _case(items: pl.DataFrame, opened: bool, reasons: list[list[Reason]]) -> Case:
    summary = items.select(
        pl.first("entity", "row", "priority", "verdict", "moved_by"),
        pl.min("start"),
        pl.max("end", "score"),
        items=pl.len(),
    )
    return Case(**summary.row(0, named=True), opened=opened, reasons=merged_reasons(reasons))


def merged_reasons(reasons: list[list[Reason]]) -> list[Reason]:
    """Every item's first reason, then their second ones, and so on, without saying the same sort of thing twice."""
    ranked = sorted(((place, reason) for own in reasons for place, reason in enumerate(own)), key=lambda pair: pair[0])
    distinct: dict[tuple[str, str], Reason] = {}
    for place, reason in ranked:
        if place == 0 or reason.share >= SLIGHT_SHARE or reason.signal == SENSITIVE:
            distinct.setdefault((reason.signal, reason.subject), reason)
    # A sensitive action may be all that opened the case, however ordinary it was.
    return [
        reason for place, reason in enumerate(distinct.values()) if place < MOST_REASONS or reason.signal == SENSITIVE
    ]
