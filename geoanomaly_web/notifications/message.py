from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Message:
    event: str  # "cases", "digest", "trouble" or "test"
    title: str
    url: str
    lines: list[str] = field(default_factory=list)  # may hold text from logs
    cases: list[dict[str, Any]] = field(default_factory=list)


class Undeliverable(Exception):
    """Trying again would not help."""
