"""Take logs from a source's watched folder.

Nobody types a path: the folder is named after the source, under a root that only the server's operator can set.
"""

import os
import stat
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from fnmatch import fnmatch
from pathlib import Path

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from detectors.core.errors import InputError
from geoanomaly_web.accounts import audit
from geoanomaly_web.accounts.models import User
from geoanomaly_web.jobs.running import Run
from geoanomaly_web.sources.models import Source, Upload, WatchedFile
from geoanomaly_web.sources.pieces import copy_news
from geoanomaly_web.sources.staging import free_path, staging
from geoanomaly_web.sources.uploads import add_staged

SETTLED = timedelta(seconds=5)  # unchanged for this long, a file is no longer being copied in
FINISHED = timedelta(minutes=10)  # and for this long, its writer has nothing more to say
PACE = timedelta(minutes=2)  # a growing file is taken this often
UNFINISHED_ENDINGS = (".tmp", ".part", ".filepart", ".crdownload")


@dataclass(frozen=True)
class Sighting:
    path: Path
    status: os.stat_result
    record: WatchedFile

    @property
    def quiet(self) -> timedelta:
        return timezone.now() - datetime.fromtimestamp(self.status.st_mtime, UTC)

    @property
    def signature(self) -> str:
        return f"{self.status.st_size} {self.status.st_mtime_ns} {self.quiet > FINISHED}"

    @property
    def is_due(self) -> bool:
        if self.signature == self.record.seen or not self.status.st_size:
            return False
        return timezone.now() - self.record.taken_at > PACE or (not self.record.seen and abs(self.quiet) > SETTLED)


def folder_of(source: Source) -> Path:
    return settings.WATCHED_DIR / str(source.pk)


@transaction.atomic
def watch(source: Source, pattern: str, user: User) -> None:
    """Take the files whose names match, such as *.log. A blank pattern stops the watching."""
    if pattern:
        try:
            folder_of(source).mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"The server cannot make the folder {folder_of(source)}: {error.strerror}.") from None
    source.watch_pattern = pattern
    source.save(update_fields=["watch_pattern"])
    text = f"Set {source} to watch its folder for {pattern}" if pattern else f"Stopped watching the folder of {source}"
    audit.record(source.workspace, user, audit.Topic.DATA, text)


def due_files(source: Source) -> list[Sighting]:
    """Oldest first. Records of files that are gone are dropped on the way."""
    records = {record.inode: record for record in source.watched_files.all()}
    found = {str(status.st_ino): (path, status) for path, status in _plain_files(source)}
    source.watched_files.filter(pk__in=[record.pk for inode, record in records.items() if inode not in found]).delete()
    for inode in found.keys() - records.keys():
        records[inode] = source.watched_files.get_or_create(inode=inode)[0]
    sightings = [Sighting(path, status, records[inode]) for inode, (path, status) in found.items()]
    return sorted(
        (sighting for sighting in sightings if sighting.is_due), key=lambda sighting: sighting.status.st_mtime
    )


def _plain_files(source: Source) -> Iterator[tuple[Path, os.stat_result]]:
    """Links are never followed, so whoever can write to the folder cannot point it at the server's own files."""
    for folder, _, names in os.walk(folder_of(source)):
        for name in names:
            if (
                fnmatch(name, source.watch_pattern)
                and not name.startswith(".")
                and not name.endswith(UNFINISHED_ENDINGS)
            ):
                try:
                    status = (path := Path(folder, name)).lstat()
                except FileNotFoundError:  # rotated away this instant
                    continue
                if stat.S_ISREG(status.st_mode):
                    yield path, status


def take_files(run: Run) -> None:
    """What is new becomes uploads, in the same transaction that notes how far each file was taken."""
    source, closed = run.source, []
    with staging() as folder:
        taken, staged = [], []
        for sighting in due_files(source):
            record, piece = sighting.record, free_path(folder, sighting.path.name)
            run.progress(f"Copying {piece.name}", 0)
            try:
                with os.fdopen(os.open(sighting.path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as file:
                    if not os.path.samestat(os.fstat(file.fileno()), sighting.status):
                        continue
                    record.seen, record.taken_at = sighting.signature, timezone.now()
                    if copy_news(source, file, record, piece, sighting.quiet > FINISHED):
                        staged.append(piece)
                taken.append(record)
            except FileNotFoundError:
                continue
            except PermissionError:
                closed.append(piece.name)
        with run.committing():
            WatchedFile.objects.bulk_update(taken, ["seen", "taken", "taken_at", "fingerprint"], batch_size=500)
            if staged:
                add_staged(source.workspace, staged, None, source, Upload.Route.FOLDER)
    if closed:
        raise InputError(f"The server's account may not read {closed[0]} in {folder_of(source)}.")
