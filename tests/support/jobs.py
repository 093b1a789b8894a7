from django.utils.module_loading import autodiscover_modules

from geoanomaly_web.jobs.models import Job
from geoanomaly_web.jobs.running import run_job


def run_jobs(may_fail=False):
    """Run every queued job here and now, as a worker would, and those that they queue."""
    autodiscover_modules("tasks")
    while job := Job.objects.filter(state=Job.State.QUEUED).order_by("pk").first():
        run_job(job.pk)
        for ended in Job.objects.filter(pk=job.pk):
            assert not ended.is_unfinished
            assert may_fail or not ended.error, ended.error
