import bz2
import gzip
import io
import lzma
import tarfile
import zipfile

import pytest
import zstandard

from detectors.core.errors import InputError
from detectors.readers import limits, read
from tests.detectors.logs import CLEAN, facts, reading_of, saved

DATA = CLEAN.encode()
HEADER, *LINES = CLEAN.splitlines(keepends=True)


def zipped(files):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def tarred(data, name="../../log"):
    with tarfile.open(fileobj=(content := io.BytesIO()), mode="w") as archive:
        entry = tarfile.TarInfo(name)
        entry.size = len(data)
        archive.addfile(entry, io.BytesIO(data))
    return content.getvalue()


PACKERS = {
    "gzip": gzip.compress,
    "bzip2": bz2.compress,
    "xz": lzma.compress,
    "zstd": zstandard.compress,
    "zip": lambda data: zipped({"/etc/log": data, "__MACOSX/._log": b"\0\5"}),
    "tar.gz": lambda data: gzip.compress(tarred(data)),
    "gzip in a zip in a tar": lambda data: tarred(zipped({"log.gz": gzip.compress(data)})),
    "joined gzips": lambda data: gzip.compress(data[:50]) + gzip.compress(data[50:]),
    "joined zstd frames": lambda data: zstandard.compress(data[:50]) + zstandard.compress(data[50:]),
}


@pytest.mark.parametrize("packing", PACKERS)
def test_a_packed_log_reads_as_the_plain_one_and_leaves_no_file(tmp_path, packing):
    assert facts(reading_of(tmp_path, PACKERS[packing](DATA))) == facts(reading_of(tmp_path, DATA))
    assert [path.name for path in tmp_path.rglob("*")] == ["log"]


@pytest.mark.parametrize("packing", ["gzip", "bzip2", "xz", "zstd", "zip", "tar.gz"])
def test_a_cut_container_says_so(tmp_path, packing):
    with pytest.raises(InputError, match="cut short"):
        reading_of(tmp_path, PACKERS[packing](DATA)[:-30])


def test_a_folder_of_rotated_files_counts_their_overlap_once_and_names_what_it_could_not_read(tmp_path):
    saved(tmp_path, HEADER + LINES[1] + LINES[2] + LINES[2], "app.log")
    saved(tmp_path, gzip.compress((HEADER + LINES[0] + LINES[1]).encode()), "app.log.1.gz")
    saved(tmp_path, "", "app.log.2")
    saved(tmp_path, b"\x89PNG\r\n", "a picture.png")
    receipt = read(tmp_path).receipt
    assert (receipt.read, receipt.accepted, receipt.duplicates, receipt.rejected) == (6, 4, 1, 1)
    assert receipt.rejects[0].reason == "a picture.png is an image"


def test_a_bomb_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "EXPANSION_GRACE", limits.MB)
    with pytest.raises(InputError, match="expands more than 500 times"):
        reading_of(tmp_path, zipped({"log": bz2.compress(DATA + LINES[0].encode() * 100_000)}))


def test_archives_nested_past_the_limit_are_refused(tmp_path):
    data = DATA
    for _ in range(limits.ARCHIVE_DEPTH + 1):
        data = zipped({"inner": data})
    with pytest.raises(InputError, match="more than 4 layers"):
        reading_of(tmp_path, data)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"There is no file .*gone"):
        read(tmp_path / "gone")


def test_the_hole_that_rotation_by_truncating_leaves_costs_no_line(tmp_path):
    assert facts(reading_of(tmp_path, bytes(5 * limits.MB + 1) + DATA)) == facts(reading_of(tmp_path, DATA))
