import numpy as np
import polars as pl

from detectors.core.archive import Tree
from detectors.core.points import Floats, Points
from detectors.core.progress import Progress
from detectors.core.reasons import Reason, Selector
from detectors.core.schema import FEATURE, ITEM_SCHEMA, Events
from detectors.features.activity import phrases
from detectors.features.activity.counts import OTHER, count_table
from detectors.features.base import Features
from detectors.features.normalisation import Normalisation


class ActivityFeatures(Features):
    def _scored(self, events: pl.DataFrame) -> pl.DataFrame:
        grouped = {action: name for name, actions in self.recipe.groups.items() for action in actions}
        return events.filter(pl.col("weight") > 0, pl.col("entity").is_not_null()).with_columns(
            pl.col("action").fill_null("event").replace(grouped), start=pl.col("time").dt.truncate(self.recipe.span)
        )

    def survey(self, events: Events, labels: pl.DataFrame, progress: Progress) -> None:
        counts = pl.concat(self._scored(chunk).group_by("action").len() for chunk in events)
        ranked = counts.group_by("action").sum().sort("len", "action", descending=[True, False])
        self.fitted["actions"] = [action for action in ranked["action"].head(40) if action != OTHER]

    def step(self, state: Tree, events: pl.DataFrame, labels: pl.DataFrame) -> tuple[pl.DataFrame, Tree]:
        events = self._scored(events)
        items = events.group_by("start", "entity").agg(pl.col("sensitive").any(), events=pl.col("weight").sum())
        items = items.sort("start", "entity").with_row_index("item")
        actions = events.group_by("start", "entity", "action").agg(count=pl.col("weight").sum())
        table = count_table(actions.join(items, on=["start", "entity"]), items.height, self.fitted["actions"])
        items = items.with_columns(end=pl.col("start") + self.recipe.span, record=None, row=None)
        return items.select(ITEM_SCHEMA.names()).cast(ITEM_SCHEMA).hstack(table), state

    def fit_map(self, items: pl.DataFrame) -> None:
        names = [name for name in self.switches() if name not in self.recipe.off]
        if self.recipe.map == "none" and OTHER in names and not items[FEATURE + OTHER].sum():
            names.remove(OTHER)
        counts = pl.DataFrame({name: items[FEATURE + name] for name in names})
        self.fitted["map"] = Normalisation.fit(counts, self.recipe.map, self.recipe.transforms).to_tree()
        self.fitted["usual"] = {name: np.quantile(counts[name], [0.05, 0.95], method="nearest") for name in names}

    @property
    def _map(self) -> Normalisation:
        return Normalisation.from_tree(self.fitted["map"])

    def points(self, items: pl.DataFrame) -> Floats:
        return self._map.points(pl.DataFrame({name: items[FEATURE + name] for name in self._map.owners}))

    def likeness(self, items: pl.DataFrame) -> Floats:
        return np.log1p(items.select(pl.selectors.starts_with(FEATURE)).to_numpy())

    def coordinate(self, feature: str, values: Floats) -> tuple[int, Floats] | None:
        return self._map.coordinate(feature, values)

    def reasons(self, items: pl.DataFrame, contributions: Points) -> list[list[Reason]]:
        names, explained = self._map.owners, []
        for item, weights in zip(items.iter_rows(named=True), np.asarray(contributions) + 1e-9, strict=True):
            shares, reasons = weights / weights.sum(), []
            for place in np.argsort(-shares)[:3]:
                name = names[place]
                usual = phrases.between(*self.fitted["usual"][name])
                text = (
                    f"{phrases.times(item[FEATURE + name], name)} {phrases.within(self.recipe.span)}; usually {usual}"
                )
                values = {"entity": [item["entity"]], "action": [name, *self.recipe.groups.get(name, [])]}
                selector = Selector(item["start"], item["end"], values)
                reasons.append(Reason(text, float(shares[place]), "count", name, selector, name))
            explained.append(reasons)
        return explained

    def switches(self) -> dict[str, str]:
        return {name: f"Count of {name} in a window" for name in [*self.fitted["actions"], OTHER]}

    def peers_of(self, entity: str) -> list[str]:
        return []
