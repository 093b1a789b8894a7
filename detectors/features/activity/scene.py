from dataclasses import dataclass
from datetime import datetime
from typing import Any

from detectors.core.labels import INSTANT
from detectors.core.reasons import Selector
from detectors.core.recipe import Recipe, zone_named
from detectors.core.schema import ADDRESS
from detectors.features.activity import phrases
from detectors.features.activity.windows import UNNAMED

Values = dict[str, list[Any]]
FAILED: Values = {"failed": [True]}
SUCCEEDED: Values = {"failed": [False, None]}


@dataclass(frozen=True)
class Scene:
    """One item, as a sentence about it needs it."""

    item: dict[str, Any]
    recipe: Recipe

    @property
    def events(self) -> str:
        return phrases.counted(self.item["events"], "event")

    @property
    def within(self) -> str:
        return phrases.within(self.recipe.span)

    def local(self, moment: datetime | None = None) -> datetime:
        return (moment or self.item["start"]).astimezone(zone_named(self.recipe.timezone))

    def actions(self, names: list[str]) -> Values:
        """The log's own words for these actions."""
        words: Values = self.recipe.groups | {UNNAMED: [None]}
        return {"action": [word for name in names for word in (name, *words.get(name, []))]}

    def select(
        self, values: Values | None = None, since: datetime | None = None, until: datetime | None = None
    ) -> Selector:
        """The item's events that have these values, or its entity's from `since` up to and with `until`."""
        entity, values = [self.item["entity"]], values or {}
        # The failures that an address answers for are stored under the accounts that it tried.
        borrowed = self.item["by_address"] and values.get("failed") != SUCCEEDED["failed"]
        owner = {ADDRESS: entity, "failed": [True, None]} if borrowed else {"entity": entity}
        return Selector(since or self.item["start"], until + INSTANT if until else self.item["end"], owner | values)
