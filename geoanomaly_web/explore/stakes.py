"""What hangs on the threshold: the verdicts on each side of it, the confirmed incidents, and where it might go."""

from dataclasses import asdict
from operator import itemgetter

import orjson

from detectors.core.archive import Tree
from detectors.plots.verdicts import verdict_ladder
from detectors.tuning.thresholds import Suggestion, from_labels, within_budget
from geoanomaly_web.explore.derived import kept
from geoanomaly_web.explore.plot_data import judged_items, ladder_json
from geoanomaly_web.training.models import TrainedModel
from geoanomaly_web.triage.incidents import catch_levels
from geoanomaly_web.triage.labels import label_rows
from geoanomaly_web.triage.models import Label

MOST_NAMED = 500


def judged_json(trained: TrainedModel) -> bytes:
    labels, rules = label_rows(trained.source), list(trained.source.rules.in_force())

    def work() -> Tree:
        judged = judged_items(trained, labels)
        suggestion = from_labels(judged, labels)
        return {
            "verdicts": verdict_ladder(judged),
            "incidents": _caught(catch_levels(trained, rules, labels), trained.threshold),
            "suggestion": suggestion and asdict(suggestion),
        }

    return kept(trained, "judged", work, labels.write_csv(), [rule.pk for rule in rules], trained.threshold)


def _caught(levels: dict[int, float], threshold: float) -> Tree:
    """The confirmed incidents that are caught now, those that a rising threshold would lose first at the head."""
    caught = sorted((level, label) for label, level in levels.items() if level >= threshold)
    named = Label.objects.in_bulk([label for _, label in caught[:MOST_NAMED]]).values()
    entries = [{"name": str(label), "url": label.get_absolute_url(), "score": levels[label.pk]} for label in named]
    return {"scores": [level for level, _ in caught], "named": sorted(entries, key=itemgetter("score"))}


def incidents_caught(trained: TrainedModel) -> int:
    return len(orjson.loads(judged_json(trained))["incidents"]["scores"])


def suggested_by_labels(trained: TrainedModel) -> Suggestion | None:
    found = orjson.loads(judged_json(trained))["suggestion"]
    return found and Suggestion(**found)


def suggested_by_budget(trained: TrainedModel, cases_a_day: float) -> Suggestion:
    """A log without time counts as one day."""
    ladder = orjson.loads(ladder_json(trained))
    return within_budget(ladder["steps"], ladder["cases"], cases_a_day * (ladder["days"] or 1))
