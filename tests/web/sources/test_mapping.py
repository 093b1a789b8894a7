from datetime import UTC, datetime

import polars as pl
import pytest

from detectors.core.labels import verdicts_of
from geoanomaly_web.sources.models import Source, Upload
from geoanomaly_web.triage.evidence import Evidence
from geoanomaly_web.triage.labels import label_item, labels_for
from geoanomaly_web.triage.verdicts import judge
from tests.support.jobs import run_jobs
from tests.support.sources import (
    csv_file,
    drop,
    exports,
    feed,
    fitted_source,
    items_of,
    office_log,
    text_file,
    tiny_log,
)

AMBIGUOUS = "time,user,action\n03/04/2026 10:00,ann,read\n03/04/2026 11:00,bob,read\n"
HTMX = {"HX-Request": "true"}


@pytest.fixture
def source(workspace):
    local = pl.col("time").dt.strftime("%Y-%m-%d %H:%M:%S")
    return fitted_source(workspace, tiny_log().with_columns(local, desk="desk-" + pl.col("user")))


def change(client, source, roles=None, headers=None, **fields):
    """Post the mapping page as it stands, with these changes."""
    address = f"/sources/{source.pk}/mapping/"
    shown = client.get(address).context
    chosen = {column["name"]: column["role"] for column in shown["columns"]} | (roles or {})
    form = {field.name: field.value() or "" for field in shown["form"]} | {"shown": shown["shown"]} | fields
    answer = client.post(address, form | {"role": [f"{role}:{name}" for name, role in chosen.items()]}, headers=headers)
    run_jobs()
    source.refresh_from_db()
    return answer


def test_the_preview_shows_a_change_without_making_it(analyst, source):
    answer = change(analyst, source, {"desk": "entity"}, HTMX)
    assert answer.context["events"]["rows"][0][1] == "desk-ann"
    assert source.mapping["entity"] == "user"


def test_a_new_entity_is_read_again_and_remembered_for_the_next_upload(analyst, source):
    change(analyst, source, {"desk": "entity"})
    feed(source, tiny_log(["di"]).with_columns(desk=pl.lit("desk-di")))
    assert set(items_of(source)["entity"]) == {"desk-ann", "desk-bob", "desk-cy", "desk-di"}
    assert source.accepted_events == 96


def test_correcting_the_zone_moves_the_events_and_their_verdicts_with_them(analyst, workspace):
    log = office_log(days=8)
    log = pl.concat([log, exports(log, 7, ["user0"])]).with_columns(pl.col("time").dt.strftime("%F %T"))
    source = fitted_source(workspace, log)
    label_item(source, items_of(source).row(1, named=True), "expected", None)
    judge([case := source.cases.get(status="open")], "malicious", None)
    lines = Evidence.of(case).lines()[:]["raw"]
    change(analyst, source, timezone="Asia/Tokyo")
    items = items_of(source)
    judged = items.with_columns(verdicts_of(items, labels_for(source))).drop_nulls("verdict")
    assert judged.select("entity", "start", "verdict").rows() == [
        ("user1", datetime(2026, 3, 2, 0, tzinfo=UTC), "expected"),
        ("user0", datetime(2026, 3, 9, 7, tzinfo=UTC), "malicious"),
    ]
    assert (source.active_model.recipe["timezone"], source.cases.filter(status="open").count()) == ("Asia/Tokyo", 0)
    moved = source.cases.get(worked=True)
    assert (moved, moved.start.hour, moved.lines_kept, source.anchors) == (case, 7, True, {})
    assert Evidence.of(moved).lines()[:]["raw"].equals(lines)


def test_the_kind_can_be_changed(analyst, source):
    change(analyst, source, kind="traces")
    assert (source.kind, source.active_model.recipe["kind"], items_of(source).height) == ("traces", "traces", 3)


@pytest.mark.parametrize(
    ("fields", "cause"), [({"timezone": "Mars"}, "Unknown time zone"), ({"pattern": "(?P<a>"}, "pattern")]
)
def test_a_mapping_that_cannot_work_is_refused_with_its_cause(analyst, source, fields, cause):
    before = source.mapping
    answer = change(analyst, source, **fields)
    assert cause in str(answer.context["form"].errors)
    assert source.mapping == before


def test_an_unknown_text_log_is_read_through_a_pattern(analyst):
    lines = "".join(f"at {time:%Y-%m-%d %H:%M} {user} did {action}\n" for time, user, action in tiny_log().rows())
    drop(analyst, text_file(lines, "door.log"), may_fail=True)
    source = Source.objects.get()
    change(analyst, source, pattern=r"at (?P<time>\S+ \S+) (?P<user>\w+) did (?P<action>\w+)", kind="")
    assert set(items_of(source)["entity"]) == {"ann", "bob", "cy"}


@pytest.mark.parametrize(("answer", "month"), [("day", 4), ("month", 3)])
def test_ambiguous_dates_are_asked_about(analyst, answer, month):
    page = drop(analyst, text_file(AMBIGUOUS, "log.csv"), may_fail=True)
    assert "Day first" in page.text
    analyst.post(f"/uploads/{Upload.objects.get().pk}/day-order/", {"first": answer})
    run_jobs()
    assert Upload.objects.get().first.month == month


def test_a_later_file_of_the_same_drop_can_settle_the_dates(analyst):
    drop(analyst, text_file(AMBIGUOUS, "a.csv"), text_file(AMBIGUOUS.replace("03/04", "13/04"), "b.csv"))
    assert [(upload.first.day, upload.first.month) for upload in Upload.objects.order_by("pk")] == [(3, 4), (13, 4)]


def test_a_renamed_column_is_named_and_correcting_it_keeps_the_earlier_files(analyst, source):
    page = drop(analyst, csv_file(tiny_log(["di"]).rename({"user": "who"})), source=source, may_fail=True)
    assert "&#x27;who&#x27; is new" in page.text
    change(analyst, source, {"who": "entity"})
    assert set(items_of(source)["entity"]) == {"ann", "bob", "cy", "di"}
    assert source.mapping["entity"] == "who"


def test_a_viewer_sees_the_mapping_and_cannot_change_it(viewer, source):
    assert "Save and read again" not in viewer.get(f"/sources/{source.pk}/mapping/").text
    assert change(viewer, source, timezone="Asia/Tokyo").status_code == 403
