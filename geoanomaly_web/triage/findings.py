"""A case's reasons, each with the item that it speaks of."""

import json
from dataclasses import dataclass
from datetime import datetime
from typing import Any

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
    return [finding_of(item_of[id(reason)], reason) for reason in merged]


def finding_of(item: dict[str, Any], reason: Reason) -> Finding:
    return Finding(reason, item["start"], item.get(f"{FEATURE}{reason.feature}") if reason.feature else None)


def dumped(findings: list[Finding]) -> str:
    return json.dumps([[each.reason.to_json(), each.start and each.start.isoformat(), each.value] for each in findings])


def loaded(text: str) -> list[Finding]:
    return [
        Finding(Reason.from_json(reason), start and datetime.fromisoformat(start), value)
        for reason, start, value in json.loads(text)
    ]
