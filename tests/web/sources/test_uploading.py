import errno
import gzip
import io
from datetime import UTC, datetime
from pathlib import Path

import pytest
from django.test import Client
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart

from geoanomaly_web.jobs.models import Job
from geoanomaly_web.sources import demo
from geoanomaly_web.sources.models import Source, Upload
from tests.support.jobs import run_jobs
from tests.support.sources import between, csv_file, drop, fitted_source, items_of, text_file, tiny_log

ACCESS = '10.0.0.{0} - - [02/Mar/2026:10:0{0}:00 +0000] "GET /a HTTP/1.1" 200 5 "-" "curl"\n'
SIGN_IN = "Mar  2 10:00:00 web sshd[1]: Accepted password for ann from 10.0.0.1 port 22 ssh2\n"


def kept_files(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


def test_a_dropped_file_ends_in_a_receipt_a_model_and_a_way_to_the_queue(analyst):
    page = drop(analyst, text_file(tiny_log().write_csv() + "never,ann,read\n", "office.csv"))
    source = Source.objects.get()
    receipt = source.uploads.get().receipt
    assert (receipt["read"], receipt["accepted"], receipt["rejected"], receipt["entities"]) == (73, 72, 1, 3)
    assert (source.name, source.kind, items_of(source).height) == ("office.csv", "activity", 72)
    assert "never,ann,read" in page.text
    assert f'href="/?source={source.pk}"' in page.text


def test_rotated_files_become_one_source_with_one_fit(analyst):
    old, new = between(tiny_log(), 0, 2), between(tiny_log(), 2, 3)
    drop(analyst, csv_file(new, "office.csv"), text_file(gzip.compress(old.write_csv().encode()), "office.csv.1.gz"))
    source = Source.objects.get()
    assert (source.name, source.uploads.count(), source.trained_models.count()) == ("office.csv", 2, 1)
    assert items_of(source).height == 72


def test_files_of_different_formats_become_a_source_each(analyst):
    access = text_file("".join(map(ACCESS.format, range(5))), "access.log")
    page = drop(analyst, csv_file(tiny_log()), access, text_file(b"\0\1\2" * 99, "core"), may_fail=True)
    assert {source.name: bool(source.active_model) for source in Source.objects.all()} == {
        "activity.csv": True,
        "access.log": True,
        "core": False,
    }
    assert "3 sources" in page.text


def test_a_folder_of_many_files_is_one_upload(analyst):
    drop(analyst, *(csv_file(hour, "part.csv") for hour in tiny_log().partition_by("time")))
    upload = Upload.objects.get()
    assert (upload.name, upload.accepted) == ("24 files", 72)


@pytest.mark.parametrize(
    ("content", "cause"), [("", "is empty"), ("time,user,action\n2026-03-02 10:00,-,read\n", "nothing to score")]
)
def test_a_file_that_yields_nothing_is_an_error_that_names_the_cause(analyst, workspace, content, cause):
    page = drop(analyst, text_file(content, "log.csv"), source=fitted_source(workspace, tiny_log()), may_fail=True)
    assert cause in Job.objects.get(state="failed").error
    assert cause in page.text
    assert "Open the queue" not in page.text


def test_one_bad_file_does_not_cost_the_others(analyst, workspace):
    source = fitted_source(workspace, between(tiny_log(), 0, 2))
    drop(analyst, text_file("", "empty.csv"), csv_file(between(tiny_log(), 2, 3)), source=source)
    assert list(source.uploads.order_by("pk").values_list("state", flat=True)) == ["read", "failed", "read"]


def test_a_log_without_a_year_is_dated_by_the_file_on_the_users_disk(analyst):
    drop(analyst, text_file(SIGN_IN, "auth.log"), modified=int(datetime(2021, 3, 3, tzinfo=UTC).timestamp()))
    assert Upload.objects.get().first.year == 2021


@pytest.mark.parametrize("name", ["../../up.csv", "é" * 250, "<b>\x1b[2J.csv", ".hidden"])
def test_a_files_name_stays_a_name(analyst, name):
    page = drop(analyst, csv_file(tiny_log(), name))
    upload = Upload.objects.get()
    assert upload.path.resolve().parents[1] == upload.source.folder / "originals"
    assert upload.accepted == 72
    assert "<b>" not in page.text


@pytest.mark.parametrize("missing", [3, 40, 2000])
def test_an_upload_that_is_cut_off_leaves_nothing(analyst, data_folder, missing):
    body = encode_multipart(BOUNDARY, {"files": [csv_file(tiny_log()), csv_file(tiny_log())]})
    stream = {"wsgi.input": io.BytesIO(body[:-missing])}
    answer = analyst.generic("POST", "/sources/upload/", body, MULTIPART_CONTENT, **stream)
    assert (answer.status_code, "cut off" in answer.text) == (400, True)
    assert not Source.objects.exists()
    assert kept_files(data_folder) == []


def test_an_upload_that_fills_the_disk_leaves_nothing(analyst, data_folder, monkeypatch):
    opened = Path.open

    def open_until_full(path, mode="r", *more, **options):
        if mode == "ab" and path.name == "second.csv":
            raise OSError(errno.ENOSPC, "No space left on device")
        return opened(path, mode, *more, **options)

    monkeypatch.setattr(Path, "open", open_until_full)
    answer = analyst.post("/sources/upload/", {"files": [csv_file(tiny_log()), csv_file(tiny_log(), "second.csv")]})
    assert (answer.status_code, "is full" in answer.text) == (400, True)
    assert not Source.objects.exists()
    assert kept_files(data_folder) == []


def test_an_upload_past_the_limit_is_refused(analyst, settings):
    settings.MAX_UPLOAD_BYTES = 1024
    assert "An upload may hold 1.0" in analyst.post("/sources/upload/", {"files": csv_file(tiny_log())}).text


def test_an_upload_needs_the_pages_token(analyst, data_folder):
    strict = Client(enforce_csrf_checks=True)
    strict.cookies = analyst.cookies
    assert strict.post("/sources/upload/", {"files": csv_file(tiny_log())}).status_code == 403
    assert kept_files(data_folder) == []


def test_only_analysts_of_its_workspace_add_to_a_source(workspace, viewer, outsider):
    source = Source.objects.create(workspace=workspace, name="ours")
    for client, status in ((viewer, 403), (outsider, 404)):
        assert (
            client.post("/sources/upload/", {"files": csv_file(tiny_log()), "source": source.pk}).status_code == status
        )
    assert not Upload.objects.exists()


def test_receipts_of_another_workspace_are_not_shown(analyst, outsider):
    page = drop(analyst, csv_file(tiny_log()))
    assert outsider.get(page.wsgi_request.get_full_path()).url == "/sources/"


def test_the_demo_is_loaded_once(analyst, monkeypatch):
    monkeypatch.setattr(demo, "USERS", 10)
    for _ in range(2):
        analyst.post("/sources/demo/")
        run_jobs()
    source = Source.objects.get()
    assert (source.uploads.count(), source.active_model.number) == (1, 1)


def test_receipts_state_a_shared_assumption_once_and_a_day_is_not_a_range(analyst):
    days = [text_file(f"time,user,action\n2026-03-0{day} 10:00,ann,read\n", f"{day}.csv") for day in (2, 3)]
    assert drop(analyst, *days).text.count("The times name no zone") == 1
    assert ">2026-03-02</td>" in analyst.get(Source.objects.get().get_absolute_url()).text


def test_a_file_that_cannot_be_read_can_be_withdrawn_from_its_receipt(analyst):
    assert "Withdraw empty.log" in drop(analyst, text_file("", "empty.log"), may_fail=True).text


def test_a_failure_that_repeats_is_shown_once(workspace, analyst):
    source = fitted_source(workspace, tiny_log())
    for _ in range(2):
        drop(analyst, text_file("", "empty.log"), source=source, may_fail=True)
    assert analyst.get("/").text.count("See the receipt") == 1
