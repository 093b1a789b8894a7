"""A spare file that is given up when the disk fills, so that the database can still record what happened."""

import errno
import os
import shutil
from pathlib import Path

from django.conf import settings

from detectors.core.files import written_aside

BALLAST_BYTES = 16 * 2**20
CAUSE = "The disk that holds the data folder is full. Free some space, then retry."


def keep_ballast() -> None:
    if not _ballast().exists() and shutil.disk_usage(settings.DATA_DIR).free > 8 * BALLAST_BYTES:
        with written_aside(_ballast()) as aside:
            aside.write_bytes(os.urandom(BALLAST_BYTES))  # zeros would take no room on a disk that compresses


def make_room_after(error: Exception) -> bool:
    """Whether the error means a full disk. If so, there is now a little room."""
    # polars and SQLite report it in errors of their own.
    is_full = getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT) or any(
        words in str(error) for words in ("No space left on device", "disk is full")
    )
    if is_full:
        _ballast().unlink(missing_ok=True)
    return is_full


def _ballast() -> Path:
    return settings.DATA_DIR / "ballast"
