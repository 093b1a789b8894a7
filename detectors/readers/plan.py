"""Settle, from the first records and the user's corrections, which column plays which role."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import polars as pl

from detectors.core.errors import InputError
from detectors.core.words import Kind
from detectors.readers.columns import key_of, worked_out
from detectors.readers.guessing import DATE_AND_TIME, Profile, guess
from detectors.readers.mapping import NAMED_CATEGORIES, NAMED_NUMBERS, Mapping
from detectors.readers.numbers import has_decimal_comma
from detectors.readers.parsers.json_lines import JsonLines
from detectors.readers.recognition import Layout
from detectors.readers.vocabulary import ranked


@dataclass(frozen=True)
class Plan:
    layout: Layout
    mapping: Mapping  # with nothing left to recognise
    decimal_comma: bool = False
    notes: tuple[str, ...] = ()

    @property
    def kind(self) -> Kind:
        return self.mapping.kind or Kind.ACTIVITY

    @property
    def roles(self) -> dict[str, str]:
        """Every column's role, with time, entity and action among them."""
        main = {self.mapping.time: "time", self.mapping.entity: "entity", self.mapping.action: "action"}
        roles = {name: role for name, role in main.items() if name} | self.mapping.roles
        order = [*self.layout.format.columns, *self.layout.parser.names]
        return {name: roles[name] for name in order if name in roles} | roles

    @property
    def noun(self) -> str:
        entity, format = self.mapping.entity, self.layout.format
        if not entity or entity in format.columns or not self.layout.plain:
            return entity or "record"
        if self.mapping.kind is Kind.TRACES:
            return "process" if "p" in key_of(entity)[:1] else "trace"
        nouns = {"entity": "user", "address": "address", "host": "host"}
        return next((noun for meaning, noun in nouns.items() if ranked(meaning, [entity], loosely=True)), "entity")

    def table(self, records: pl.DataFrame, names: Iterable[str]) -> tuple[pl.DataFrame, dict[str, pl.Series]]:
        """The records with what the format reads, and the text of each of these columns."""
        offered = self.layout.format.columns
        parts = {name: [name] if name in self.layout.parser.names else name.split(DATE_AND_TIME) for name in names}
        own = {name: [f"own:{part}" for part in each] for name, each in parts.items() if name not in offered}
        table = self.layout.table(records, list(dict.fromkeys(part for name in own for part in parts[name])))
        sources = [offered[name] if name in offered else joined_time(own[name]) for name in parts]
        texts = worked_out(table, {f"text:{at}": source.cast(pl.String) for at, source in enumerate(sources)})
        return table, {name: texts[f"text:{at}"] for at, name in enumerate(parts)}

    def require_usable(self) -> None:
        mapping, columns = self.mapping, listed(self.layout.parser.names)
        needs = {Kind.ACTIVITY: ("time", "entity"), Kind.TRACES: ("entity", "action")}.get(self.kind, ())
        for need in needs:
            if not getattr(mapping, need):
                raise InputError(f"No {need} column was recognised among {columns}: say which one it is.")
        if mapping.kind is Kind.RECORDS and set(mapping.roles.values()) <= {"ignore"}:
            raise InputError(f"No time column, numbers or repeating values were found among {columns}.")


def joined_time(columns: list[str]) -> pl.Expr:
    if len(columns) == 1:
        return pl.col(columns[0])
    day = pl.col(columns[0]).str.strip_chars().str.replace(r"[ T]00:00(:00)?$", "")
    return day + " " + pl.col(columns[1]).str.strip_chars().str.replace(r"^\S+ (\d+:)", "$1")


