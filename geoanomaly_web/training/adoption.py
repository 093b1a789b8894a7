"""Make a model the active one, be it a candidate or an earlier model."""

from django.db import transaction
from django.utils import timezone

from detectors.core.errors import InputError
from geoanomaly_web.accounts import audit
from geoanomaly_web.accounts.models import User
from geoanomaly_web.jobs.models import Job
from geoanomaly_web.sources.models import Source
from geoanomaly_web.training.models import TrainedModel

Status = TrainedModel.Status


def adopt(trained: TrainedModel, user: User | None) -> Job:
    """The job first scores any events that the model has not seen, and ends by making the cases match."""
    from geoanomaly_web.training.tasks import adopt_model

    with transaction.atomic():
        trained.refresh_from_db()
        if not trained.stale_since or trained.status == Status.DISCARDED:
            activate(trained, user)
        return adopt_model.enqueue(
            trained.source, f"Adopting {trained}", user, model=trained.pk, asked=str(timezone.now())
        )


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
