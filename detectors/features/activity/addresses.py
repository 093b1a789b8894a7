"""Sign-in logs are scored by address too: the address gets a copy of each attempt that failed from it."""

import polars as pl

from detectors.core.recipe import Recipe
from detectors.core.schema import ACCOUNT, ADDRESS

NETWORK = "network"
SIGN_IN = r"(?i)(log|sign)[ _-]?[io]n|authenticat|^auth$"


def is_sign_in(events: pl.DataFrame) -> pl.Expr:
    """An attempt with an outcome, which names an account or, in a plain table, has such an action."""
    actions = events["action"].unique()
    attempt = pl.col("action").is_in(actions.filter(actions.cast(pl.String).str.contains(SIGN_IN)).implode())
    if ACCOUNT in events.columns:
        attempt |= pl.col(ACCOUNT).is_not_null()
    return attempt & pl.col("failed").is_not_null()


def with_address_copies(events: pl.DataFrame, recipe: Recipe) -> pl.DataFrame:
    """Add the copies, and mark as `excused` the failures that the other side answers for.

    One incident is one case: it is the account's if most of an address's failures in a window were on that account,
    and else the address's.
    """
    events = events.with_columns(sign_in=is_sign_in(events), copy=False, excused=False)
    if ADDRESS not in events.columns:
        return events
    failed = events.select(pl.col("sign_in") & pl.col("failed") & pl.col(ADDRESS).is_not_null()).to_series()
    if not failed.any():
        return events
    rows, weight, on_account = failed.arg_true(), pl.col("weight"), pl.col("entity") != pl.col(ADDRESS)
    place = ADDRESS, pl.col("time").dt.truncate(recipe.span)
    failures = events[rows].with_columns(
        main=on_account & (2 * weight.sum().over("entity", *place) > weight.sum().over(place))
    )
    excused = events["excused"].scatter(rows, failures.select(on_account ^ pl.col("main")).to_series())
    copies = failures.filter(on_account).with_columns(entity=ADDRESS, copy=True, sensitive=False, excused="main")
    if recipe.detector != "auto":  # they see counts alone, and would flag both sides
        copies = copies.filter(~pl.col("main"))
    return pl.concat([events.with_columns(excused=excused), copies.drop("main")])


def networks(addresses: pl.Series) -> pl.Series:
    """The /24 of an IPv4 address, the /48 of an IPv6 one, and a blank for anything else."""
    four = addresses.str.extract(r"^(\d+\.\d+\.\d+)\.\d+$") + ".0/24"
    return four.fill_null(addresses.str.extract(r"^((?:[0-9a-fA-F]{1,4}:){3})[0-9a-fA-F:]*$") + ":/48")
