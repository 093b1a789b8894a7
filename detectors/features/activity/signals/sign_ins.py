"""Guessed passwords: failures and then a success, and one address that tries many accounts."""

from collections.abc import Iterator
from datetime import timedelta

import polars as pl

from detectors.core.reasons import Selector
from detectors.core.schema import ACCOUNT, ADDRESS
from detectors.features.activity import phrases
from detectors.features.activity.findings import SEPARATOR, Finding, Signal, findings
from detectors.features.activity.history import History
from detectors.features.activity.scene import FAILED, Scene

MEMORY = timedelta(days=2)
failed, time = pl.col("failed"), pl.col("time")


def _attempts(history: History) -> pl.DataFrame:
    account = pl.when(pl.col("entity") == pl.col(ADDRESS)).then(pl.col(ACCOUNT).fill_null("")).otherwise("entity")
    columns = {name: name for name in ("action", "failed", "weight")}
    return history.windows.events_where(pl.col("sign_in"), account=account, address=ADDRESS, **columns)


def _pass_on_recent(history: History, name: str, rows: pl.DataFrame) -> None:
    history.memory.pass_on(name, rows.filter(time >= history.windows.items["start"][-1] - MEMORY))


def find_break_ins(history: History) -> Iterator[pl.DataFrame]:
    """Each failure belongs to the next success on its account from its address."""
    attempts = history.memory.carried("unanswered failures", _attempts(history))
    pair, success = ("entity", "account", "address"), pl.col("success")
    attempts = attempts.join(attempts.filter(failed), on=pair, how="semi", nulls_equal=True, maintain_order="left")
    attempts = attempts.with_columns(success=pl.when(~failed).then(pl.int_range(pl.len())))
    attempts = attempts.with_columns(success.backward_fill().over(pair))
    _pass_on_recent(history, "unanswered failures", attempts.filter(success.is_null()).drop("success"))
    recent = attempts.filter(time >= time.gather(success) - MEMORY)
    runs = recent.group_by("success").agg(
        pl.last("item", "address"),
        pl.col("action").unique().sort(),
        failures=pl.col("weight").filter(failed).sum(),
        since=time.min(),
        until=time.max(),
    )
    yield findings(
        runs.sort("success"),
        item="item",
        strength=5 * (pl.col("failures") / 2).log10(),
        subject="address",
        detail=pl.col("action").list.join(SEPARATOR),
        observed="failures",
        since="since",
        until="until",
    )


def tell_break_in(found: Finding, scene: Scene) -> tuple[str, Selector]:
    source = f" from {phrases.short(found.subject)}" if found.subject else ""
    failures = f"{phrases.counted(found.observed, 'failed attempt')} in {phrases.duration(found.until - found.since)}"
    text = f"Signed in{source} on {phrases.moment(scene.local(found.until))} after {failures}"
    values = scene.actions(found.values) | ({ADDRESS: [found.subject]} if found.subject else {})
    return text, scene.select(values, found.since, found.until)


def find_sprays(history: History) -> Iterator[pl.DataFrame]:
    """The address gets the finding, and so does an account on which it gets in."""
    windows, memory = history.windows, history.memory
    attempts = _attempts(history).drop_nulls("address").with_columns(time.dt.truncate(windows.recipe.span))
    entries = memory.carried("entries", attempts.filter(~failed).select("item", "time", "address", "account"))
    entries = entries.unique(["address", "account"], keep="first", maintain_order=True)
    memory.pass_on("entries", entries)
    failures = attempts.filter(failed).select("time", "address", "account", "action").unique(maintain_order=True)
    failures = memory.carried("failed accounts", failures)
    _pass_on_recent(history, "failed accounts", failures)

    sprays = _sprays(failures, entries)
    own = sprays.join(
        windows.items.select(address="entity", time="start").with_row_index("item"), on=["address", "time"]
    )
    entered = entries.join_asof(sprays, on="time", by="address", tolerance=MEMORY, check_sortedness=False)
    told = {"item": "item", "strength": "strength", "detail": "actions", "observed": "accounts", "since": "since"}
    yield findings(own, until="until", **told)
    yield findings(entered, subject="address", until="until", **told)


def _sprays(failures: pl.DataFrame, entries: pl.DataFrame) -> pl.DataFrame:
    """The accounts that each address has lately failed on. An office differs in the accounts that do get in."""
    failures = failures.filter(pl.n_unique("account").over("address") >= 3)
    sprays = failures.group_by("address", "time", maintain_order=True).agg("account", "action")
    sprays = sprays.rolling("time", period=MEMORY, group_by="address").agg(
        accounts=pl.col("account").explode().n_unique(),
        actions=pl.col("action").explode().unique().sort(),
        since=time.min(),
    )
    regulars = entries.select("address", "time", regulars=time.cum_count().over("address"))
    sprays = sprays.sort("time", "address").join_asof(regulars, on="time", by="address", check_sortedness=False)
    strangers = pl.col("accounts") ** 2 / (pl.col("accounts") + 6 * pl.col("regulars").fill_null(0))
    return sprays.with_columns(
        pl.col("actions").list.join(SEPARATOR), strength=5 * (strangers / 1.5).log10(), until=time
    )


def tell_spray(found: Finding, scene: Scene) -> tuple[str, Selector]:
    end = found.until + scene.recipe.span
    tried = f"{phrases.counted(found.observed, 'different account')} {phrases.within(end - found.since)}"
    text = f"Failed to sign in to {tried}; an address usually tries one"
    if found.subject:
        text = f"Signed in from {phrases.short(found.subject)}, which failed on {tried}"
    values = {ADDRESS: [found.subject or scene.item["entity"]]} | scene.actions(found.values) | FAILED
    return text, Selector(found.since, end, values)


BREAK_IN = Signal(
    "break-in", "Failed sign-ins followed by a success", find_break_ins, tell_break_in, hostile=True, by_subject=False
)
SPRAY = Signal(
    "many accounts", "One address that fails on many accounts", find_sprays, tell_spray, hostile=True, by_subject=False
)
