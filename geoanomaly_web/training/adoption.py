"""Make a model the active one, be it a candidate or an earlier model."""

from django.db import transaction
from django.utils import timezone

from detectors.core.errors import InputError
from geoanomaly_web.accounts import audit
from geoanomaly_web.accounts.models import User
from geoanomaly_web.jobs.models import Job
from geoanomaly_web.jobs.recovery import cancel
from geoanomaly_web.sources.models import Source
from geoanomaly_web.training.models import TrainedModel

Status = TrainedModel.Status


@transaction.atomic
def adopt(trained: TrainedModel, user: User | None) -> Job:
    """A model that has scored every event is active at once; the job then makes the cases match.

    Any other is adopted by the job, once it has caught up, unless it then turns out to miss a confirmed incident.
    """
    from geoanomaly_web.training.tasks import adopt_model

    trained.refresh_from_db()
    if at_once := not trained.stale_since or trained.status == Status.DISCARDED:
        activate(trained, user)
    for earlier in trained.source.jobs.filter(kind=adopt_model.name, state__in=Job.UNFINISHED):
        cancel(earlier)  # the last choice stands
    return adopt_model.enqueue(trained.source, f"Adopting {trained}", user, model=trained.pk, at_once=at_once)


@transaction.atomic
def activate(trained: TrainedModel, user: User | None) -> None:
    source = Source.objects.select_for_update().get(pk=trained.source_id)
    trained.refresh_from_db(fields=["status"])
    if trained.status == Status.DISCARDED:
        raise InputError(f"Model {trained.number} is no longer stored. Fit a new one instead.")
    if trained.status == Status.ACTIVE:
        return
    verb = "Rolled back to" if trained.status == Status.RETIRED else "Adopted"
    source.trained_models.filter(status=Status.ACTIVE).update(status=Status.RETIRED)
    trained.status, trained.adopted = Status.ACTIVE, timezone.now()
    trained.save(update_fields=["status", "adopted"])
    audit.record(source.workspace, user, audit.Topic.MODEL, f"{verb} {trained} of {source}")
