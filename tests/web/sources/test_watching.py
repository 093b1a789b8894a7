import gzip
import os
import time
from datetime import timedelta

import pytest
from django.utils import timezone

from geoanomaly_web.sources.models import Source
from geoanomaly_web.sources.tasks import watch_folders
from geoanomaly_web.sources.watching import folder_of
from tests.support.jobs import run_jobs
from tests.support.sources import items_of, tiny_log

HEADER, *LINES = tiny_log().write_csv().encode().splitlines(keepends=True)


@pytest.fixture
def source(workspace, administrator, settings, tmp_path):
    settings.WATCHED_DIR = tmp_path / "watched"
    source = Source.objects.create(workspace=workspace, name="feed")
    administrator.post(f"/sources/{source.pk}/watch/", {"pattern": "log*"})
    return source


def write(source, name, *lines, quiet=30):
    """Append to a file that then stays unchanged for some seconds."""
    path = folder_of(source) / name
    with path.open("ab") as file:
        file.writelines(lines)
    os.utime(path, (time.time() - quiet,) * 2)
    return path


def look(source, minutes_later=3):
    """Gives the records read and accepted in each new upload."""
    known = source.uploads.count()
    source.watched_files.update(taken_at=timezone.now() - timedelta(minutes=minutes_later))
    watch_folders()
    run_jobs()
    return [(upload.receipt["read"], upload.accepted) for upload in source.uploads.order_by("pk")[known:]]


def test_a_file_is_taken_once_and_only_when_it_has_settled(source):
    write(source, "log.csv", HEADER, *LINES, quiet=0)
    assert look(source) == []
    write(source, "log.csv")
    assert look(source, minutes_later=0) == [(72, 72)]
    assert look(source) == []


def test_of_a_growing_file_only_whole_new_lines_are_read(source):
    write(source, "log.csv", HEADER, *LINES[:40], LINES[40][:-3])
    assert look(source) == [(40, 40)]
    write(source, "log.csv", LINES[40][-3:], *LINES[41:], quiet=0)
    assert look(source, minutes_later=0) == []
    assert look(source) == [(32, 32)]
    assert items_of(source)["events"].to_list() == [1] * 72


def test_a_last_line_without_an_end_is_taken_once_the_writer_has_finished(source):
    write(source, "log.csv", HEADER, *LINES[:9], LINES[9].strip())
    assert look(source) == [(9, 9)]
    write(source, "log.csv", quiet=3600)
    assert look(source) == [(1, 1)]


def test_a_burst_of_equal_lines_counts_in_full_across_two_looks(source):
    write(source, "log.csv", HEADER, *LINES, *[LINES[-1]] * 4)
    look(source)
    write(source, "log.csv", *[LINES[-1]] * 3)
    look(source)
    assert items_of(source)["events"].max() == 8


def test_rotation_by_renaming_and_compressing_loses_and_doubles_nothing(source):
    path = write(source, "log.csv", HEADER, *LINES[:30])
    look(source)
    write(source, "log.csv", *LINES[30:50], quiet=40)
    rotated = path.rename(path.with_name("log.csv.1"))
    write(source, "log.csv", HEADER, *LINES[50:])
    assert look(source) == [(20, 20), (22, 22)]
    write(source, "log.csv.2.gz", gzip.compress(rotated.read_bytes()))
    rotated.unlink()
    assert look(source) == [(50, 0)]
    assert source.watched_files.count() == 2


def test_a_file_that_is_emptied_and_refilled_is_read_from_its_start(source):
    path = write(source, "log.csv", HEADER, *LINES[:30])
    look(source)
    path.write_bytes(b"")
    write(source, "log.csv", HEADER, *LINES[30:])
    assert look(source) == [(42, 42)]


def test_links_other_names_and_unfinished_copies_are_left_alone(source, tmp_path):
    (tmp_path / "private").mkdir()
    secret = write(source, "other.csv", HEADER, *LINES).rename(tmp_path / "private" / "log.csv")
    (folder_of(source) / "log.csv").symlink_to(secret)
    (folder_of(source) / "logs").symlink_to(secret.parent)
    write(source, "other.csv", HEADER, *LINES)
    write(source, "log.csv.part", HEADER, *LINES)
    assert look(source) == look(source) == []
    assert source.watched_files.count() == 0


def test_a_pattern_cannot_be_a_path_and_only_administrators_set_it(source, administrator, analyst):
    assert "not a path" in administrator.post(f"/sources/{source.pk}/watch/", {"pattern": "../*"}).text
    assert analyst.post(f"/sources/{source.pk}/watch/", {"pattern": "*"}).status_code == 403
    assert Source.objects.get().watch_pattern == "log*"
