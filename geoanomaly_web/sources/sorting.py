"""Files that are dropped together: which belong to one source, and what to call it."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from detectors.core.errors import InputError
from geoanomaly_web.accounts.models import Workspace

# Past this, files with like names are taken to be alike, and are read as one upload.
MANY_FILES = 20
ROTATION = re.compile(r"([-._ ]*\d[-\d._T]*)?(\.(gz|bz2|xz|zst|zip|tar|tgz))*$")


@dataclass(frozen=True)
class Look:
    """What the head of a file shows of it. Files that nothing can read all look the same."""

    layout: tuple[str | None, ...] = ()
    columns: frozenset[str] = frozenset()

    @classmethod
    def of(cls, path: Path) -> Self:
        from detectors.readers import preview

        try:
            seen = preview(path)
        except InputError:
            return cls()
        mapping = seen.mapping
        return cls((mapping.format, mapping.kind, mapping.time, mapping.entity), frozenset(seen.columns))

    def is_like(self, other: Self) -> bool:
        """Optional fields come and go between two exports of one log, so most of the columns are enough."""
        shared = len(self.columns & other.columns)
        return self.layout == other.layout and 2 * shared >= min(len(self.columns), len(other.columns))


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
