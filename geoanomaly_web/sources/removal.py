"""What administrators can ask to be rid of: old events, one entity, or a whole source."""

import shutil
from datetime import UTC, datetime, time, timedelta

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from geoanomaly_web.accounts import audit
from geoanomaly_web.accounts.models import User
from geoanomaly_web.jobs.models import Job
from geoanomaly_web.sources import tasks
from geoanomaly_web.sources.models import Source, Upload
from geoanomaly_web.training.schedules import unregister


@transaction.atomic
def set_retention(source: Source, days: int | None, user: User) -> None:
    source.retention_days = days
    source.save(update_fields=["retention_days"])
    kept = f"for {days} days" if days else "for good"
    audit.record(source.workspace, user, audit.Topic.DATA, f"Set {source} to keep events {kept}")
    expire_if_due(source)


def expire_if_due(source: Source) -> None:
    if (cutoff := cutoff_of(source)) and reaching_before(source, cutoff).exists():
        tasks.expire_events.enqueue(source, f"Removing events older than {source.retention_days} days")


def cutoff_of(source: Source) -> datetime | None:
    """A midnight, so that the work is done once a day."""
    days = source.retention_days
    return datetime.combine(timezone.now().date() - timedelta(days), time(), UTC) if days else None


def reaching_before(source: Source, cutoff: datetime) -> QuerySet[Upload]:
    """Where there is no time, an event is as old as its upload."""
    return source.uploads.filter(Q(first__lt=cutoff) | Q(first=None, created__lt=cutoff))


@transaction.atomic
def erase(source: Source, entity: str, user: User) -> Job:
    """The name itself is left out of the audit trail and of the job's title."""
    audit.record(source.workspace, user, audit.Topic.DATA, f"Erased one {source.entity_noun} from {source}")
    return tasks.erase_entity.enqueue(source, f"Erasing one {source.entity_noun}", user, entity=entity)


def is_known(source: Source, entity: str) -> bool:
    from detectors.core.reasons import Selector
    from detectors.core.schema import ACCOUNT, ADDRESS

    selectors = [Selector(values={column: [entity]}) for column in ("entity", ACCOUNT, ADDRESS)]
    return source.cases.filter(entity=entity).exists() or source.store.count(*selectors) > 0


def delete_source(source: Source, user: User) -> None:
    """Its jobs go with it, which stops any that is running."""
    folder = source.folder
    with transaction.atomic():
        unregister(source)
        audit.record(source.workspace, user, audit.Topic.DATA, f"Deleted the source {source}")
        source.delete()
    shutil.rmtree(folder, ignore_errors=True)
