import errno
from datetime import timedelta

import pytest
from django.utils import timezone

from detectors.core.errors import InputError
from geoanomaly_web.jobs import recovery
from geoanomaly_web.jobs.kinds import KINDS, job
from geoanomaly_web.jobs.models import Job
from geoanomaly_web.jobs.running import Run, Superseded, claim, run_job
from geoanomaly_web.sources.models import Source


@pytest.fixture
def source(workspace):
    return Source.objects.create(workspace=workspace, name="log")


@pytest.fixture
def enqueue(source):
    def enqueue(work=lambda run, **_: None, source=source, **arguments):
        return job("test")(work).enqueue(source, "Testing", **arguments)

    yield enqueue
    del KINDS["test"]


def fall_silent():
    Job.objects.update(heard=timezone.now() - timedelta(hours=1))
    recovery.sweep()


def ran(queued):
    run_job(queued.pk)
    return Job.objects.get(pk=queued.pk)


def test_a_job_that_is_delivered_twice_runs_once(enqueue):
    calls = []
    queued = enqueue(lambda run, number: calls.append(number) or {"twice": 2 * number}, number=4)
    assert [ran(queued).result for _ in range(2)] == [{"twice": 8}] * 2
    assert calls == [4]


def test_work_that_is_waiting_already_is_not_queued_again(enqueue):
    first = enqueue(number=1)
    assert enqueue(number=1) == first != enqueue(number=2)
    claim(first.pk)
    assert enqueue(number=1) != first


def test_a_source_runs_its_jobs_one_at_a_time_in_order_beside_other_sources(enqueue, workspace):
    first, second = enqueue(number=1), enqueue(number=2)
    elsewhere = enqueue(source=Source.objects.create(workspace=workspace, name="other"))
    assert [bool(claim(each.pk)) for each in (second, first, second, elsewhere)] == [False, True, False, True]


@pytest.mark.parametrize(
    ("error", "cause"),
    [
        (InputError("No time column."), "No time column."),
        (OSError(errno.ENOSPC, "whatever"), "disk that holds the data folder is full"),
        (MemoryError(), "out of memory"),
        (KeyError("x"), "Unexpected KeyError"),
    ],
)
def test_a_failed_job_names_its_cause_and_can_be_retried(enqueue, analyst, error, cause):
    errors = [error]

    def work(run):
        if errors:
            raise errors.pop()

    failed = ran(enqueue(work))
    assert failed.state == "failed"
    assert cause in analyst.get(f"/jobs/{failed.pk}/").text
    analyst.post(f"/jobs/{failed.pk}/retry/")
    assert (ran(failed).state, ran(failed).error) == ("done", "")


def test_a_job_whose_worker_keeps_dying_fails_after_three_attempts(enqueue):
    queued, attempts = enqueue(), 0
    while claim(queued.pk):
        attempts += 1
        fall_silent()
    assert attempts == 3
    assert ran(queued).error == recovery.LOST_WORKER


def test_the_sweep_leaves_a_job_that_is_heard_from(enqueue):
    running = claim(enqueue().pk)
    recovery.sweep()
    assert Run(running).touch()


def test_a_worker_that_was_given_up_for_lost_cannot_publish(enqueue):
    lost = claim(enqueue().pk)
    fall_silent()
    assert claim(lost.pk)
    with pytest.raises(Superseded), Run(lost).committing():
        pytest.fail("published")


def test_a_cancelled_job_stops_at_its_next_report(enqueue, analyst):
    reached = []

    def work(run):
        analyst.post(f"/jobs/{run.job.pk}/cancel/")
        run.progress("Reading", 0.5)
        reached.append("the end")

    assert (ran(enqueue(work)).state, reached) == ("cancelled", [])
