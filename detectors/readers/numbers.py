"""Numbers as people and spreadsheets write them: 1,234.5 and 1.234,5 and (12) and 5%."""

from functools import partial

import polars as pl

from detectors.readers.columns import per_value, tidy

MISSING = r"(?i)^\s*(na|none|nil|[-+]?inf(inity)?|#[a-z/0]+[!?])\s*$"


def has_decimal_comma(texts: pl.Series, separator: str | None) -> bool:
    """Judged on all of a table's numbers at once. Where each could be either, a semicolon speaks for the comma."""
    comma = texts.str.contains(r"\d,(\d\d?|\d{4,})(\D|$)|\.\d{3}[,.]\d{3}|\.\d{3},|(^|[^\d.,])(0|\d{4,}),\d").sum()
    point = texts.str.contains(r"\d\.(\d\d?|\d{4,})(\D|$)|,\d{3}[,.]\d|(^|[^\d.,])(0|\d{4,})\.\d").sum()
    return comma > point if comma or point else separator == ";" and texts.str.contains(r"\d,\d").any()


def as_numbers(texts: pl.Series, decimal_comma: bool = False) -> pl.Series:
    """Null where a text is no finite number."""
    spelled = partial(spelled_out, decimal_comma=decimal_comma)
    numbers = per_value(texts, spelled) if decimal_comma else texts.cast(pl.Float64, strict=False)
    if not decimal_comma and numbers.count() < texts.count():
        numbers = numbers.fill_null(per_value(texts.set(numbers.is_not_null(), None), spelled))
    return numbers if numbers.is_finite().all() else numbers.set(~numbers.is_finite().fill_null(True), None)


def unreadable(texts: pl.Series, numbers: pl.Series) -> pl.Series | None:
    """The texts that are neither a number nor a way of saying that there is none."""
    if numbers.count() == texts.count():
        return None
    return per_value(texts.set(numbers.is_not_null(), None), lambda text: tidy(text.str.replace(MISSING, "")))


def spelled_out(text: pl.Expr, decimal_comma: bool) -> pl.Expr:
    group, point = (r"\.", ",") if decimal_comma else (",", ".")
    text = (
        text.str.normalize("NFKC")
        .str.replace_all(r"[\s'’$€£¥]", "")
        .str.replace("−", "-")
        .str.replace(r"^\((.*)\)$|^(.*\d)-$", "-$1$2")
    )
    grouped = text.str.contains(rf"^[-+]?[1-9]\d{{0,2}}({group}\d\d\d?)*{group}\d{{3}}(\D|$)")
    text = pl.when(grouped).then(text.str.replace_all(group, "")).otherwise(text).str.replace(point, ".", literal=True)
    return text.str.strip_suffix("%").cast(pl.Float64, strict=False) / pl.when(text.str.ends_with("%")).then(
        100
    ).otherwise(1)
