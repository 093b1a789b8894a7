import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

from geoanomaly_web.jobs.models import Job
from geoanomaly_web.jobs.recovery import cancel, retry
from geoanomaly_web.sources import reading
from geoanomaly_web.sources.uploads import add_upload
from geoanomaly_web.triage.labels import label_item, labels_for
from tests.support.jobs import run_jobs
from tests.support.sources import between, csv_file, feed, fitted_source, items_of, tiny_log

KEYS = ["entity", "start", "events"]


def withdraw(client, upload):
    client.post(f"/uploads/{upload.pk}/withdraw/")
    run_jobs()


@settings(max_examples=4, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(spans=st.lists(st.tuples(st.integers(0, 47), st.integers(1, 48)), min_size=1, max_size=2), late=st.booleans())
def test_overlapping_late_and_repeated_uploads_give_the_items_of_one_clean_file(workspace, spans, late):
    log = tiny_log()
    source = fitted_source(workspace, log[24:] if late else log[:48])
    for start, length in spans:
        feed(source, log.slice(start, length).reverse())
    feed(source, log[:30] if late else log[40:])
    assert items_of(source).select(KEYS).sort(KEYS).rows() == sorted((user, time, 1) for time, user, _ in log.rows())


def test_the_same_file_twice_adds_nothing(workspace, analyst):
    source = fitted_source(workspace, tiny_log())
    revision = source.active_model.revision
    upload = feed(source, tiny_log())
    assert (upload.accepted, upload.receipt["duplicates"], source.active_model.revision) == (0, 72, revision)
    assert "nothing was added" in analyst.get(f"/uploads/{upload.pk}/").text


def test_withdrawing_a_later_upload_restores_the_items_without_a_refit(workspace, analyst):
    source = fitted_source(workspace, between(tiny_log(), 0, 2))
    before = items_of(source)
    upload = feed(source, between(tiny_log(), 1.5, 3))
    withdraw(analyst, upload)
    assert_frame_equal(items_of(source).select(KEYS), before.select(KEYS))
    assert (source.active_model.number, source.uploads.count(), upload.path.exists()) == (1, 1, False)


def test_withdrawing_what_the_model_learnt_from_refits_and_keeps_verdicts(workspace, analyst):
    source = fitted_source(workspace, tiny_log(["ann", "bob"]))
    first, learnt = source.uploads.get(), source.active_model
    feed(source, tiny_log(["bob", "cy"]))
    label_item(source, items_of(source).row(-1, named=True), "expected", None)
    withdraw(analyst, first)
    assert set(items_of(source)["entity"]) == {"bob", "cy"}
    assert (source.active_model.number, learnt.folder.exists(), labels_for(source).height) == (2, False, 1)


def test_a_source_whose_only_upload_is_withdrawn_takes_any_format_next(workspace, analyst):
    source = fitted_source(workspace, tiny_log())
    withdraw(analyst, source.uploads.get())
    assert source.active_model is None
    assert all(analyst.get(page).status_code == 200 for page in ("/", "/sources/", source.get_absolute_url()))
    feed(source, tiny_log().rename({"time": "when", "user": "account"}))
    assert items_of(source).height == 72


@pytest.mark.parametrize("step", ["mark_changed", "bring_up_to_date"])
def test_a_job_that_fails_halfway_can_be_retried_without_loss_or_doubles(workspace, monkeypatch, step):
    source = fitted_source(workspace, between(tiny_log(), 0, 2))
    with monkeypatch.context() as broken:
        broken.setattr(reading, step, lambda *_: 1 / 0)
        upload = feed(source, between(tiny_log(), 2, 3), may_fail=True)
    assert upload.job.state == Job.State.FAILED
    retry(upload.job)
    run_jobs()
    assert items_of(source)["events"].to_list() == [1] * 72


def test_a_cancelled_upload_is_not_read_by_the_next_ones_job(workspace):
    source = fitted_source(workspace, tiny_log(["ann", "bob"]))
    cancel(add_upload(workspace, csv_file(tiny_log(["cy"])), None, source).job)
    feed(source, tiny_log(["di"]))
    assert set(items_of(source)["entity"]) == {"ann", "bob", "di"}
