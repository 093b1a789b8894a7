"""Stream a request's files to disk: all of them whole, or none."""

import errno
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.exceptions import TooManyFilesSent
from django.core.files.uploadhandler import FileUploadHandler, StopUpload
from django.http import HttpRequest, UnreadablePostError

from detectors.core.errors import InputError
from geoanomaly_web.sources.staging import DISK_FULL, free_path, require_room, staging

CUT_OFF = "The upload was cut off before its end, so nothing was kept. Please try again."


class Stager(FileUploadHandler):
    """Django's own handler holds every file open, which a folder of thousands would not survive."""

    chunk_size = 2**20

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.folder, self.paths, self.fault = folder, list[Path](), ""

    def new_file(self, field_name: str, file_name: str, *details: Any) -> None:
        self.paths.append(free_path(self.folder, file_name))
        self.receive_data_chunk(b"", 0)

    def receive_data_chunk(self, raw_data: bytes, start: int) -> None:
        try:
            with self.paths[-1].open("ab") as file:
                file.write(raw_data)
        except OSError as error:
            if error.errno not in (errno.ENOSPC, errno.EDQUOT):
                raise
            self.fault = DISK_FULL
            raise StopUpload from None  # reads the rest, so that the browser listens to the answer

    def file_complete(self, file_size: int) -> None:
        return None


@contextmanager
def received(request: HttpRequest) -> Iterator[list[Path]]:
    """The staged files. Nothing may have read the request's body yet."""
    size = int(request.META.get("CONTENT_LENGTH") or 0)
    require_room(size)
    with staging() as folder:
        stager = Stager(folder)
        request.upload_handlers = [stager]
        try:
            request.POST  # noqa: B018 (reads the body)
        except UnreadablePostError:
            raise InputError(CUT_OFF) from None
        except TooManyFilesSent:
            most = settings.DATA_UPLOAD_MAX_NUMBER_FILES
            raise InputError(f"An upload may hold {most:,} files. Put more than that in a zip or tar file.") from None
        # Django takes a body that stops early for a short one.
        if stager.fault or (stager.paths and request._stream._pos < size):  # type: ignore[attr-defined]
            raise InputError(stager.fault or CUT_OFF)
        _date(stager.paths, request.POST.get("modified", ""))
        yield stager.paths


def _date(paths: list[Path], seconds: str) -> None:
    """Give the files the dates that they had on the user's disk: a log that names no year is dated by them."""
    for path, moment in zip(paths, seconds.split(), strict=False):
        if re.fullmatch("[0-9]{1,10}", moment):
            os.utime(path, (int(moment), int(moment)))
