"""JSON, one object a line. Nested keys become dotted names; a list stays JSON text."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import orjson
import polars as pl

from detectors.readers import limits
from detectors.readers.columns import OWN
from detectors.readers.containers import Member
from detectors.readers.parsers.base import Parser, fault
from detectors.readers.parsers.text import as_text, lines

KeyPath = tuple[str, ...]
NAMED_DEPTH = 8  # anything deeper stays JSON text
TOO_DEEP = f"The record is nested more than {limits.JSON_DEPTH} deep, which is the limit"


@dataclass(frozen=True)
class JsonLines(Parser):
    format = "json"
    paths: tuple[KeyPath, ...] = ()

    def records(self, member: Member) -> Iterator[pl.DataFrame]:
        return lines(member)

    def fitted(self, sample: pl.DataFrame) -> Self:
        paths: dict[KeyPath, None] = {}
        for text in sample["raw"]:
            paths.update(dict.fromkeys(leaves(parsed(text) or {})))
        # Keys that are data, such as a map by file name, must not crowd out the first ones seen.
        kept = tuple(paths)[: limits.COLUMNS]
        return replace(self, names=tuple(dict.fromkeys(map(".".join, kept))), paths=kept)

    def split(self, records: pl.DataFrame, wanted: Sequence[str]) -> pl.DataFrame:
        spellings = {name: [path for path in self.paths if ".".join(path) == name] for name in wanted}
        spellings = {name: seen or [tuple(name.split("."))] for name, seen in spellings.items()}
        paths = {path for seen in spellings.values() for path in seen}
        raw = pl.col("raw")
        records = records.with_columns(fault(~raw.str.contains(r"^[ \t]*\{"), "The line is not a JSON object"))
        brackets = pl.when(raw.str.len_bytes() > 2 * limits.JSON_DEPTH).then(raw).str.count_matches(r"[\[{]")
        records = checked(records, brackets > limits.JSON_DEPTH)
        try:
            values = decoded(records, paths)
        except pl.exceptions.PolarsError:
            records = checked(records, pl.lit(True))
            values = decoded(records, paths, rewritten=True)
        columns = {OWN + name: pl.coalesce(values[path] for path in seen) for name, seen in spellings.items()}
        return records.with_columns(**columns)


def parsed(text: str | None) -> dict[str, Any] | None:
    try:
        value = orjson.loads(text or "")
    except orjson.JSONDecodeError:
        return None
    return value if isinstance(value, dict) else None


def leaves(value: dict[str, Any], above: KeyPath = ()) -> Iterator[KeyPath]:
    for key, child in value.items():
        if isinstance(child, dict) and len(above) < NAMED_DEPTH:
            yield from leaves(child, (*above, key))
        elif child is not None:
            yield (*above, key)


def too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(limits.JSON_DEPTH):
        children = (child for node in level for child in (node.values() if isinstance(node, dict) else node))
        if not (level := [child for child in children if isinstance(child, dict | list)]):
            return False
    return True


def checked(records: pl.DataFrame, suspect: pl.Expr) -> pl.DataFrame:
    """Find, one by one, the records that would make polars give up on all of them."""

    def problem_of(text: str) -> str | None:
        if (value := parsed(text)) is None:
            return TOO_DEEP if text.count("[") + text.count("{") > 1024 else "The line is not valid JSON"
        return TOO_DEEP if text.count("[") + text.count("{") > limits.JSON_DEPTH and too_deep(value) else None

    positions = records.select(pl.arg_where(suspect & pl.col("problem").is_null())).to_series()
    problems = pl.Series([problem_of(text) for text in records["raw"].gather(positions)], dtype=pl.String)
    return records.with_columns(records["problem"].clone().scatter(positions, problems)) if len(problems) else records


def decoded(records: pl.DataFrame, paths: set[KeyPath], rewritten: bool = False) -> dict[KeyPath, pl.Series]:
    raw = records.select(pl.when(pl.col("problem").is_null()).then("raw").otherwise(pl.lit("{}"))).to_series()
    text = b"\n".join(orjson.dumps(parsed(line)) for line in raw) if rewritten else as_text(raw)
    values = {}
    while paths:
        # A key that is wanted both whole and for what is inside it takes a second pass.
        parents = {path[:depth] for path in paths for depth in range(1, len(path))}
        table = pl.read_ndjson(text, schema=schema_of(paths - parents), ignore_errors=True)
        if len(table) != len(records):
            raise pl.exceptions.ComputeError("a record holds a line break")
        columns = {column.name: column for column in table}
        for path in paths - parents:
            values[path] = leaf_of(columns, path)
        paths = paths & parents
    return values


def leaf_of(columns: dict[str, pl.Series], path: KeyPath) -> pl.Series:
    column = columns[path[0]]
    return leaf_of({field.name: field for field in column.struct.unnest()}, path[1:]) if path[1:] else column


def schema_of(paths: set[KeyPath]) -> dict[str, Any]:
    below: dict[str, set[KeyPath]] = {}
    for path in paths:
        below.setdefault(path[0], set()).add(path[1:])
    return {key: pl.String if rest == {()} else pl.Struct(schema_of(rest)) for key, rest in below.items()}
