"""Which items a suppression rule hides."""

from collections.abc import Sequence

import polars as pl

from detectors import pipeline
from detectors.core.reasons import Reason
from detectors.core.schema import FEATURE
from detectors.core.words import Kind
from detectors.model import Model
from geoanomaly_web.triage.models import Rule

LEADING_SHARE = 0.2
UNSAVED = 0  # stands for the id of a rule that is being previewed


def leading(reasons: list[Reason]) -> list[Reason]:
    """The reasons that an item would be much less strange without."""
    return [reason for place, reason in enumerate(reasons) if place == 0 or reason.share >= LEADING_SHARE]


def topics_of(reason: Reason) -> set[str]:
    """The actions, fields or runs that a rule can name to cover this reason."""
    actions = reason.selector.values.get("action", [])
    return {reason.subject, *([reason.feature] if reason.feature else []), *(actions if len(actions) == 1 else [])}


def topic_of(reason: Reason, kind: str) -> str:
    """The one to offer. An odd hour or a new host is about no action, and a rule on the entity and hours covers it."""
    actions = reason.selector.values.get("action", [])
    return reason.subject if kind != Kind.ACTIVITY or len(actions) > 1 else "".join(actions)


class Suppressor:
    """A rule that names an action hides an item only if nothing else is strange about it.

    That takes the item's reasons, which are remembered by its place in the frame: give it one frame, which only grows.
    """

    def __init__(self, model: Model) -> None:
        self.model = model
        self._topics: dict[int, set[str]] = {}

    def hiding(self, items: pl.DataFrame, places: pl.Series, rules: Sequence[Rule]) -> pl.Series:
        """For each of these places in `items`, the id of the first rule that hides it, or null."""
        hidden: dict[int, int] = {}
        for rule in reversed(rules):
            hidden |= dict.fromkeys(self._hidden_by(rule, items, places), rule.pk or UNSAVED)
        return places.replace_strict(hidden, default=None, return_dtype=pl.Int64)

    def _hidden_by(self, rule: Rule, items: pl.DataFrame, places: pl.Series) -> list[int]:
        within = places.filter(items.with_columns(within=self._scope(rule, items))["within"].gather(places))
        if not rule.action:
            return within.to_list()
        unexplained = [place for place in within if place not in self._topics]
        for place, reasons in zip(unexplained, pipeline.explain(self.model, items[unexplained]), strict=True):
            self._topics[place] = set.intersection(*map(topics_of, leading(reasons)))
        count = items.get_column(FEATURE + rule.action, default=None)
        is_all = None if count is None or self.model.recipe.kind != Kind.ACTIVITY else count == items["events"]
        return [
            place for place in within if rule.action in self._topics[place] or (is_all is not None and is_all[place])
        ]

    def _scope(self, rule: Rule, items: pl.DataFrame) -> pl.Expr:
        scope = pl.lit(True)
        if rule.entity:
            scope &= pl.col("entity") == rule.entity
        if rule.from_hour is not None and rule.to_hour is not None:
            hour = pl.col("start").dt.convert_time_zone(self.model.recipe.timezone).dt.hour()
            after, before = hour >= rule.from_hour, hour < rule.to_hour
            scope &= after & before if rule.from_hour < rule.to_hour else after | before
        if rule.action:
            alone = pl.col(FEATURE + rule.action) == pl.col("events") if FEATURE + rule.action in items else False
            scope &= ~pl.col("sensitive") | alone  # a rule about something else never hides a sensitive action
        return scope.fill_null(False)