def plan_for(layout: Layout, sample: pl.DataFrame, given: Mapping) -> Plan:
    format, names = layout.format, list(layout.parser.names)
    given = respelled(given, list(dict.fromkeys([*format.columns, *names])), isinstance(layout.parser, JsonLines))
    if not layout.plain:
        return Plan(layout, declared(layout, given))
    table, texts = Plan(layout, given).table(sample, names)
    texts = {name: text.filter(table["problem"].is_null()) for name, text in texts.items()}
    figures = pl.concat([pl.Series(dtype=pl.String), *(text.head(500) for text in texts.values())])
    figures = figures.filter(
        figures.str.contains(r"^[^\w.,]*\d[\d\s'.]*[.,]?\d*([eE][-+]?\d+)?\W*$|^\W*[\d,]+\.?\d*\W*$")
    )
    figures = figures.filter(~figures.str.contains(r"^\d+\.\d\d?\.\d+$|^\d+(\.\d+){3}$"))  # dates and addresses
    comma = has_decimal_comma(figures, getattr(layout.parser, "separator", None))
    mapping = guess(given, {name: Profile(name, text, comma) for name, text in texts.items()})
    notes = ["Numbers were read with a decimal comma."] * comma
    if given.columns and (change := change_of(given.columns, names)):
        if set(map(key_of, names)).isdisjoint(map(key_of, given.columns)):
            raise InputError(f"None of the expected columns is there: {change}.")
        notes.append(f"The columns have changed: {change}.")
    return Plan(layout, replace(mapping, format=format.name, columns=names), comma, tuple(notes))


def declared(layout: Layout, given: Mapping) -> Mapping:
    format = layout.format
    # Splunk has already found the year and the zone that a line may lack.
    indexed = next((name for name in layout.parser.names if name in ("_time", "result._time")), None)
    time = given.time or (format.text and indexed) or ("time" if format.time is not None else None)
    entity, action = given.entity or format.noun, given.action or ("action" if format.action is not None else None)
    roles = dict.fromkeys([*format.columns, *layout.parser.names], "ignore")
    roles |= {name: name if name in NAMED_CATEGORIES else "category" for name in format.categories}
    roles |= {name: name if name in NAMED_NUMBERS else "number" for name in format.numbers}
    roles = {name: role for name, role in (roles | given.roles).items() if name not in (time, entity, action)}
    kind = given.kind or format.kind
    return replace(given, format=format.name, kind=kind, time=time, entity=entity, action=action, roles=roles)


def respelled(given: Mapping, names: list[str], sparse: bool) -> Mapping:
    """The mapping in this file's spelling of its columns. In a `sparse` log, a column may first show up late."""
    own = {key_of(name): name for name in reversed(names)} | {name: name for name in names}

    def spelled(name: str) -> str | None:
        parts = [own.get(part) or own.get(key_of(part)) for part in name.split(DATE_AND_TIME)]
        return own.get(name) or (DATE_AND_TIME.join(filter(None, parts)) if all(parts) and len(parts) < 3 else None)

    def required(role: str) -> str | None:
        if not (name := getattr(given, role)) or spelled(name):
            return name and spelled(name)
        if given.columns:
            raise InputError(
                f"The {role} column {name!r} is gone. The columns have changed: {change_of(given.columns, names)}."
            )
        raise InputError(f"There is no column {name!r} for the {role}: choose from {listed(names)}.")

    roles = {spelled(name) or name: role for name, role in given.roles.items() if sparse or spelled(name)}
    return replace(given, time=required("time"), entity=required("entity"), action=required("action"), roles=roles)


def change_of(before: list[str], now: list[str]) -> str:
    def only_in(these: list[str], others: list[str]) -> list[str]:
        keys = set(map(key_of, others))
        return [name for name in these if key_of(name) not in keys]

    changes = {"missing": only_in(before, now), "new": only_in(now, before)}
    return "; ".join(
        f"{listed(names)} {'is' if len(names) == 1 else 'are'} {what}" for what, names in changes.items() if names
    )


def listed(names: Iterable[str]) -> str:
    shown = [repr(name[:40]) for name in names]
    return ", ".join(shown[:15]) + (f" and {len(shown) - 15} more" if len(shown) > 15 else "")
