"""The items that can come into the queue: the shortlist, all that are flagged, and all that are labelled."""

from functools import lru_cache

import polars as pl

from detectors import pipeline
from detectors.core.labels import matches
from detectors.tuning.priorities import SHORTLIST
from geoanomaly_web.training.models import TrainedModel
from geoanomaly_web.training.results import load_model, load_shortlist, scan_items
from geoanomaly_web.triage.labels import labelled_items
from geoanomaly_web.triage.suppression import Suppressor

MOST_FLAGGED = 250_000
KEY = ("entity", "start", "record")


class Pool:
    """Kept from one re-rank to the next, which then reads no file."""

    def __init__(self, trained: TrainedModel, threshold: float) -> None:
        self.trained, self.threshold, self.model = trained, threshold, load_model(trained)
        self.suppressor = Suppressor(self.model)
        self.items, self.overflowing = load_shortlist(trained), False
        if (self.items["score"] >= threshold).sum() >= SHORTLIST:
            flagged = scan_items(trained).filter(pl.col("score") >= threshold).top_k(MOST_FLAGGED, by="score").collect()
            self.overflowing = flagged.height == MOST_FLAGGED
            self._add(flagged.sort("start", "row", "entity"))
        self._sought: set[int] = set()

    def include(self, labels: pl.DataFrame) -> None:
        """Fetch the items of any new labels that lie outside the pool, so that they can teach."""
        new = labels.filter(~pl.col("id").is_in(self._sought))
        found = matches(self.items, new)["label"]
        if (outside := new.filter(~pl.int_range(pl.len()).is_in(found.implode()))).height:
            self._add(labelled_items(self.trained, outside))
        self._sought.update(new["id"])

    def keys(self) -> pl.DataFrame:
        """A slim row for each `item`, with its priority `unaided` by any verdict."""
        keys = self.items.select(*KEY, "end", "row", "events", "score").with_row_index("item")
        return keys.with_columns(unaided=pipeline.prioritise(self.model, self.items)["priority"])

    def _add(self, items: pl.DataFrame) -> None:
        new = items.join(self.items.select(KEY), on=KEY, how="anti", nulls_equal=True, maintain_order="left")
        self.items = pl.concat([self.items, new], how="diagonal_relaxed", rechunk=True)


def pool_of(trained: TrainedModel) -> Pool:
    return _pool(trained, trained.revision, trained.threshold)


@lru_cache(maxsize=2)
def _pool(trained: TrainedModel, revision: str, threshold: float) -> Pool:
    return Pool(trained, threshold)
