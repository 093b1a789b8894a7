from datetime import timedelta

from django.core.files.base import ContentFile
from django.utils import timezone

from geoanomaly_web.notifications.models import Delivery
from geoanomaly_web.notifications.news import send_digests
from geoanomaly_web.sources.uploads import add_upload
from geoanomaly_web.triage.cases import sync_cases
from tests.support.jobs import run_jobs
from tests.support.sources import fitted_source

TARGET = "team@example.com"


def test_new_cases_are_told_once_and_only_past_the_level_and_in_their_workspace(workspace, outsider):
    everything = workspace.destinations.create(target=TARGET)
    workspace.destinations.create(target=TARGET, level=10**6)
    workspace.destinations.create(target=TARGET, wants_cases=False)
    outsider.user.memberships.get().workspace.destinations.create(target=TARGET)
    source = fitted_source(workspace)
    sync_cases(source)
    delivery, top = Delivery.objects.get(), source.cases.latest("priority")
    assert delivery.destination == everything
    assert delivery.message["cases"][0]["url"].endswith(f"{top.get_absolute_url()}?workspace={workspace.pk}")
    assert top.headline in delivery.message["lines"][0]


def test_a_failed_job_is_told_with_its_cause_but_not_again_within_the_hour(workspace):
    workspace.destinations.create(target=TARGET)
    upload = add_upload(workspace, ContentFile(b"", "empty.log"), None)
    run_jobs(may_fail=True)
    add_upload(workspace, ContentFile(b"", "empty.log"), None, upload.source)
    run_jobs(may_fail=True)
    message = Delivery.objects.get().message
    assert (message["event"], "empty" in message["lines"][0]) == ("trouble", True)


def test_a_digest_comes_once_a_day(workspace):
    waiting = fitted_source(workspace).cases.filter(status="open").count()
    workspace.destinations.create(target=TARGET, wants_digest=True, digested=timezone.now() - timedelta(hours=25))
    send_digests()
    send_digests()
    assert Delivery.objects.get().title == f"Digest of Ours: {waiting} open, {waiting} of them new"
