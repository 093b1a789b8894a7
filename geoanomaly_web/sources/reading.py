"""Make a source's stored events match its uploads. Every step can be killed and run again."""

from django.db.models import Q

from detectors.core.errors import InputError
from detectors.core.progress import Progress, portion
from detectors.readers import Mapping, Receipt
from geoanomaly_web.jobs.running import Run, cause_of
from geoanomaly_web.sources.alerts import warn_of_rejects
from geoanomaly_web.sources.models import Source, Upload
from geoanomaly_web.sources.uploads import remove_original
from geoanomaly_web.training.retraining import bring_up_to_date
from geoanomaly_web.training.schedules import start_nightly
from geoanomaly_web.training.scoring import mark_changed

State = Upload.State


def update_source(run: Run) -> None:
    """Withdraw, read, and then fit or score once. The job fails if it had files and could read none."""
    source = run.source
    _withdraw(run)
    # Another job's new files stay with that job, lest one that kills its worker block all that follow.
    mine = Q(job=run.job, state__in=[State.WAITING, State.FAILED]) | Q(state=State.WAITING, receipt__isnull=False)
    uploads = list(source.uploads.filter(mine).exclude(original="").order_by("pk"))
    total, done, faults = sum(upload.size for upload in uploads) + 1, 0, []
    for upload in uploads:
        try:
            _read(run, upload, portion(run.progress, 0.4 * done / total, 0.4 * (done + upload.size) / total))
        except Exception as error:
            faults.append(error)
            _record(run, upload, state=State.FAILED, error=cause_of(error), receipt=None)
        done += upload.size
    if source.uploads.filter(state=State.READ).exclude(job=run.job).exists():
        start_nightly(source)
    bring_up_to_date(run, portion(run.progress, 0.4 if uploads else 0, 1))
    for fault in faults:
        if len(faults) == len(uploads) or not isinstance(fault, InputError):
            raise fault


def _withdraw(run: Run) -> None:
    """Only uploads that count as read may have events: a job that was cut short can leave others behind."""
    source, store = run.source, run.source.store
    leaving = list(source.uploads.filter(state=State.WITHDRAWING))
    read = set(map(str, source.uploads.filter(state=State.READ).values_list("pk", flat=True)))
    for key in set(store.uploads()) - read:
        upload, active = source.uploads.filter(pk=key).first(), source.active_model
        with run.committing():
            mark_changed(source, upload and upload.first)
            if upload and upload.receipt and active and active.created > upload.created:
                source.needs_fit = True
                source.save(update_fields=["needs_fit"])
        store.withdraw(key)
    for upload in leaving:
        remove_original(upload)
        upload.delete()


def _read(run: Run, upload: Upload, progress: Progress) -> None:
    source = run.source
    progress(f"Reading {upload}", 0)
    receipt = source.store.add(
        str(upload.pk),
        upload.path,
        Mapping.from_json(source.mapping),
        lambda _, done: progress(f"Reading {upload}", done),
        upload.name,
    )
    with run.committing():
        if receipt.accepted:
            mark_changed(source, source.store.span(str(upload.pk))[0])
        _remember(source, receipt)
        _record(
            run, upload, state=State.READ, error="", receipt=receipt.to_json(), first=receipt.first, last=receipt.last
        )
        warn_of_rejects(upload)


def _remember(source: Source, receipt: Receipt) -> None:
    source.kind, source.entity_noun, source.mapping = receipt.kind, receipt.entity_noun, receipt.mapping.to_json()
    source.save(update_fields=["kind", "entity_noun", "mapping"])


def _record(run: Run, upload: Upload, **outcome: object) -> None:
    with run.committing():
        Upload.objects.filter(pk=upload.pk).exclude(state=State.WITHDRAWING).update(**outcome)
    upload.refresh_from_db()
