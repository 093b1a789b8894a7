"""Copy what is new in a file that may have grown, as a log that can be read by itself."""

import hashlib
import os
from pathlib import Path
from typing import BinaryIO

from detectors.core.words import Kind
from geoanomaly_web.sources.models import Source, WatchedFile

HEAD, NEAR, BLOCK, SAMPLE = 2**17, 2**20, 2**20, 4096
# A file that can only be taken whole waits until it has grown this much, so that its copies stay in proportion.
GROWTH = 1.5


def copy_news(source: Source, file: BinaryIO, record: WatchedFile, piece: Path, finished: bool) -> bool:
    """Write the piece, if there is one, and move the record past it."""
    status = os.fstat(file.fileno())
    start = record.taken if record.fingerprint == _fingerprint(file, record.taken) else 0
    header, end, lead = _header(source, _part(file, 0, HEAD), piece), status.st_size, b""
    if header is None:
        if start == end or (end < start * GROWTH and not finished):
            return False
        start = 0
    else:
        end = end if finished else _line_start(file, end)
        if end <= start:
            return False
        if start := _line_start(file, start):
            lead = header + _repeats(file, max(start - NEAR, len(header)), start, end)
    with piece.open("wb") as copy:
        copy.write(lead)
        copy.writelines(_part(file, at, min(at + BLOCK, end)) for at in range(start, end, BLOCK))
    os.utime(piece, ns=(status.st_atime_ns, status.st_mtime_ns))  # a log that names no year is dated by this
    record.taken, record.fingerprint = end, _fingerprint(file, end)
    return True


def _header(source: Source, head: bytes, scratch: Path) -> bytes | None:
    """What each piece must start with. None if the file cannot be cut, or if nothing dates its lines."""
    from detectors.readers import repeated_head

    if source.kind == Kind.TRACES or (source.kind and not source.mapping.get("time")):
        return None
    scratch.write_bytes(head)  # from the file that is open, whatever its name leads to by now
    header = repeated_head(scratch)
    scratch.unlink()
    return header


def _repeats(file: BinaryIO, near: int, start: int, end: int) -> bytes:
    """Earlier lines that the piece repeats. Without them, its copies would pass for duplicates of theirs."""
    fresh = set(_part(file, start, min(start + NEAR, end)).splitlines(keepends=True))
    return b"".join(line for line in _part(file, near, start).splitlines(keepends=True) if line in fresh)


def _line_start(file: BinaryIO, at: int) -> int:
    before = _part(file, max(at - NEAR, 0), at)
    return at - len(before) + before.rfind(b"\n") + 1


def _fingerprint(file: BinaryIO, length: int) -> str:
    return hashlib.sha256(
        _part(file, 0, min(SAMPLE, length)) + _part(file, max(length - SAMPLE, 0), length)
    ).hexdigest()


def _part(file: BinaryIO, start: int, end: int) -> bytes:
    return os.pread(file.fileno(), max(end - start, 0), start)
