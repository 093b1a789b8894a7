"""A whole installation as one tar file: the database, the secret, and every source's files."""

import os
import shutil
import tarfile
import tempfile
from pathlib import Path

from django.conf import settings
from django.db import connection

from detectors.core.errors import InputError
from detectors.core.files import written_aside
from geoanomaly_web.jobs.files_lock import files_held_still
from geoanomaly_web.serving.snapshots import dump_database, load_database, migrate_after_snapshot

STORED = ("secret", "sources")


def back_up(path: Path) -> None:
    if not connection.introspection.table_names():
        raise InputError(f"There is no installation in {settings.DATA_DIR}. Name its folder with --data.")
    if path.exists():
        raise InputError(f"{path} exists already. Choose another name.")
    with files_held_still(), _scratch() as scratch, written_aside(path) as aside:
        aside.touch(mode=0o600)
        # The database first: an upload that lands meanwhile then leaves a spare file, and never a missing one.
        dump_database(database := Path(scratch, f"database.{connection.vendor}"))
        with tarfile.open(aside, "w") as archive:
            for member in (database, *(settings.DATA_DIR / name for name in STORED)):
                _add(archive, member, Path(member.name))


def restore(path: Path) -> None:
    if connection.introspection.table_names() or (settings.DATA_DIR / "sources").exists():
        raise InputError("Restoring never overwrites: give it a new data folder and, on PostgreSQL, an empty database.")
    with _scratch() as scratch:
        try:
            with tarfile.open(path) as archive:
                archive.extractall(scratch, filter="data")
        except (tarfile.TarError, EOFError):
            raise InputError(f"{path.name} is not a geoanomaly backup, or it is cut short.") from None
        if not (database := next(Path(scratch).glob("database.*"), None)):
            raise InputError(f"{path.name} is not a geoanomaly backup: it holds no database.")
        if database.suffix != f".{connection.vendor}":
            raise InputError(f"This backup is of {database.suffix[1:]}, and DATABASE_URL selects {connection.vendor}.")
        load_database(database)
        for name in set(STORED) & {member.name for member in Path(scratch).iterdir()}:
            shutil.move(Path(scratch, name), settings.DATA_DIR / name)
    migrate_after_snapshot()


def _add(archive: tarfile.TarFile, path: Path, name: Path) -> None:
    """Like `archive.add`, but passing over scratch files and caches that pages remove as we go."""
    try:
        if path.is_dir():
            for child in sorted(path.glob("[!.]*")):
                _add(archive, child, name / child.name)
        else:
            with path.open("rb") as file:
                archive.addfile(archive.gettarinfo(arcname=os.fspath(name), fileobj=file), file)
    except FileNotFoundError:
        pass


def _scratch() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(dir=settings.FILE_UPLOAD_TEMP_DIR)
