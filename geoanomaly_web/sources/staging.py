"""Files wait in a folder of their own until they are whole, and go with it if anything fails."""

import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from django.conf import settings
from django.template.defaultfilters import filesizeformat

from detectors.core.errors import InputError
from detectors.core.text import printable

DISK_FULL = "The disk that holds the data folder is full, so nothing was kept. Free some space and upload again."
# Left free for the database, so that an upload cannot stop verdicts from being saved.
RESERVE = 64 * 2**20
LONGEST_NAME = 180
ABANDONED_SECONDS = 86_400


def incoming() -> Path:
    return settings.DATA_DIR / "incoming"


@contextmanager
def staging() -> Iterator[Path]:
    incoming().mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=incoming()) as folder:
        yield Path(folder)


def clear_leftovers() -> None:
    """Those of a server that was killed in the middle of an upload."""
    for left in incoming().glob("*"):
        with suppress(FileNotFoundError):  # it has just been finished with
            if left.stat().st_mtime < time.time() - ABANDONED_SECONDS:
                shutil.rmtree(left) if left.is_dir() else left.unlink()


def require_room(size: int) -> None:
    if size > settings.MAX_UPLOAD_BYTES:
        raise InputError(
            f"An upload may hold {filesizeformat(settings.MAX_UPLOAD_BYTES)}, and this one has {filesizeformat(size)}. "
            "Compress it, or send it in parts."
        )
    if size > (free := max(shutil.disk_usage(settings.DATA_DIR).free - RESERVE, 0)):
        raise InputError(f"{DISK_FULL} It has room for {filesizeformat(free)}, not {filesizeformat(size)}.")


def free_path(folder: Path, name: str) -> Path:
    """A new path in the folder that ends as the name does, whatever the name holds."""
    plain = printable(name.replace("\\", "/").rpartition("/")[2]).encode()[-LONGEST_NAME:].decode(errors="ignore")
    plain = plain.lstrip(".") or "log"
    path, copy = folder / plain, 1
    while path.exists():
        copy += 1
        path = folder / f"({copy}) {plain}"
    return path
