"""A case's reasons, each with the item that it speaks of."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

import orjson

from detectors.core.reasons import Reason
from detectors.core.schema import FEATURE
from detectors.tuning.top_cases import merged_reasons


@dataclass(frozen=True)
class Finding:
    reason: Reason
    start: datetime | None
    value: float | None  # of the reason's feature, for its bell curve


def findings_from(explained: list[tuple[dict[str, Any], list[Reason]]]) -> list[Finding]:
    """From items and their reasons, strangest item first."""
    item_of = {id(reason): item for item, reasons in explained for reason in reasons}
    merged = merged_reasons([reasons for _, reasons in explained])
    findings = [_finding(item_of[id(reason)], reason) for reason in merged]
    if all(finding.value is None for finding in findings):  # then the bell curve is that of what the item has most of
        item = item_of[id(merged[0])]
        features = {name.removeprefix(FEATURE): value or 0 for name, value in item.items() if name.startswith(FEATURE)}
        findings[0] = _finding(item, replace(merged[0], feature=max(features, key=features.__getitem__, default=None)))
    return findings


def _finding(item: dict[str, Any], reason: Reason) -> Finding:
    return Finding(reason, item["start"], item.get(FEATURE + reason.feature) if reason.feature else None)


def dumped(findings: list[Finding]) -> str:
    return orjson.dumps(findings).decode()


def loaded(text: str) -> list[Finding]:
    return [
        Finding(
            Reason.from_json(each["reason"]), each["start"] and datetime.fromisoformat(each["start"]), each["value"]
        )
        for each in orjson.loads(text)
    ]
