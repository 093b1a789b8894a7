"""Jobs share the data folder; a backup needs it to itself."""

import fcntl
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from django.conf import settings


def files_in_use() -> AbstractContextManager[None]:
    return _locked(fcntl.LOCK_SH)


def files_held_still() -> AbstractContextManager[None]:
    """Wait for the running jobs to end, and keep new ones waiting."""
    return _locked(fcntl.LOCK_EX)


@contextmanager
def _locked(mode: int) -> Iterator[None]:
    with (settings.DATA_DIR / "files.lock").open("a+") as lock:
        fcntl.flock(lock, mode)
        yield
