"""Correct how a source's files are read, and read them again. Verdicts stay."""

from dataclasses import replace
from typing import Any

from django.db import transaction

from detectors.core.errors import InputError
from detectors.readers import Mapping, preview
from geoanomaly_web.accounts import audit
from geoanomaly_web.accounts.models import User
from geoanomaly_web.jobs.models import Job
from geoanomaly_web.jobs.running import Run
from geoanomaly_web.sources.anchors import anchors_of
from geoanomaly_web.sources.models import Source, Upload
from geoanomaly_web.sources.tasks import read_again
from geoanomaly_web.training.models import Schedule
from geoanomaly_web.training.schedules import register


def remap(source: Source, mapping: Mapping, sample: Upload, user: User | None) -> Job:
    seen = preview(sample.path, mapping)
    if seen.problem:
        raise InputError(seen.problem)
    if seen.mapping.kind != source.kind and source.uploads.filter(original="", state=Upload.State.READ).exists():
        raise InputError("The kind cannot change: some originals were removed, so their events cannot be read again.")
    with transaction.atomic():
        audit.record(source.workspace, user, audit.Topic.DATA, f"Changed the mapping of {source}")
        chosen = replace(seen.mapping, day_first=mapping.day_first).to_json()
        return read_again.enqueue(source, f"Reading {source} again", user, mapping=chosen)


def apply_mapping(run: Run, mapping: dict[str, Any]) -> None:
    source = run.source
    source.anchors = anchors_of(source) | source.anchors  # those of an unfinished re-reading are the older
    with run.committing():
        zone, source.mapping, source.needs_fit = source.timezone, mapping, True
        source.save(update_fields=["mapping", "needs_fit", "anchors"])
        source.readable_uploads.update(state=Upload.State.WAITING, job=run.job)
        if zone != source.timezone and (schedule := Schedule.objects.filter(source=source).first()):
            register(schedule)
