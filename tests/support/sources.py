"""Sources for tests, made the way that users make them."""

from functools import cache
from pathlib import Path

from django.core.files import File
from django.core.files.base import ContentFile

from detectors.core.recipe import Recipe
from detectors.demo import generate
from geoanomaly_web.sources.uploads import add_upload
from geoanomaly_web.training.adoption import adopt
from geoanomaly_web.training.tasks import fit_candidate
from tests.support.jobs import run_jobs


@cache
def small_organisation():
    return generate(users=20, days=14, seed=1)


def csv_file(events, name="activity.csv"):
    return ContentFile(events.write_csv().encode(), name)


def feed(source, events, name="more.csv", may_fail=False):
    """Upload a frame of events to the source, and run the jobs."""
    upload = add_upload(source.workspace, csv_file(events, name), None, source)
    run_jobs(may_fail)
    source.refresh_from_db()
    upload.refresh_from_db()
    return upload


def fitted_source(workspace, log=None, recipe=None):
    """A source with an active model and its cases. `log` is a path or a frame; `recipe` a Recipe or its JSON."""
    if isinstance(log, str | Path):
        with Path(log).open("rb") as file:
            source = add_upload(workspace, File(file), None).source
    else:
        source = add_upload(workspace, csv_file(small_organisation().events if log is None else log), None).source
    run_jobs()
    source.refresh_from_db()
    if recipe:
        adopt(fitted_candidate(source, recipe), None)
        run_jobs()
    return source


def fitted_candidate(source, recipe):
    job = fit_candidate.enqueue(source, "Trial", recipe=recipe.to_json() if isinstance(recipe, Recipe) else recipe)
    run_jobs()
    job.refresh_from_db()
    return source.trained_models.get(pk=job.result["model"])
