"""JSON, one object a line. Nested keys become dotted names; a list stays JSON text."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any, Self

import orjson
import polars as pl

from detectors.readers import limits
from detectors.readers.columns import NOTHING, OWN
from detectors.readers.containers import Member
from detectors.readers.parsers.base import Parser
from detectors.readers.parsers.text import as_text, lines

KeyPath = tuple[str, ...]
NAMED_DEPTH = 8  # anything deeper stays JSON text
WORTH_A_SEARCH = 8  # parsing this many absent keys costs more than looking for them
NOT_NUMBERS = re.compile(rb'(": ?)(?:NaN|-?Infinity)(?=\s*[,}])')  # Python writes these, though JSON has none
# Half of a surrogate pair, as cutting a text leaves. What is sound comes first, in the group.
HALF_CHARACTERS = re.compile(r"(?i)(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f]..")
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
        kept = tuple(path for path in paths if "\0" not in "".join(path))[: limits.COLUMNS]
        return replace(self, names=tuple(dict.fromkeys(map(".".join, kept))), paths=kept)

    def split(self, records: pl.DataFrame, wanted: Sequence[str]) -> pl.DataFrame:
        spellings: dict[str, set[KeyPath]] = {name: {tuple(name.split(".")), (name,)} for name in wanted}
        for path in self.paths:
            spellings.get(".".join(path), set()).add(path)
        raw = records["raw"]
        odd = ~raw.str.starts_with("{")
        if raw.str.len_bytes().max() > 2 * limits.JSON_DEPTH:  # type: ignore[operator]
            odd |= (
                raw.str.count_matches("{", literal=True) + raw.str.count_matches("[", literal=True) > limits.JSON_DEPTH
            )
        records = checked(records, odd)
        paths = self.present(set().union(*spellings.values()), raw)
        try:
            values = decoded(sound(records), paths)
        except pl.exceptions.PolarsError:
            records = checked(records, ~odd)
            # Written anew, for what the two libraries do not agree on, such as a number of a hundred digits.
            values = decoded(pl.Series([orjson.dumps(parsed(text)).decode() for text in sound(records)]), paths)
        found = {name: [values[path] for path in sorted(each) if path in values] for name, each in spellings.items()}
        return records.with_columns(**{OWN + name: pl.coalesce(each or NOTHING) for name, each in found.items()})

    def present(self, paths: set[KeyPath], raw: pl.Series) -> set[KeyPath]:
        """Each path is dear, and a format asks for many that a given log never has."""
        unseen = {key for path in paths for key in path} - {key for path in self.paths for key in path}
        if len(unseen) < WORTH_A_SEARCH:
            unseen = set()
        else:
            found = raw.str.extract_many([f'"{key}"' for key in unseen]).explode().drop_nulls().unique()
            unseen -= {key[1:-1] for key in found}
        objects = {path[:depth] for path in self.paths for depth in range(1, len(path))} - set(self.paths)
        return {path for path in paths - objects if not unseen.intersection(path)}


def parsed(text: str | None) -> dict[str, Any] | None:
    try:
        value = orjson.loads(text or "")
    except orjson.JSONDecodeError:
        mended = NOT_NUMBERS.sub(rb"\1null", (text or "").encode()).decode().rstrip(", \t")
        mended = HALF_CHARACTERS.sub(lambda found: found[1] or "\ufffd", re.sub(r",\s*}$", "}", mended))
        return parsed(mended) if mended != (text or "") else None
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


def problem_of(text: str) -> str | None:
    value, brackets = parsed(text), text.count("[") + text.count("{")
    if brackets > limits.JSON_DEPTH and (too_deep(value) if value else "[" * limits.JSON_DEPTH in text):
        return TOO_DEEP
    if value is not None:
        return None
    cut = text.startswith("{") and text.count("{") > text.count("}")
    return "The JSON object is cut short" if cut else "The record is not a valid JSON object"


def checked(records: pl.DataFrame, suspects: pl.Series) -> pl.DataFrame:
    """Find, one by one, the records that would make polars give up on all of them."""
    if not len(positions := (suspects & records["problem"].is_null()).arg_true()):
        return records
    problems = pl.Series([problem_of(text) for text in records["raw"].gather(positions)], dtype=pl.String)
    return records.with_columns(records["problem"].clone().scatter(positions, problems))


def sound(records: pl.DataFrame) -> pl.Series:
    return records.select(pl.when(pl.col("problem").is_null()).then("raw").otherwise(pl.lit("{}"))).to_series()


def decoded(objects: pl.Series, paths: set[KeyPath]) -> dict[KeyPath, pl.Series]:
    """The values at each path that has any."""
    text, values = as_text(objects), dict[KeyPath, pl.Series]()
    while True:
        # A key that is wanted both whole and for what is inside it takes another pass.
        parents = {path[:depth] for path in paths for depth in range(1, len(path))}
        table = pl.read_ndjson(text, schema=schema_of(paths - parents) or {"": pl.String}, ignore_errors=True)
        if len(table) != len(objects):
            raise pl.exceptions.ComputeError("a record holds a line break")
        values |= {path: column.rechunk() for path, column in columns_of(table) if column.count()}
        if not (paths := paths & parents):
            return {path: mended(column, path, objects) for path, column in values.items()} if b"\\" in text else values


def columns_of(table: pl.DataFrame, above: KeyPath = ()) -> Iterator[tuple[KeyPath, pl.Series]]:
    for column in table:
        if column.dtype == pl.Struct:
            yield from columns_of(column.struct.unnest(), (*above, column.name))
        else:
            yield (*above, column.name), column


def mended(column: pl.Series, path: KeyPath, objects: pl.Series) -> pl.Series:
    """Polars leaves backslashes unescaped when it gives a list or an object as text."""
    whole = column.str.starts_with("[") | column.str.starts_with("{")
    if not whole.any() or not len(positions := (whole & objects.str.contains("\\", literal=True)).arg_true()):
        return column
    values = (reduce(child, path, parsed(text)) for text in objects.gather(positions))
    return column.clone().scatter(
        positions, [each if isinstance(each, str) else orjson.dumps(each).decode() for each in values]
    )


def child(node: Any, key: str) -> Any:
    return node.get(key) if isinstance(node, dict) else None


def schema_of(paths: set[KeyPath]) -> dict[str, Any]:
    below: dict[str, set[KeyPath]] = {}
    for path in paths:
        below.setdefault(path[0], set()).add(path[1:])
    return {key: pl.String if rest == {()} else pl.Struct(schema_of(rest)) for key, rest in below.items()}
