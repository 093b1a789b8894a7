"""Confirmed incidents are regression tests: replay them before a model, threshold or rule takes effect."""

from collections.abc import Sequence

import polars as pl

from detectors import pipeline
from detectors.core.labels import matches, verdicts_of
from detectors.core.words import Verdict
from geoanomaly_web.sources.models import Source
from geoanomaly_web.training.models import TrainedModel
from geoanomaly_web.training.results import load_model
from geoanomaly_web.triage.labels import label_rows, labelled_items
from geoanomaly_web.triage.models import Label, Rule
from geoanomaly_web.triage.suppression import Suppressor

MALICIOUS = Verdict.MALICIOUS.value


def lost_incidents(source: Source, trained: TrainedModel, threshold: float, rule: Rule | None = None) -> list[Label]:
    """The malicious labels that are caught now, and would be missed with this model, threshold and further rule."""
    labels, active = label_rows(source), source.active_model
    if not active or MALICIOUS not in labels["verdict"]:
        return []
    rules = list(source.rules.in_force())
    now = caught(active, source.threshold_in_force, rules, labels)
    then = caught(trained, threshold, [*rules, rule] if rule else rules, labels)
    return list(Label.objects.filter(pk__in=now - then).order_by("start", "pk"))


def caught(trained: TrainedModel, threshold: float, rules: Sequence[Rule], labels: pl.DataFrame) -> set[int]:
    return {label for label, level in catch_levels(trained, rules, labels).items() if level >= threshold}


def catch_levels(trained: TrainedModel, rules: Sequence[Rule], labels: pl.DataFrame) -> dict[int, float]:
    """By id, the highest threshold that catches each malicious label. Feedback is left out: each would raise itself."""
    hostile = labels.filter(verdict=MALICIOUS)
    model, items = load_model(trained), labelled_items(trained, hostile)
    items = items.filter(verdicts_of(items, labels) == MALICIOUS)  # not those that a later verdict cleared
    if items.is_empty():
        return {}
    hidden = Suppressor(model).hiding(items, pl.int_range(items.height, eager=True), rules)
    seen = items.with_columns(level=pipeline.prioritise(model, items)["priority"]).filter(hidden.is_null())
    pairs = matches(seen, hostile)
    levels = pl.DataFrame([hostile["id"].gather(pairs["label"]), seen["level"].gather(pairs["item"])])
    return dict(levels.group_by("id").max().rows())
