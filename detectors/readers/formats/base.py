from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property

import polars as pl

from detectors.core.words import Kind
from detectors.readers.columns import OWN, Source, col, first, joined
from detectors.readers.parsers.pattern import Pattern


@dataclass(frozen=True, eq=False)
class Format:
    """What one vendor's columns mean. Each source is a column's name or an expression from `columns.py`."""

    name: str
    title: str
    kind: Kind = Kind.ACTIVITY
    noun: str = "user"  # what its entities are
    marks: tuple[tuple[str, ...], ...] = ()  # a table that has all the columns of one of these is in this format
    text: Pattern | None = None  # for a text log: the pattern that gives its columns
    steps: tuple[dict[str, pl.Expr], ...] = ()  # further columns to work out first, each step from those before

    time: Source | None = None
    utc: bool = False  # its times name no zone, but are defined to be UTC
    entity: Source | None = None  # an event without one is context
    action: Source | None = None
    failed: pl.Expr | None = None
    weight: pl.Expr | None = None
    context: pl.Expr | None = None  # bookkeeping, which is kept but not scored
    standby: str | None = None  # the field to take as the entity of a log that is nothing but context
    sensitive: Collection[str] | pl.Expr = ()  # actions, or a condition
    categories: dict[str, Source] = field(default_factory=dict)
    numbers: dict[str, Source] = field(default_factory=dict)
    spares: dict[str, Source] = field(default_factory=dict)  # offered in a mapping, but not watched
    identity: pl.Expr | None = None  # what tells records apart, if not their text
    has_ids: bool = False  # so that equal records are duplicates, not repeats
    other_kind: "Format | None" = None  # the same log, read as another kind

    @cached_property
    def columns(self) -> dict[str, pl.Expr]:
        """The columns that the format offers in a mapping, beside the log's own."""
        main = {"time": self.time, self.noun: self.entity, "action": self.action}
        sources = {name: source for name, source in main.items() if source is not None}
        return {name: col(source) for name, source in (sources | self.categories | self.numbers | self.spares).items()}

    @cached_property
    def reads(self) -> set[str]:
        """The names of the log's columns that the declaration refers to."""
        others = [self.failed, self.weight, self.context, self.sensitive, self.identity]
        made = {name: expression for step in self.steps for name, expression in step.items()}
        used = [each for each in (*self.columns.values(), *others, *made.values()) if isinstance(each, pl.Expr)]
        names = {name for expression in used for name in expression.meta.root_names() if name.startswith(OWN)}
        return {name.removeprefix(OWN) for name in names}


def by_id(id: Source, *others: Source) -> pl.Expr:
    """An identity that holds across kinds of export. Ids get reused or masked, so a few other fields back them."""
    return pl.when(first(id).is_not_null()).then(joined(id, *others))
