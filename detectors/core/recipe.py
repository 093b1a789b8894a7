import re
from dataclasses import asdict, dataclass, field
from datetime import timedelta
from typing import Any, Self
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from detectors.core.errors import InputError
from detectors.core.words import DETECTOR_NAMES, MAP_NAMES, TRANSFORM_NAMES, Kind

UNITS = {"m": timedelta(minutes=1), "h": timedelta(hours=1), "d": timedelta(days=1)}


@dataclass(frozen=True)
class Recipe:
    """Every choice that goes into a fit. The defaults need no tuning."""

    kind: Kind = Kind.ACTIVITY
    detector: str = "auto"
    map: str = "auto"
    window: str = "1h"
    timezone: str = "UTC"
    settings: dict[str, Any] = field(default_factory=dict)  # values for the detector's and the map's parameters
    off: list[str] = field(default_factory=list)  # features and signals to leave out
    transforms: dict[str, str] = field(default_factory=dict)  # feature → transform, in place of the map's choice
    groups: dict[str, list[str]] = field(default_factory=dict)  # new action → the actions that count as it

    def __post_init__(self) -> None:
        require_one_of("kind", self.kind, tuple(Kind))
        object.__setattr__(self, "kind", Kind(self.kind))
        require_one_of("detector", self.detector, DETECTOR_NAMES)
        require_one_of("map", self.map, MAP_NAMES)
        for transform in self.transforms.values():
            require_one_of("transform", transform, TRANSFORM_NAMES)
        window_length(self.window)
        zone_named(self.timezone)

    @property
    def span(self) -> timedelta:
        return window_length(self.window)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        return cls(**stored)


def window_length(window: str) -> timedelta:
    """Windows count from midnight UTC and divide a day, so a log can be cut at any midnight."""
    match = re.fullmatch(r"([1-9]\d{0,3}) ?(m|h|d)(?:in)?", window.strip().lower())
    if match and not UNITS["d"] % (length := int(match[1]) * UNITS[match[2]]):
        return length
    raise InputError(f"The window {window!r} must divide a day, such as 15m, 1h, 6h or 1d.")


def zone_named(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise InputError(f"Unknown time zone {name!r}: use a name such as UTC or Europe/Berlin.") from None


def require_one_of(what: str, value: str, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise InputError(f"Unknown {what} {value!r}: choose from {', '.join(choices)}.")
