"""Turn groups of items into cases with their reasons."""

import hashlib
import math
from collections.abc import Iterator
from typing import Any

import polars as pl

from detectors import pipeline
from detectors.core.reasons import Reason
from detectors.core.text import printable
from detectors.tuning.top_cases import ITEMS_EXPLAINED
from geoanomaly_web.triage import members
from geoanomaly_web.triage.cases.pool import Pool
from geoanomaly_web.triage.findings import dumped, findings_from
from geoanomaly_web.triage.models import Case, Findings
from geoanomaly_web.triage.suppression import leading

COPIED = ("id", "start", "end", "row", "status", "cause", "items", "events", "score", "digest", "priority", "lift")
LINKS = ("moved_by_id", "rule_id", "follows_id")
WRITTEN = (*COPIED[1:], *LINKS, "entity", "record", "verdict", "headline", "theme", "fold", "calibrated")


def explained(pool: Pool, items: pl.DataFrame, groups: pl.DataFrame) -> Iterator[tuple[Case, Findings]]:
    """Unsaved rows. `items` are the pool's keys."""
    listed = groups.select("case", "item").explode("item")
    held = items[listed["item"]].with_columns(listed["case"], score="unaided")
    texts = held.group_by("case", maintain_order=True).agg(members.encoded())["members"]
    strangest = pool.items[groups["item"].list.head(ITEMS_EXPLAINED).explode()]
    rows = strangest.select("start", "events", pl.selectors.starts_with("x:")).iter_rows(named=True)
    reasons = zip(rows, pipeline.explain(pool.model, strangest), strict=True)
    for group, text in zip(groups.drop("item").iter_rows(named=True), texts, strict=True):
        own = [next(reasons) for _ in range(min(group["items"], ITEMS_EXPLAINED))]
        findings = findings_from(own)
        case = Case(
            **{name: group[name] for name in COPIED + LINKS},
            source_id=pool.trained.source_id,
            entity=group["entity"] or "",
            record="" if group["record"] is None else str(group["record"]),
            verdict=group["verdict"] or "",
            headline=printable(findings[0].reason.text),
            theme=_number_for(findings[0].reason.signal, findings[0].reason.subject),
            fold=_fold(pool, group, own),
            calibrated=pool.trained.calibrated,
        )
        yield case, Findings(members=text, reasons=dumped(findings), model_number=pool.trained.number)


def _fold(pool: Pool, group: dict[str, Any], explained: list[tuple[dict[str, Any], list[Reason]]]) -> int:
    """Cases are alike if the same sorts of reason lead, and their strangest items are about the same size."""
    sorts = sorted({(reason.signal, reason.subject) for _, reasons in explained for reason in leading(reasons)})
    size = int(math.log10(max(explained[0][0]["events"], 1)))
    is_sensitive = group["unaided"] > group["score"]
    return _number_for(pool.trained.source_id, sorts, size, is_sensitive)


def _number_for(*parts: object) -> int:
    return int.from_bytes(hashlib.blake2b(repr(parts).encode(), digest_size=7).digest())
