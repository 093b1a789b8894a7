"""Make a source's stored events match its uploads. Every step can be killed and run again."""

from dataclasses import replace

from django.db.models import Q

from detectors.core.errors import InputError
from detectors.core.progress import Progress, portion
from detectors.core.text import printable
from detectors.readers import Mapping, Receipt
from geoanomaly_web.jobs.running import Run
from geoanomaly_web.sources.alerts import warn_of_rejects
from geoanomaly_web.sources.anchors import follow_anchors
from geoanomaly_web.sources.models import Upload
from geoanomaly_web.sources.uploads import remove_original
from geoanomaly_web.training.retraining import bring_up_to_date
from geoanomaly_web.training.schedules import start_nightly
from geoanomaly_web.training.scoring import mark_changed
from geoanomaly_web.triage.evidence import keep_lines

State = Upload.State
READING_SHARE = 0.4
LAYOUT = ("format", "pattern", "time", "entity", "action", "columns")


def update_source(run: Run) -> None:
    """Withdraw, read, and then fit or score once. The job fails if it had files and could read none."""
    source, mapping = run.source, run.source.mapping
    _withdraw(run)
    # Another job's new files stay with that job, lest one that kills its worker block all that follow.
    mine = Q(job=run.job, state__in=[State.WAITING, State.FAILED]) | Q(state=State.WAITING, receipt__isnull=False)
    uploads = list(source.readable_uploads.filter(mine).order_by("pk"))
    faults = _read_all(run, uploads)
    if faults and source.mapping != mapping:  # a later file may have settled what an earlier one left in doubt
        faults = _read_all(run, list(faults))
    if source.anchors and source.needs_fit:
        follow_anchors(run)
    if uploads and source.uploads.filter(state=State.READ).exclude(job=run.job).exists():
        start_nightly(source)
    bring_up_to_date(run, portion(run.progress, READING_SHARE if uploads else 0, 1))
    for fault in faults.values():
        if not isinstance(fault, InputError) or not run.job.uploads.filter(state=State.READ).exists():
            raise fault


def _withdraw(run: Run) -> None:
    """Only uploads that count as read may have events: a job that was cut short can leave others behind."""
    source, store = run.source, run.source.store
    leaving = list(source.uploads.filter(state=State.WITHDRAWING))
    read = set(map(str, source.uploads.filter(state=State.READ).values_list("pk", flat=True)))
    if surplus := set(store.uploads()) - read:
        keep_lines(source, portion(run.progress, 0, 0))
    for key in surplus:
        upload, active = source.uploads.filter(pk=key).first(), source.active_model
        was_learnt = bool(upload and upload.receipt and active and active.created > upload.created)
        with run.committing():
            mark_changed(source, store.span(key)[0], needs_fit=was_learnt)
        store.withdraw(key)
    for upload in leaving:
        remove_original(upload)
        upload.delete()
    if leaving and not source.uploads.exists():  # so that the wrong file's columns do not bind the next one
        source.mapping = {"timezone": source.timezone}
        source.save(update_fields=["mapping"])


def _read_all(run: Run, uploads: list[Upload]) -> dict[Upload, Exception]:
    faults, total, done = {}, sum(upload.size for upload in uploads) + 1, 0
    for upload in uploads:
        start, done = done, done + upload.size
        try:
            _read(run, upload, portion(run.progress, READING_SHARE * start / total, READING_SHARE * done / total))
        except Exception as error:
            faults[upload] = error
            run.source.store.withdraw(str(upload.pk))
            if isinstance(error, InputError):  # after any other, such as a full disk, the file waits for a retry
                _record(run, upload, state=State.FAILED, error=printable(str(error)), receipt=None, accepted=0)
    return faults


def _read(run: Run, upload: Upload, progress: Progress) -> None:
    source, warning = run.source, ""
    mapping = Mapping.from_json(source.mapping)
    try:
        receipt = _store(upload, mapping, progress)
    except InputError as error:
        # A mapping that was corrected for a log's new columns must not cost the files that have the old ones.
        if not upload.receipt or upload.receipt["kind"] != mapping.kind:
            raise
        earlier = {part: upload.receipt["mapping"][part] for part in LAYOUT}
        receipt = _store(upload, replace(mapping, **earlier), progress)
        warning = printable(f"Read with its earlier columns, since the mapping does not fit it. {error}")
    # A quiet stretch of a feed may well be all bookkeeping.
    if not receipt.accepted + receipt.duplicates and (upload.route == Upload.Route.PAGE or not source.accepted_events):
        raise InputError(
            f"{upload} has nothing to score: none of its {receipt.read:,} records is an action by a named "
            f"{receipt.entity_noun}. Check that the mapping has the right entity."
        )
    with run.committing():
        if receipt.accepted:
            mark_changed(source, source.store.first_new(str(upload.pk)))
        if not warning:
            source.kind, source.entity_noun, source.mapping = (
                receipt.kind,
                receipt.entity_noun,
                receipt.mapping.to_json(),
            )
            source.save(update_fields=["kind", "entity_noun", "mapping"])
        facts = {
            "receipt": _storable(receipt),
            "accepted": receipt.accepted,
            "first": receipt.first,
            "last": receipt.last,
        }
        _record(run, upload, state=State.READ, error="", warning=warning, **facts)
        warn_of_rejects(upload)


def _store(upload: Upload, mapping: Mapping, progress: Progress) -> Receipt:
    stage = f"Reading {upload}"
    progress(stage, 0)
    return upload.source.store.add(
        str(upload.pk), upload.path, mapping, lambda _, done: progress(stage, done), upload.name
    )


def _storable(receipt: Receipt) -> dict[str, object]:
    """Rejected lines hold anything, and PostgreSQL takes no NUL."""
    stored = receipt.to_json()
    for reject in stored["rejects"]:
        reject |= {part: printable(reject[part] or "") for part in ("reason", "text", "file")}
    return stored


def _record(run: Run, upload: Upload, **outcome: object) -> None:
    with run.committing():
        Upload.objects.filter(pk=upload.pk).exclude(state=State.WITHDRAWING).update(**outcome)
    upload.refresh_from_db()
