"""Take files into a source, and take them out again. The reading itself is a job."""

import os
import shutil
import uuid
from pathlib import Path

from django.core.files import File
from django.core.files.move import file_move_safe
from django.db import transaction

from detectors.core.errors import InputError
from geoanomaly_web.accounts import audit
from geoanomaly_web.accounts.models import User, Workspace
from geoanomaly_web.jobs.models import Job
from geoanomaly_web.sources.models import Source, Upload
from geoanomaly_web.sources.sorting import MANY_FILES, name_for, sort_into_sources, unused_name
from geoanomaly_web.sources.staging import free_path, require_room, staging

Route = Upload.Route


def add_upload(
    workspace: Workspace, file: File, user: User | None, source: Source | None = None, route: str = Route.API
) -> Upload:
    """Add one file to a source, or to a new one. `.job` reads it."""
    require_room(file.size)
    with staging() as folder:
        path = free_path(folder, file.name or "")
        if hasattr(file, "temporary_file_path"):
            file_move_safe(file.temporary_file_path(), str(path))
        else:
            with path.open("wb") as copy:
                copy.writelines(file.chunks())
        return add_staged(workspace, [path], user, source, route)[0]


def add_staged(
    workspace: Workspace, paths: list[Path], user: User | None, source: Source | None = None, route: str = Route.PAGE
) -> list[Upload]:
    """Move staged files into the source, or into a new source for each format. Each source gets one job."""
    from geoanomaly_web.sources.tasks import read_uploads

    if not paths:
        raise InputError("No file came with the upload. Choose at least one.")
    groups = [paths] if source else sort_into_sources(paths)
    bundles = [bundle(group) for group in groups]
    uploads = []
    with transaction.atomic():
        for group, originals in zip(groups, bundles, strict=True):
            into = source or Source.objects.create(workspace=workspace, name=unused_name(workspace, name_for(group)))
            job = read_uploads.enqueue(into, f"Reading and scoring {into}", user)
            uploads += [keep(into, original, job, user, route) for original in originals]
    return uploads


def bundle(paths: list[Path]) -> list[Path]:
    """A few files are an upload each. Many become one folder, with one receipt."""
    if len(paths) <= MANY_FILES:
        for path in paths:
            with path.open("rb") as written:
                os.fsync(written.fileno())
        return paths
    folder = free_path(paths[0].parent, f"{len(paths):,} files")
    folder.mkdir()
    for path in paths:
        path.rename(folder / path.name)
    return [folder]


def keep(source: Source, staged: Path, job: Job, user: User | None, route: str) -> Upload:
    size = sum(path.stat().st_size for path in (staged.iterdir() if staged.is_dir() else [staged]))
    original = f"originals/{uuid.uuid4().hex}/{staged.name}"
    upload = source.uploads.create(user=user, job=job, name=staged.name, size=size, route=route, original=original)
    upload.path.parent.mkdir(parents=True)
    staged.rename(upload.path)
    if route != Route.PAGE:
        Source.objects.filter(pk=source.pk).update(is_silent=False)
    if route != Route.FOLDER:
        audit.record(source.workspace, user, audit.Topic.DATA, f"Uploaded {upload} to {source}")
    return upload


@transaction.atomic
def withdraw(upload: Upload, user: User | None) -> Job:
    """Remove an upload and its events. Verdicts stay, and so do events that another upload also holds."""
    from geoanomaly_web.sources.tasks import withdraw_upload

    source = upload.source
    source.uploads.filter(pk=upload.pk).update(state=Upload.State.WITHDRAWING)
    audit.record(source.workspace, user, audit.Topic.DATA, f"Withdrew {upload} from {source}")
    return withdraw_upload.enqueue(source, f"Withdrawing {upload}", user)


def remove_original(upload: Upload) -> None:
    if upload.original:
        shutil.rmtree(upload.path.parent, ignore_errors=True)
        upload.original = ""
        upload.save(update_fields=["original"])
