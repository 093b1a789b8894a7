"""Records to events by a plan. Nothing here depends on earlier records, so batches can go side by side."""

from collections.abc import Callable
from functools import partial

import polars as pl
import polars_hash

from detectors.core.schema import FIELD
from detectors.core.words import Kind
from detectors.readers import limits
from detectors.readers.columns import NOTHING, per_value, tidy, with_outcome, without_nul, worked_out
from detectors.readers.mapping import NAMED_CATEGORIES, NAMED_NUMBERS
from detectors.readers.numbers import as_numbers, unreadable
from detectors.readers.plan import Plan
from detectors.readers.vocabulary import failed_by_action, failed_by_outcome

NOBODY = ["unknown", "(unknown)", "none", "(none)", "unset", "not available"]
LONGEST_VALUE = 500


def events_of(records: pl.DataFrame, plan: Plan, hashed: bool) -> pl.DataFrame:
    """Events with their time still as text, their record's `problem` and place, and a `digest` in place of an id."""
    format = plan.layout.format
    table, texts = plan.table(records, [name for name, role in plan.roles.items() if role != "ignore"])
    mapped = mapped_columns(texts, plan)
    scored = is_scored(plan)
    identity = pl.coalesce(format.identity, "raw")
    sensitive = format.sensitive
    if not isinstance(sensitive, pl.Expr):
        sensitive = pl.col("action").is_in(list(sensitive))
    declared = {
        "digest": polars_hash.concat_str(identity).nchash.xxh3_64() if hashed else pl.lit(0, pl.UInt64),
        "entity": pl.when(scored).then("entity"),
        "failed": pl.coalesce("failed", format.failed),
        "weight": (scored * pl.coalesce(format.weight, 1).clip(1, limits.REPEATS)).cast(pl.UInt32),
        "sensitive": sensitive.fill_null(False) & scored,
    }
    events = worked_out(table.with_columns(**mapped), declared)
    return events.select("member", "file", "line", "raw", *({"problem": None} | mapped | declared))


def is_scored(plan: Plan) -> pl.Expr:
    mapping, format = plan.mapping, plan.layout.format
    needs = {Kind.ACTIVITY: ["entity", "time"], Kind.TRACES: ["entity", "action"]}.get(plan.kind, [])
    scored = pl.all_horizontal(pl.lit(True), *(pl.col(name).is_not_null() for name in needs))
    if plan.kind is Kind.RECORDS:
        scored &= pl.any_horizontal(pl.lit(False), pl.selectors.starts_with(FIELD).is_not_null())
    if format.context is not None and mapping.entity != format.standby:
        scored &= ~format.context.fill_null(False)
    return scored


def mapped_columns(texts: dict[str, pl.Series], plan: Plan) -> dict[str, pl.Series | pl.Expr]:
    mapping = plan.mapping
    as_entity: Callable[[pl.Expr], pl.Expr] = partial(
        entity_name, merge=mapping.merge_names and plan.kind is not Kind.TRACES
    )
    columns: dict[str, pl.Series | pl.Expr] = {
        "time": texts[mapping.time] if mapping.time else NOTHING,
        "entity": per_value(texts[mapping.entity], as_entity) if mapping.entity else NOTHING,
        "action": NOTHING,
        "failed": pl.lit(None, pl.Boolean),
    }
    typed = plan.layout.plain and plan.kind is not Kind.TRACES  # perhaps by hand
    flaws = [NOTHING]
    if mapping.action:
        columns["action"] = actions = per_value(texts[mapping.action], value_of, typed)
        if plan.layout.plain and "outcome" not in mapping.roles.values():
            columns["failed"] = per_value(actions, failed_by_action)
    if plan.kind is Kind.ACTIVITY:
        columns["action"] = columns["action"].fill_null("event")
    for name, column in field_columns(mapping.roles).items():
        role = mapping.roles[name]
        if role == "number" or role in NAMED_NUMBERS:
            columns[column] = numbers = as_numbers(texts[name], plan.decimal_comma)
            if (wrong := unreadable(texts[name], numbers)) is not None:
                flaws.append(pl.format("'{}' in {} is not a number", excerpt(wrong), pl.lit(name)))
        else:
            clean = as_entity if role == "account" else resource_of if role == "resource" else value_of
            columns[column] = per_value(texts[name], clean, typed and role != "resource")
        if role == "outcome":
            columns["failed"] = per_value(texts[name], partial(failed_by_outcome, column=name))
    if plan.kind is Kind.ACTIVITY and not mapping.action:
        columns["action"] = with_outcome(pl.lit("event"), pl.coalesce(columns["failed"]))
    # A record is its numbers; an event only has them.
    flaw = pl.coalesce(flaws)
    return columns | (
        {"problem": pl.coalesce("problem", flaw), "flaw": NOTHING}
        if plan.kind is Kind.RECORDS and typed
        else {"flaw": flaw}
    )


def field_columns(roles: dict[str, str]) -> dict[str, str]:
    """The event column of each watched field. A name that the features rely on goes only to a field in that role."""
    named, columns = NAMED_CATEGORIES | NAMED_NUMBERS, dict[str, str]()
    for name, role in roles.items():
        if role in named and named[role] not in columns.values():
            columns[name] = named[role]
        elif role != "ignore":
            columns[name] = f"{FIELD}{name} ({role})" if name in named else FIELD + name
    return columns


def value_of(text: pl.Expr) -> pl.Expr:
    alone = text.str.replace(r'^\["([^"\\]*)"\]$', "$1")  # search engines give each value as a list of one
    return without_nul(tidy(alone).str.head(LONGEST_VALUE).str.normalize("NFC"))


def excerpt(texts: pl.Series) -> pl.Expr:
    """Enough of each text to find it by, for a message."""
    return without_nul(pl.lit(texts).str.head(40))


def resource_of(text: pl.Expr) -> pl.Expr:
    return value_of(text.str.splitn("?", 2).struct[0])


def entity_name(text: pl.Expr, merge: bool = True) -> pl.Expr:
    name = value_of(text)
    if merge:
        name = name.str.to_lowercase().str.replace(r"^[^\\]+\\+([^\\]+)$", "$1")
    return pl.when(~name.str.to_lowercase().is_in(NOBODY)).then(name)
