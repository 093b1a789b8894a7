from dataclasses import asdict, dataclass, field
from typing import Any, Self

from detectors.core import schema
from detectors.core.errors import InputError
from detectors.core.recipe import require_one_of, zone_named
from detectors.core.words import Kind

# A role whose meaning the features rely on → the event column that it fills.
NAMED_CATEGORIES = {
    column.removeprefix(schema.FIELD): column
    for column in (
        schema.ADDRESS,
        schema.ACCOUNT,
        schema.HOST,
        "f:port",
        schema.COUNTRY,
        schema.USER_AGENT,
        schema.RESOURCE,
    )
}
NAMED_NUMBERS = {
    column.removeprefix(schema.FIELD): column for column in (schema.BYTES, schema.LATITUDE, schema.LONGITUDE)
}
ROLES = ("ignore", "category", "number", "outcome", *NAMED_CATEGORIES, *NAMED_NUMBERS)


@dataclass(frozen=True)
class Mapping:
    """How a log's columns become events. Whatever is None or empty is recognised from the content."""

    format: str | None = None
    kind: Kind | None = None
    time: str | None = None
    entity: str | None = None
    action: str | None = None
    roles: dict[str, str] = field(default_factory=dict)  # any other column → one of ROLES
    timezone: str = "UTC"  # of times that name no zone
    year: int | None = None  # of the first line, where times name no year
    day_first: bool | None = None
    pattern: str | None = None  # a regular expression whose named groups are the columns of a text log
    merge_names: bool = True  # ALICE, alice and CORP\alice are one entity
    columns: list[str] = field(default_factory=list)  # those of the last file, to tell when they change

    def __post_init__(self) -> None:
        if self.kind:
            require_one_of("kind", self.kind, tuple(Kind))
            object.__setattr__(self, "kind", Kind(self.kind))
        for role in self.roles.values():
            require_one_of("role", role, ROLES)
        if self.year is not None and not 1970 <= self.year <= 2200:
            raise InputError(f"The year must be from 1970 to 2200, not {self.year}.")
        zone_named(self.timezone)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        return cls(**stored)


AUTOMATIC = Mapping()


class Reread(Exception):
    """A later part of the log disproved what was assumed of its beginning. Holds the mapping's corrections."""

    def __init__(self, **corrections: Any) -> None:
        self.corrections = corrections
