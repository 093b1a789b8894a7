import io
import os
import zipfile
from datetime import timedelta

import polars as pl
import pytest
from django.core.management import call_command
from django.utils import timezone
from django_celery_beat.models import PeriodicTask

from geoanomaly_web.sources import tasks
from geoanomaly_web.sources.models import Source
from geoanomaly_web.training.results import scan_items
from geoanomaly_web.triage.evidence import Evidence
from geoanomaly_web.triage.verdicts import judge
from tests.support.jobs import run_jobs
from tests.support.sources import between, exports, feed, fitted_candidate, fitted_source, items_of, tiny_log

TODAY = timezone.now().replace(hour=0, minute=0, second=0, microsecond=0)
LOG = tiny_log(["ann", "bob", "zebedee"], days=10, start=TODAY - timedelta(10))


@pytest.fixture
def source(workspace):
    """Three uploads, a candidate, and a worked case of zebedee's on the second day."""
    source = fitted_source(workspace, pl.concat([between(LOG, 0, 4), exports(LOG, 1, ["zebedee"])]))
    judge([source.cases.filter(entity="zebedee").order_by("-score")[0]], "malicious", None)
    feed(source, between(LOG, 4, 7))
    feed(source, between(LOG, 7, 10))
    fitted_candidate(source, {"detector": "gaussian"})
    return source


def text_in(content):
    if content.startswith(b"PAR1"):
        return str(pl.read_parquet(io.BytesIO(content)).rows())
    if content.startswith(b"PK"):
        archive = zipfile.ZipFile(io.BytesIO(content))
        return "".join(text_in(archive.read(name)) for name in archive.namelist())
    return content.replace(b"\0", b"").decode(errors="ignore")


def places_that_name(name, folder):
    call_command("dumpdata", "sources", "training", "triage", "jobs", "explore", stdout=(rows := io.StringIO()))
    files = [path.name for path in folder.rglob("*") if path.is_file() and name in text_in(path.read_bytes())]
    return files + ["the database"] * (name in rows.getvalue())


def test_erasing_leaves_the_name_nowhere_and_the_others_scored(source, administrator, data_folder):
    assert len(places_that_name("zebedee", data_folder)) > 8
    administrator.post(f"/sources/{source.pk}/erase/", {"entity": "zebedee"})
    run_jobs()
    assert places_that_name("zebedee", data_folder) == []
    assert items_of(source)["entity"].value_counts().sort("entity").rows() == [("ann", 80), ("bob", 80)]


def test_erasing_a_name_that_is_not_there_removes_nothing(workspace, administrator):
    source = fitted_source(workspace, tiny_log())
    assert "has no user of this name" in administrator.post(f"/sources/{source.pk}/erase/", {"entity": "an"}).text
    run_jobs()
    assert source.uploads.get().path.exists()


def test_retention_removes_old_events_originals_and_items_but_not_a_worked_cases_evidence(source, administrator):
    cutoff = TODAY - timedelta(5)
    administrator.post(f"/sources/{source.pk}/retention/", {"days": 5})
    run_jobs()
    assert source.store.span()[0] > cutoff
    assert [(bool(each.original), each.accepted) for each in source.uploads.order_by("pk")] == [(False, 72), (True, 72)]
    assert len(list(source.folder.glob("originals/*/*"))) == 1
    assert all(
        scan_items(each).collect()["start"].min() > cutoff for each in source.trained_models.exclude(status="discarded")
    )
    assert items_of(source).height == 120
    assert source.active_model.span[0] > cutoff  # the first model knew only the days that are gone
    assert len(Evidence.of(source.cases.get(worked=True)).lines()) >= 30
    tasks.remove_old_data()
    assert source.jobs.filter(kind="expire events").count() == 1


def test_retention_does_not_refit_a_model_that_is_still_of_use(workspace, administrator):
    source = fitted_source(workspace, LOG)
    before = items_of(source).filter(pl.col("start") > TODAY - timedelta(5))
    administrator.post(f"/sources/{source.pk}/retention/", {"days": 5})
    run_jobs()
    assert items_of(source).equals(before)
    assert [path.suffix for path in source.active_model.folder.iterdir()].count(".parquet") == 2


def test_retention_that_takes_everything_leaves_a_source_that_works(workspace, administrator):
    source = fitted_source(workspace, tiny_log(start=TODAY - timedelta(30)))
    administrator.post(f"/sources/{source.pk}/retention/", {"days": 7})
    run_jobs()
    assert (source.active_model, source.uploads.count(), source.cases.count()) == (None, 0, 0)
    feed(source, tiny_log(start=TODAY - timedelta(3)))
    assert items_of(source).height == 72


def test_deleting_a_source_takes_its_files_and_its_schedule(source, administrator):
    administrator.post(f"/sources/{source.pk}/delete/")
    assert (Source.objects.count(), PeriodicTask.objects.count(), source.folder.exists()) == (0, 0, False)


@pytest.mark.parametrize("action", ["retention", "erase", "delete"])
def test_only_its_own_administrators_remove_data(workspace, analyst, outsider, action):
    address = f"/sources/{Source.objects.create(workspace=workspace).pk}/{action}/"
    assert (analyst.post(address).status_code, outsider.post(address).status_code) == (403, 404)


def test_what_a_killed_server_left_of_an_upload_is_cleared_away(data_folder):
    for name, age in (("old", 2 * 86_400), ("arriving", 5)):
        (folder := data_folder / "incoming" / name).mkdir(parents=True)
        (folder / "log").write_text("half")
        for path in (folder / "log", folder):
            os.utime(path, (timezone.now().timestamp() - age,) * 2)
    tasks.remove_old_data()
    assert [path.name for path in (data_folder / "incoming").iterdir()] == ["arriving"]
