from datetime import timedelta

from django import template
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from geoanomaly_web.accounts.models import Workspace
from geoanomaly_web.jobs.kinds import WORK
from geoanomaly_web.jobs.models import Job
from geoanomaly_web.sources.models import Source, Upload

register = template.Library()
MOST_SHOWN = 6
IS_LONG = Q(queue=WORK) & ~Q(kind="keep evidence")


@register.simple_tag
def jobs_of_note(workspace: Workspace, source: Source | None = None) -> QuerySet[Job]:
    """Long jobs that are under way, and today's failures that no later job has made good or repeated."""
    bad_files = Upload.objects.filter(job=OuterRef("pk"), state=Upload.State.FAILED)
    jobs = Job.objects.filter(workspace=workspace, source__isnull=False).annotate(has_bad_file=Exists(bad_files))
    later = Job.objects.filter(source=OuterRef("source"), pk__gt=OuterRef("pk"), state=Job.State.DONE)
    made_good = Exists(later.filter(Q(kind=OuterRef("kind")) | Q(kind__in=["read again", "withdraw upload"])))
    again = Job.objects.filter(source=OuterRef("source"), pk__gt=OuterRef("pk"), error=OuterRef("error"))
    failed = Q(~made_good, ~Exists(again), state=Job.State.FAILED, finished__gt=timezone.now() - timedelta(days=1))
    if source:  # its own page has each file's fault beside the file
        jobs, failed = jobs.filter(source=source), failed & Q(has_bad_file=False)
    under_way = IS_LONG & Q(state__in=Job.UNFINISHED)
    return jobs.filter(under_way | failed).order_by("pk")[:MOST_SHOWN]


@register.simple_tag
def latest_job(workspace: Workspace) -> int | None:
    return Job.objects.filter(IS_LONG, workspace=workspace).order_by("pk").values_list("pk", flat=True).last()


@register.filter
def format_title(name: str | None) -> str:
    from detectors.readers import FORMATS

    return FORMATS[name].title if name in FORMATS else "–"


@register.filter
def plural(noun: str) -> str:
    return noun[:-1] + "ies" if noun.endswith("y") else noun + ("es" if noun.endswith("s") else "s")
