"""Each plot's data as JSON, worked out once for each revision of a model."""

import orjson
import polars as pl

from detectors.core.archive import Tree
from detectors.core.errors import InputError
from detectors.core.labels import verdicts_of
from detectors.plots.bell import bell
from detectors.plots.choice import features_by_interest
from detectors.plots.cluster_map import cluster_map
from detectors.plots.hill import hill
from detectors.plots.ladder import ladder
from detectors.plots.marks import MOST_MARKS
from detectors.plots.plane import labelled_marks
from geoanomaly_web.explore.derived import kept
from geoanomaly_web.training.models import TrainedModel
from geoanomaly_web.training.results import load_model, scan_items
from geoanomaly_web.triage.labels import labelled_items, labels_for


def features_of(trained: TrainedModel) -> list[str]:
    return orjson.loads(kept(trained, "features", lambda: features_by_interest(scan_items(trained))))


def ladder_json(trained: TrainedModel) -> bytes:
    return kept(trained, "ladder", lambda: ladder(scan_items(trained)))


def bell_json(trained: TrainedModel, feature: str) -> bytes:
    _require(trained, feature)
    return kept(trained, ["bell", feature], lambda: bell(load_model(trained), scan_items(trained), feature))


def hill_json(trained: TrainedModel, x: str, y: str) -> bytes:
    _require(trained, x, y)
    return kept(trained, ["hill", x, y], lambda: hill(load_model(trained), scan_items(trained), x, y))


def map_json(trained: TrainedModel) -> bytes:
    return kept(trained, "map", lambda: cluster_map(load_model(trained), scan_items(trained)))


def labelled_json(trained: TrainedModel) -> bytes:
    labels = labels_for(trained.source)

    def work() -> Tree:
        judged = judged_items(trained, labels).top_k(MOST_MARKS, by="score")
        return labelled_marks(load_model(trained), orjson.loads(map_json(trained))["plane"], judged)

    return kept(trained, "labelled", work, labels.write_csv())


def judged_items(trained: TrainedModel, labels: pl.DataFrame) -> pl.DataFrame:
    """The items that have a `verdict`."""
    items = labelled_items(trained, labels) if labels.height else scan_items(trained).head(0).collect()
    return items.with_columns(verdict=verdicts_of(items, labels))


def _require(trained: TrainedModel, *features: str) -> None:
    """Before a file is named after them."""
    if missing := set(features) - set(features_of(trained)):
        raise InputError(f"Model {trained.number} has no feature {missing.pop()!r}.")
