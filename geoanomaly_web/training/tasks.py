"""The engine is imported inside each job, so that a page can queue one without loading it."""

from typing import Any

from django.utils import timezone

from geoanomaly_web.celery import app
from geoanomaly_web.jobs.kinds import job
from geoanomaly_web.jobs.running import Run
from geoanomaly_web.training.models import Schedule


@job("fit candidate")
def fit_candidate(run: Run, recipe: dict[str, Any]) -> dict[str, int]:
    from detectors.core.recipe import Recipe
    from geoanomaly_web.training.fitting import fit_model

    return {"model": fit_model(run, Recipe.from_json(recipe), "a trial", run.progress).pk}


@job("adopt model")
def adopt_model(run: Run, model: int, at_once: bool) -> None:
    from geoanomaly_web.training.retraining import bring_up_to_date, catch_up_and_adopt

    if not at_once:
        catch_up_and_adopt(run, run.source.trained_models.get(pk=model))
    bring_up_to_date(run, run.progress)


@job("retrain")
def retrain(run: Run, forced: bool) -> None:
    from geoanomaly_web.training import retraining

    outcome = retraining.retrain(run, forced)
    Schedule.objects.filter(source=run.source).update(last_run=timezone.now(), last_outcome=outcome)


@app.task(name="retrain on schedule")
def retrain_on_schedule(source_id: int) -> None:
    """Never two at once: a waiting twin is not queued again, and the source's lane takes one job at a time."""
    for schedule in Schedule.objects.filter(source_id=source_id).exclude(cron=""):
        retrain.enqueue(schedule.source, f"Retraining {schedule.source}", forced=False)
