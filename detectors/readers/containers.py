"""Open folders, archives and compressed files down to the logs inside. A member's name is only ever a label."""

import bz2
import io
import lzma
import shutil
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any

import zstandard
from isal import igzip, isal_zlib

from detectors.core.errors import InputError
from detectors.readers import limits

HEAD_BYTES = 1 << 17
DAMAGE: tuple[Any, ...] = (
    *(OSError, RuntimeError, UnicodeError, tarfile.TarError, zipfile.BadZipFile),
    *(zlib.error, isal_zlib.error, lzma.LZMAError, zstandard.ZstdError),
)


class Member(io.RawIOBase):
    """A stream that can show its head before it is read, and that tells of damage in plain words."""

    def __init__(self, name: str, open_stream: Callable[[], Any], count: Callable[[int], None], alone: bool) -> None:
        self.name, self.count = name, count
        self.alone = alone  # named by the user, rather than found in a folder or an archive
        self.on_disk: Path | None = None
        self.fault: InputError | None = None
        self.head: bytes = b""
        self.unread = b""
        try:
            with damage_named(name):
                self.stream = open_stream()
            self.head = self.unread = self.read(HEAD_BYTES)
            self.skip_hole()
        except InputError as fault:
            self.fault = fault

    def skip_hole(self) -> None:
        """A log that was emptied while its program went on writing begins with as many zeros as it had bytes."""
        in_hole = self.head.startswith(bytes(4))  # fewer may be a wide encoding
        while in_hole and self.head.startswith(b"\0"):
            self.unread = self.unread.lstrip(b"\0")
            if not (following := self.read(HEAD_BYTES)):
                break
            self.head = self.unread = following

    def read(self, size: int = -1) -> bytes:
        data, self.unread = self.unread[:size], self.unread[size:]
        with damage_named(self.name):
            while len(data) < size and (more := self.stream.read(size - len(data))):
                self.count(len(more))
                data += more
        return data

    def readinto(self, buffer: Any) -> int:
        data = self.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def readable(self) -> bool:
        return True

    @contextmanager
    def as_file(self) -> Iterator[Path]:
        """For the libraries that must seek."""
        if self.on_disk:
            yield self.on_disk
            return
        with tempfile.NamedTemporaryFile() as copy:
            shutil.copyfileobj(self, copy)
            copy.flush()
            yield Path(copy.name)


@contextmanager
def damage_named(name: str) -> Iterator[None]:
    try:
        yield
    except EOFError:
        raise InputError(f"{name} is cut short: its compressed data ends early. Export or copy it again.") from None
    except DAMAGE as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"{name} is damaged, cut short or locked, and cannot be read: {cause}.") from None


class Zstandard:
    """The library's own reader takes a cut file for a whole one."""

    def __init__(self, source: IO[bytes]) -> None:
        self.source, self.frame = source, zstandard.ZstdDecompressor().decompressobj()
        self.ready = bytearray()

    def read(self, size: int) -> bytes:
        while len(self.ready) < size:
            # Small bites, since each can grow some 30,000 times.
            if not (packed := (self.frame.eof and self.frame.unused_data) or self.source.read(2048)):
                if not self.frame.eof:
                    raise EOFError
                break
            if self.frame.eof:
                self.frame = zstandard.ZstdDecompressor().decompressobj()
            self.ready += self.frame.decompress(packed)
        data = bytes(self.ready[:size])
        del self.ready[:size]
        return data


DECOMPRESSORS: dict[bytes, Callable[[Any], Any]] = {
    b"\x1f\x8b": igzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ\x00": lzma.open,
    b"\x28\xb5\x2f\xfd": Zstandard,
}


class Contents:
    """Every log under some paths, in a fixed order, with a running count of the bytes."""

    def __init__(self, paths: Sequence[Path], name: str | None = None) -> None:
        self.files: list[tuple[Path, str, bool]] = []
        for path in paths:
            if path.is_dir():
                inside = [(file, file.relative_to(path).as_posix()) for file in sorted(path.rglob("*"))]
                self.files += [(file, label, False) for file, label in inside if file.is_file() and is_log(label)]
            elif path.exists():
                self.files.append((path, name or path.name, True))
            else:
                raise InputError(f"There is no file {path}.")
        self.size = sum(path.stat().st_size for path, *_ in self.files)
        self.modified = max((path.stat().st_mtime for path, *_ in self.files), default=0)
        self.consumed = self.expanded = self.members = 0
        self.single = len(self.files) == 1  # until that file turns out to be an archive

    def __iter__(self) -> Iterator[Member]:
        for path, label, alone in self.files:
            with damage_named(label):
                file = path.open("rb")
            with file:
                member = Member(label, lambda file=file: file, self.count_consumed, alone)  # type: ignore[misc]
                member.on_disk = path if path.is_file() else None
                yield from self.unpacked(member, 0)

    @property
    def done(self) -> float:
        return min(1, self.consumed / max(1, self.size))

    def count_consumed(self, size: int) -> None:
        self.consumed += size

    def count_expanded(self, size: int) -> None:
        self.expanded += size
        limits.require_at_most(limits.EXPANDED_BYTES // limits.MB, self.expanded // limits.MB, "MB once expanded")
        if self.expanded > max(limits.EXPANSION_GRACE, limits.EXPANSION_RATIO * self.size):
            raise limits.LimitError(f"The log expands more than {limits.EXPANSION_RATIO} times, which is the limit.")

    def unpacked(self, member: Member, depth: int) -> Iterator[Member]:
        self.members += 1
        limits.require_at_most(limits.FILES, self.members, "files")
        limits.require_at_most(limits.ARCHIVE_DEPTH, depth, "layers of archives and compression")
        for name, open_stream, alone in inside_of(member):
            if open_stream is None:
                yield member
            elif alone or is_log(name):
                self.single &= alone
                yield from self.unpacked(Member(name, open_stream, self.count_expanded, alone), depth + 1)


def inside_of(member: Member) -> Iterator[tuple[str, Callable[[], Any] | None, bool]]:
    """What a container holds, each with a way to open it; anything else holds only itself, which needs none."""
    for magic, decompress in DECOMPRESSORS.items():
        if member.head.startswith(magic):
            yield member.name, partial(decompress, member), member.alone
            return
    if member.head[257:262] == b"ustar":
        with damage_named(member.name), tarfile.open(fileobj=member, mode="r|") as tar:
            yield from ((entry.name, partial(tar.extractfile, entry), False) for entry in tar if entry.isfile())
    elif member.head.startswith(b"PK\x03\x04") and not is_workbook(member.head):
        with member.as_file() as path, damage_named(member.name), zipfile.ZipFile(path) as archive:
            for entry in sorted(archive.infolist(), key=lambda entry: entry.filename):
                if not entry.is_dir():
                    yield entry.filename, partial(archive.open, entry), False
    else:
        yield member.name, None, member.alone


def is_workbook(head: bytes) -> bool:
    first_name = head[30:60]
    return head.startswith(b"PK") and first_name.startswith(
        (b"[Content_Types]", b"_rels/", b"xl/", b"docProps/", b"mimetype")
    )


def is_log(name: str) -> bool:
    """Operating systems leave hidden files of their own in folders and archives."""
    return not any(part == "__MACOSX" or (part.startswith(".") and part.strip(".")) for part in name.split("/"))
