from dataclasses import asdict, dataclass, field
from datetime import datetime
from typing import Any, Self

import polars as pl

from detectors.core.words import Kind
from detectors.readers.mapping import Mapping


@dataclass(frozen=True)
class Reject:
    line: int  # counted from 1; the record's number in a file that has no lines; 0 for a whole file
    reason: str
    text: str
    file: str = ""


@dataclass
class Receipt:
    """What became of every record: read = accepted + rejected + duplicates + skipped."""

    format: str = ""
    kind: Kind = Kind.ACTIVITY
    read: int = 0
    accepted: int = 0
    rejected: int = 0
    duplicates: int = 0
    skipped: int = 0  # well-formed, but nothing to score
    first: datetime | None = None
    last: datetime | None = None
    entities: int = 0
    rejects: list[Reject] = field(default_factory=list)  # only the first ones
    assumptions: list[str] = field(default_factory=list)
    mapping: Mapping = field(default_factory=Mapping)  # as resolved: pass it in with the source's next file
    entity_noun: str = "user"

    def count_duplicates(self, weights: pl.Series) -> None:
        """Move events that turned out to be known already from where they were first counted."""
        context = int((weights == 0).sum())
        self.duplicates += len(weights)
        self.skipped -= context
        self.accepted -= len(weights) - context

    def to_json(self) -> dict[str, Any]:
        first, last = (moment and moment.isoformat() for moment in (self.first, self.last))
        return asdict(self) | {"first": first, "last": last}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        revived: dict[str, Any] = {
            edge: stored[edge] and datetime.fromisoformat(stored[edge]) for edge in ("first", "last")
        }
        revived["kind"] = Kind(stored["kind"])
        revived["rejects"] = [Reject(**reject) for reject in stored["rejects"]]
        revived["mapping"] = Mapping.from_json(stored["mapping"])
        return cls(**stored | revived)
