"""Files that are dropped together: which belong to one source, and what to call it."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from geoanomaly_web.accounts.models import Workspace

# Past this, files with like names are taken to be alike, and are read as one upload.
MANY_FILES = 20
SHARED_COLUMNS = 0.7
ROTATION = re.compile(r"([-._ ]*\d[-\d._T]*)?(\.(gz|bz2|xz|zst|zip|tar|tgz))*$")


@dataclass(frozen=True)
class Look:
    """What the head of a file shows of it. It has no format if it cannot be read without help."""

    format: str | None
    is_plain: bool  # a table or JSON of the user's own, and no vendor's format
    columns: frozenset[str]

    @classmethod
    def of(cls, path: Path) -> Self:
        from detectors.readers import preview

        seen = preview(path)
        is_plain = bool(seen.mapping.columns or seen.problem)
        return cls(seen.mapping.format, is_plain, frozenset(name.lower() for name in seen.columns))

    def is_like(self, other: Self) -> bool:
        if not (self.is_plain and other.is_plain):
            return self.format == other.format
        # Optional fields come and go between two exports of one log.
        return len(self.columns & other.columns) >= SHARED_COLUMNS * len(self.columns | other.columns)


def sort_into_sources(paths: list[Path]) -> list[list[Path]]:
    if len(paths) == 1:
        return [paths]
    looks: dict[object, Look] = {}
    groups: dict[Look, list[Path]] = {}
    for path in paths:
        key = _shape(path.name) if len(paths) > MANY_FILES else path
        if key not in looks:
            looks[key] = Look.of(path)
        groups.setdefault(next(filter(looks[key].is_like, groups), looks[key]), []).append(path)
    return list(groups.values())


def _shape(name: str) -> tuple[str, ...]:
    """The first word and the endings, which rotation and counters leave alone."""
    return (*re.findall(r"^[^\W\d_]+\b|^[^\W\d_]{3,}", name), *re.findall(r"\.[a-z][a-z0-9]{0,5}\b", name.lower()))


def name_for(paths: list[Path]) -> str:
    """auth.log for auth.log.1 and auth.log.2.gz."""
    names = sorted(
        {ROTATION.sub("", path.name, count=1) or path.name for path in paths}, key=lambda name: (len(name), name)
    )
    return names[0] if len(names) == 1 else f"{names[0]} and {len(paths) - 1:,} more"


def unused_name(workspace: Workspace, name: str) -> str:
    taken = set(workspace.sources.values_list("name", flat=True))
    numbered = (f"{name[:190]} ({number})" for number in range(2, len(taken) + 2))
    return next(free for free in (name[:200], *numbered) if free not in taken)
