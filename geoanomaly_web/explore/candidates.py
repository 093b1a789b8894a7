"""A model beside the active one, and its adoption once the confirmed incidents have been replayed against it."""

from bisect import bisect_left
from typing import Any

import orjson
import polars as pl

from detectors import pipeline
from detectors.core.archive import Tree
from detectors.core.errors import InputError
from detectors.core.recipe import Recipe
from detectors.core.words import Kind
from detectors.plots.comparison import graded
from detectors.tuning.evaluation import evaluate
from detectors.tuning.top_cases import top_cases
from geoanomaly_web.accounts.models import User
from geoanomaly_web.explore.derived import kept
from geoanomaly_web.explore.plot_data import judged_items, ladder_json
from geoanomaly_web.explore.thresholds import IncidentsLost
from geoanomaly_web.jobs.models import Job
from geoanomaly_web.pages.templatetags.figures import moment
from geoanomaly_web.training.adoption import adopt
from geoanomaly_web.training.models import TrainedModel
from geoanomaly_web.training.results import load_model, load_shortlist
from geoanomaly_web.training.tasks import fit_candidate
from geoanomaly_web.triage.incidents import lost_incidents
from geoanomaly_web.triage.labels import labels_for

TOP_CASES = 8


def start_trial(base: TrainedModel, recipe: Recipe, user: User) -> Job:
    return fit_candidate.enqueue(base.source, f"Fitting a {recipe.detector} candidate", user, recipe=recipe.to_json())


def adopt_checked(trained: TrainedModel, user: User, accept_losses: bool) -> Job:
    if not accept_losses and (lost := lost_incidents(trained.source, trained, trained.threshold)):
        raise IncidentsLost(lost)
    return adopt(trained, user)


def side_by_side(models: list[TrainedModel]) -> dict[str, Any]:
    """For one model or two: each choice that went into them, and each one's outcome."""
    choices = [_choices(Recipe.from_json(trained.recipe)) for trained in models]
    outcomes: list[dict[str, Any]] = [_outcome(trained) | {"trained": trained} for trained in models]
    for outcome, other in zip(outcomes, outcomes[::-1], strict=True):
        shared = set(other["entities"])
        outcome["only_here"] = [entity for entity in outcome["entities"] if entity not in shared]
    rows = [(name, [own[name] or "–" for own in choices]) for name in choices[0] if any(own[name] for own in choices)]
    return {"choices": rows, "outcomes": outcomes}


def _choices(recipe: Recipe) -> dict[str, str]:
    return {
        "Detector": recipe.detector,
        "Parameters": ", ".join(f"{name} = {value}" for name, value in recipe.settings.items()),
        "Feature map": recipe.map,
        "Window": recipe.window if recipe.kind == Kind.ACTIVITY else "",
        "Switched off": ", ".join(recipe.off),
        "Transforms": ", ".join(f"{name}: {transform}" for name, transform in recipe.transforms.items()),
        "Groups": "; ".join(f"{name} = {' + '.join(actions)}" for name, actions in recipe.groups.items()),
    }


def _outcome(trained: TrainedModel) -> dict[str, Any]:
    """What the model makes of the log at the threshold that it would have."""
    labels = labels_for(trained.source)

    def work() -> Tree:
        return _counts(trained) | _on_labels(trained, labels) | {"top": _top(trained)}

    return orjson.loads(kept(trained, "outcome", work, labels.write_csv(), trained.threshold))


def _counts(trained: TrainedModel) -> Tree:
    ladder = orjson.loads(ladder_json(trained))
    step = min(bisect_left(ladder["steps"], trained.threshold), len(ladder["steps"]) - 1)
    cases, days = ladder["cases"][step], ladder["days"]
    flagged = load_shortlist(trained).filter(pl.col("score") >= trained.threshold)
    return {
        "items": ladder["items"],
        "flagged": ladder["flagged"][step],
        "cases": cases,
        "cases_a_day": days and cases / days,
        "entities": flagged.sort("score", descending=True)["entity"].drop_nulls().unique(maintain_order=True).to_list(),
    }


def _on_labels(trained: TrainedModel, labels: pl.DataFrame) -> Tree:
    try:
        known = graded(judged_items(trained, labels), labels, rest_is_ordinary=False)
    except InputError:
        return {}
    flagged, evaluation = known.filter(pl.col("score") >= trained.threshold), evaluate(known["score"], known["hostile"])
    caught = int(flagged["hostile"].sum())
    return {
        "auc": evaluation.auc,
        "precision": caught / flagged.height if flagged.height else None,
        "recall": caught / known["hostile"].sum(),
    }


def _top(trained: TrainedModel) -> list[Tree]:
    model, items = (
        load_model(trained),
        load_shortlist(trained).with_columns(priority="score", verdict=None, moved_by=None),
    )
    return [
        {"entity": case.entity, "row": case.row, "score": case.score, "why": case.reasons[0].text}
        | {"when": moment(case.start) if case.start else ""}
        for case in top_cases(items, trained.threshold, TOP_CASES, lambda best: pipeline.explain(model, best))
        if case.opened
    ]
