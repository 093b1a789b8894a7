"""Which files hold a model's results. Files never change: a new manifest is published in one database write."""

import uuid
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from typing import Any, Self

# Before every event, and standing for events that have no time.
BEGINNING = datetime(1000, 1, 1, tzinfo=UTC)
MODEL_FILE = "model.zip"


@dataclass(frozen=True)
class Manifest:
    """Moments are midnights UTC in ISO form, which sort as text."""

    parts: dict[str, str] = field(default_factory=dict)  # moment → items, which count up to the next part's moment
    checkpoints: dict[str, str] = field(default_factory=dict)  # moment → the state just before it
    shortlist: str = ""

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        return cls(**stored)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    def names(self) -> set[str]:
        return {MODEL_FILE, self.shortlist, *self.parts.values(), *self.checkpoints.values()}

    def spans(self) -> list[tuple[str, datetime | None]]:
        """Each part's file and the moment at which it stops counting."""
        moments = sorted(self.parts)
        ends = [*map(datetime.fromisoformat, moments[1:]), None]
        return [(self.parts[moment], end) for moment, end in zip(moments, ends, strict=False)]


def fresh_name(suffix: str = "") -> str:
    return uuid.uuid4().hex + suffix
