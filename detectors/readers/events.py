"""Records to events by a plan. Nothing here depends on earlier records, so batches can go side by side."""

from functools import partial

import polars as pl
import polars_hash

from detectors.core.schema import ACCOUNT, FIELD
from detectors.core.words import Kind
from detectors.readers import limits
from detectors.readers.columns import NOTHING, per_value, tidy
from detectors.readers.mapping import NAMED_CATEGORIES, NAMED_NUMBERS
from detectors.readers.numbers import as_numbers
from detectors.readers.plan import Plan
from detectors.readers.vocabulary import failed_by_action, failed_by_outcome

NOBODY = ["unknown", "(unknown)", "none", "(none)", "unset", "not available"]
LONGEST_VALUE = 500


def events_of(records: pl.DataFrame, plan: Plan, hashed: bool) -> pl.DataFrame:
    """Events with their time still as text, their record's `problem` and place, and a `digest` in place of an id."""
    mapping, format = plan.mapping, plan.layout.format
    table, texts = plan.table(records, [name for name, role in plan.roles.items() if role != "ignore"])
    merge = mapping.merge_names and mapping.kind is not Kind.TRACES
    fields, failed = fields_of(texts, plan)
    if ACCOUNT in fields:
        fields[ACCOUNT] = per_value(fields[ACCOUNT], lambda text: entity_name(text, merge))
    entity = per_value(texts[mapping.entity], lambda text: entity_name(text, merge)) if mapping.entity else NOTHING
    action = per_value(texts[mapping.action], value_of) if mapping.action else NOTHING
    if failed is None and plan.layout.plain and isinstance(action, pl.Series):
        failed = per_value(action, failed_by_action)
    table = table.with_columns(entity=entity, action=action)
    if mapping.kind is Kind.ACTIVITY:
        table = table.with_columns(pl.col("action").fill_null("event"))

    scored = (
        pl.lit(True)
        if mapping.kind is Kind.RECORDS
        else pl.col("entity").is_not_null() & pl.col("action").is_not_null()
    )
    if mapping.kind is Kind.ACTIVITY and mapping.time and not plan.layout.plain:
        scored &= texts[mapping.time].is_not_null()
    if format.context is not None and mapping.entity != format.standby:
        scored &= ~format.context.fill_null(False)
    sensitive = (
        format.sensitive if isinstance(format.sensitive, pl.Expr) else pl.col("action").is_in(list(format.sensitive))
    )
    identity = pl.col("raw") if format.identity is None else pl.coalesce(format.identity, "raw")
    return table.with_columns(
        digest=polars_hash.concat_str(identity).nchash.xxh3_64() if hashed else pl.lit(0, pl.UInt64),
        time=texts[mapping.time] if mapping.time else NOTHING,
        entity=pl.when(scored).then("entity"),
        failed=pl.coalesce(failed, format.failed).cast(pl.Boolean),
        weight=pl.when(scored).then(pl.coalesce(format.weight, 1).clip(1, limits.REPEATS)).otherwise(0).cast(pl.UInt32),
        sensitive=sensitive.fill_null(False) & scored,
        **fields,
    ).select(
        "member",
        "file",
        "line",
        "problem",
        "digest",
        "time",
        "entity",
        "action",
        "failed",
        "weight",
        "sensitive",
        "raw",
        *fields,
    )


def fields_of(texts: dict[str, pl.Series], plan: Plan) -> tuple[dict[str, pl.Series], pl.Series | None]:
    """The watched fields under their event columns' names, and what an outcome among them says of failure."""
    fields, failed = dict[str, pl.Series](), None
    named = NAMED_CATEGORIES | NAMED_NUMBERS
    roles = {name: role for name, role in plan.mapping.roles.items() if role != "ignore"}
    # Named roles come first, so that no other column can take their names.
    for name, role in sorted(roles.items(), key=lambda item: item[1] not in named):
        column, numeric = named.get(role, FIELD + name), role == "number" or role in NAMED_NUMBERS
        if column in fields or column in (NAMED_CATEGORIES if numeric else NAMED_NUMBERS).values():
            column = f"{FIELD}{name} ({role})"
        if numeric:
            fields[column] = (
                as_numbers(texts[name].cast(pl.String), plan.decimal_comma)
                if texts[name].dtype == pl.String
                else texts[name].cast(pl.Float64)
            )
        else:
            fields[column] = per_value(texts[name].cast(pl.String), resource_of if role == "resource" else value_of)
        if role == "outcome":
            failed = per_value(fields[column], partial(failed_by_outcome, column=name))
    return fields, failed


def value_of(text: pl.Expr) -> pl.Expr:
    return tidy(text).str.head(LONGEST_VALUE)


def resource_of(text: pl.Expr) -> pl.Expr:
    return value_of(text.str.splitn("?", 2).struct[0])


def entity_name(text: pl.Expr, merge: bool = True) -> pl.Expr:
    name = value_of(text)
    if merge:
        name = name.str.to_lowercase().str.replace(r"^[^\\]+\\+([^\\]+)$", "$1")
    return pl.when(~name.str.to_lowercase().is_in(NOBODY)).then(name)
