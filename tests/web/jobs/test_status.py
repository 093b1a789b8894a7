from datetime import timedelta

from django.utils import timezone

from geoanomaly_web.jobs.models import Job, Process
from geoanomaly_web.sources.models import Source


def test_the_health_check_passes_only_while_workers_and_scheduler_are_heard_from(client):
    for serves in ("work", "quick", "scheduler"):
        assert client.get("/healthz").status_code == 503
        Process.objects.create(host="here", pid=1, serves=serves, heard=timezone.now())
    assert client.get("/healthz").status_code == 200
    Process.objects.filter(serves="work").update(heard=timezone.now() - timedelta(minutes=1))
    assert client.get("/healthz").json() == {"missing": ["work"]}


def test_the_status_page_counts_every_job_but_names_only_the_workspaces_own(administrator, outsider, workspace):
    source = Source.objects.create(workspace=workspace, name="log")
    Job.objects.create(workspace=workspace, source=source, title="Reading payroll", queue="work")
    ours, theirs = (client.get("/settings/status/") for client in (administrator, outsider))
    assert ours.context["queues"]["work"]["waiting"] == theirs.context["queues"]["work"]["waiting"] == 1
    assert ("Reading payroll" in ours.text, "Reading payroll" in theirs.text) == (True, False)
