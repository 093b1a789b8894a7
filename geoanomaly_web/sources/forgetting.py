"""The jobs behind retention and erasure: they go through every place that holds a log's text."""

from detectors.core.progress import portion
from geoanomaly_web.jobs.running import Run
from geoanomaly_web.sources.models import Upload
from geoanomaly_web.sources.removal import cutoff_of, reaching_before
from geoanomaly_web.sources.uploads import remove_original
from geoanomaly_web.training.models import Schedule, TrainedModel
from geoanomaly_web.training.pruning import prune_models
from geoanomaly_web.training.retraining import bring_up_to_date
from geoanomaly_web.training.scoring import drop_items_before, mark_changed
from geoanomaly_web.triage import erasure
from geoanomaly_web.triage.evidence import keep_lines

Status = TrainedModel.Status
ERASED = "The details were removed by an erasure."


def expire(run: Run) -> None:
    """Uploads change last: they are what says that there is work left, should this be cut short."""
    source, cutoff = run.source, cutoff_of(run.source)
    if not cutoff:
        return
    keep_lines(source, portion(run.progress, 0, 0))
    run.progress("Removing events", 0)
    source.store.drop_before(cutoff)
    old = reaching_before(source, cutoff)
    gone = old.exclude(last__gte=cutoff)
    if gone.filter(first=None, state=Upload.State.READ).exists():
        mark_changed(source, None)
    for upload in gone:
        source.store.withdraw(str(upload.pk))
    run.progress("Removing items", 0.3)
    # A model that learnt only from events that are gone would hold their values for ever.
    spent = [trained.pk for trained in source.trained_models.all() if (trained.span[1] or cutoff) < cutoff]
    if source.trained_models.filter(pk__in=spent, status=Status.ACTIVE).exists():
        mark_changed(source, None, needs_fit=True)
    source.trained_models.filter(pk__in=spent).exclude(status=Status.ACTIVE).update(status=Status.DISCARDED)
    prune_models(source)
    drop_items_before(run, cutoff)
    bring_up_to_date(run, run.progress)
    for upload in old:
        _forget_text(upload)
    with run.committing():
        gone.delete()
        old.update(first=cutoff)


def erase(run: Run, entity: str) -> None:
    """Every model knows the entity, and an original cannot be edited, so all of those go."""
    source = run.source
    run.progress("Erasing events", 0)
    source.store.erase(entity)
    for upload in source.uploads.filter(created__lte=run.job.created):
        _forget_text(upload)
    with run.committing():
        mark_changed(source, None, needs_fit=True)
        # Errors quote lines, and refusals name incidents.
        source.jobs.exclude(error="").update(error=ERASED)
        source.trained_models.exclude(refusal="").update(refusal=ERASED)
        Schedule.objects.filter(source=source).update(last_run=None, last_outcome="")
    bring_up_to_date(run, run.progress)
    erasure.erase_entity(source, entity)  # last, or the old model could open their cases again
    run.touch(arguments={"entity": ""})


def _forget_text(upload: Upload) -> None:
    remove_original(upload)
    if upload.receipt:
        upload.receipt["rejects"] = []
    if upload.state in (Upload.State.WAITING, Upload.State.FAILED):
        upload.state, upload.error = Upload.State.FAILED, "Its file was removed before it could be read."
    upload.save(update_fields=["receipt", "state", "error"])
