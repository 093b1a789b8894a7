import os
from datetime import date, timedelta

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from detectors.core.errors import InputError
from detectors.core.reasons import Selector
from detectors.readers import Mapping, batches, read
from detectors.store import EventStore, snapshot, writer
from tests.detectors.logs import CLEAN, at, saved

HEADER, *LINES = CLEAN.splitlines(keepends=True)
ALICE = Selector(values={"entity": ["alice"]})
GOLDEN = 4091895910095039416  # XXH3-64 of the first line, by the reference implementation


@pytest.fixture
def store(tmp_path):
    return EventStore(tmp_path / "store")


def add(store, upload, content, **mapping):
    return store.add(upload, saved(store.folder.parent, content), Mapping(**mapping))


def stored(store, **span):
    return pl.concat(store.chunks(**span))


def test_an_empty_store_answers_every_question(store):
    assert (store.uploads(), store.span(), list(store.chunks()), store.count(ALICE)) == ([], (None, None), [], 0)
    assert store.select(ALICE).is_empty() and store.daily().is_empty() and store.summary(ALICE, ["f:host"]).is_empty()


def test_ids_are_the_same_in_every_release_and_as_in_memory(store, tmp_path):
    add(store, "a", HEADER + LINES[0] * 2)
    assert stored(store)["id"].to_list() == [GOLDEN, GOLDEN + 1] == read(tmp_path / "log").events["id"].to_list()


def test_raw_lines_come_back_in_time_order_and_in_pages(store):
    add(store, "a", HEADER + "".join(reversed(LINES)))
    assert store.select(ALICE)["raw"].to_list() == [LINES[0].strip(), LINES[2].strip()]
    bob = Selector(at("2024-03-14 10:00"), at("2024-03-14 11:00"))
    assert store.select(ALICE, bob, limit=1, offset=1)["entity"].to_list() == ["bob"]
    assert store.count(ALICE, bob, bob) == 3
    assert store.summary(Selector(), ["entity"]).row(0) == (
        "alice",
        2,
        at("2024-03-13 09:00"),
        at("2024-03-15 23:59:59"),
    )


def test_withdrawing_an_upload_leaves_what_another_also_holds(store):
    add(store, "a", HEADER + LINES[0] + LINES[1])
    receipt = add(store, "b", HEADER + LINES[1] + LINES[2])
    assert (receipt.accepted, receipt.duplicates, store.first_new("b")) == (1, 1, at("2024-03-15 23:59:59"))
    assert store.daily().rows() == [(date(2024, 3, day), 1) for day in (13, 14, 15)]
    store.withdraw("a")
    assert stored(store)["action"].to_list() == ["download", "logout"]
    assert len(list(store.folder.glob("*.parquet"))) == 1


def test_adding_an_upload_again_replaces_it_and_keeps_its_ids(store):
    add(store, "a", log := CLEAN.replace("Z", ""))
    add(store, "b", log)
    before = stored(store)
    assert [add(store, name, log, timezone="Asia/Tokyo").duplicates for name in "ab"] == [0, 3]
    assert stored(store).equals(before.with_columns(pl.col("time") - timedelta(hours=9)))


def test_a_failed_or_cancelled_upload_changes_nothing(store, tmp_path):
    def cancel(stage, done):
        raise KeyboardInterrupt

    add(store, "a", CLEAN)
    files = sorted(store.folder.iterdir())
    with pytest.raises(InputError):
        add(store, "a", "time,user,action\n01/02/2024,al,login\n")
    with pytest.raises(KeyboardInterrupt):
        store.add("b", saved(tmp_path, CLEAN), progress=cancel)
    assert (sorted(store.folder.iterdir()), store.uploads(), len(stored(store))) == (files, ["a"], 3)


def test_chunks_are_cut_at_midnight_and_share_one_schema(store, monkeypatch):
    monkeypatch.setattr(snapshot, "CHUNK_EVENTS", 1)
    add(store, "a", CLEAN + LINES[0].replace("alice", "-"))
    add(store, "b", "time,user,action,host\n2024-03-13T08:00:00Z,zed,login,pc\n")
    chunks = store.chunks(until=at("2024-03-15"))
    assert [chunk["entity"].to_list() for chunk in chunks] == [["zed", "alice"], ["bob"]]
    assert {tuple(chunk.columns[-2:]) for chunk in chunks} == {("f:bytes", "f:host")}
    assert stored(store, since=at("2024-03-14 11:00"))["action"].to_list() == ["logout"]


def test_records_keep_their_order_and_rows_count_on_across_uploads(store):
    add(store, "a", "x,y\n9,9\n1,1\n")
    add(store, "b", "x,y\n1,1\n1,1\n5,5\n")
    assert stored(store).select("row", "f:x").rows() == [(0, 9), (1, 1), (3, 1), (4, 5)]


def test_a_trace_is_never_cut(store, monkeypatch):
    monkeypatch.setattr(snapshot, "CHUNK_EVENTS", 2)
    add(store, "a", "trace,call\nb,open\na,open\nb,read\nb,open\n")
    add(store, "b", "trace,call\nb,close\nc,open\n")
    traces = [chunk.filter(entity="b")["action"].to_list() for chunk in store.chunks()]
    assert list(filter(None, traces)) == [["open", "read", "open", "close"]]


def test_a_log_without_years_goes_on_from_the_upload_before(store):
    line = "{} 10:00:00 gate sshd[1]: Accepted password for al from ::1 port 1 ssh2\n"
    add(store, "a", line.format("Dec 31"), year=2016)
    assert add(store, "b", line.format("Jan  1"), year=2016).first == at("2017-01-01 10:00")


def test_erasing_an_entity_leaves_no_trace_on_disk_and_keeps_overlaps_counted_once(store):
    for upload in "ab":
        add(store, upload, CLEAN + "2024-03-13T09:00:00Z,-,closed session of Alice,0\n")
    assert store.erase("alice") == 6
    assert stored(store)["entity"].to_list() == ["bob"]
    assert pl.read_parquet(store.folder / "*.parquet").unnest("raw")["raw"].to_list() == [LINES[1].strip()] * 2


def test_old_events_can_be_dropped(store):
    add(store, "a", CLEAN)
    assert store.drop_before(at("2024-03-14 11:00")) == 2
    assert store.span() == (at("2024-03-15 23:59:59"),) * 2


def test_repeats_that_straddle_parts_keep_their_own_ids(store, tmp_path, monkeypatch):
    monkeypatch.setattr(writer, "PART_BYTES", 1)
    assert add(store, "a", HEADER + "".join(LINES) * 50_000).accepted == 150_000
    assert len(list(store.folder.glob("*.parquet"))) > 1
    assert stored(store)["id"].sort().equals(read(tmp_path / "log").events["id"].sort())


def test_a_folders_files_overlap_and_repeat_themselves_across_parts(store, tmp_path, monkeypatch):
    monkeypatch.setattr(writer, "PART_BYTES", 1)
    monkeypatch.setattr(batches, "BATCH_ROWS", 4)
    (folder := tmp_path / "logs").mkdir()
    for name, times in (("a", 3), ("b", 5)):
        saved(folder, HEADER + "".join(LINES) * times, name)
    receipt = store.add("a", folder)
    assert (receipt.accepted, receipt.duplicates) == (15, 9)
    assert stored(store)["id"].sort().equals(read(folder).events["id"].sort())


@settings(max_examples=20)
@given(st.lists(st.tuples(st.integers(0, 5), st.sampled_from("ab")), min_size=1, max_size=12), st.data())
def test_overlapping_late_and_shuffled_exports_give_the_events_of_one_clean_file(tmp_path_factory, events, data):
    def log(events):
        return "time,user,action\n" + "".join(
            f"2024-03-1{3 + step // 2}T0{step}:00:00Z,{user},in\n" for step, user in events
        )

    spans = data.draw(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), max_size=2))
    cut = data.draw(st.integers(0, 5))
    exports = [[each for each in events if low <= each[0] <= high] for low, high in [*spans, (0, cut), (cut, 5)]]
    pieces, clean = (EventStore(tmp_path_factory.mktemp("appending") / "store") for _ in range(2))
    receipts = [
        add(pieces, str(number), log(data.draw(st.permutations(export))))
        for number, export in enumerate(data.draw(st.permutations(list(filter(None, exports)))))
    ]
    add(clean, "all", log(sorted(events)))
    assert stored(pieces).drop("row").sort("id").equals(stored(clean).drop("row").sort("id"))
    assert sum(receipt.accepted for receipt in receipts) == len(events) == pieces.daily()["events"].sum()


@pytest.mark.parametrize("last", ["Sep  9", "Dec 31"])
def test_a_long_log_without_years_counts_once_when_it_comes_again(store, tmp_path, last):
    line = "{} 10:00:00 gate sshd[1]: Accepted password for al from ::1 port 1 ssh2\n"
    path = saved(tmp_path, "".join(map(line.format, ["Jan  5", "Apr  1", "Jul  1", last])))
    os.utime(path, (at("2025-01-01").timestamp(),) * 2)
    assert [store.add(upload, path).duplicates for upload in "ab"] == [0, 4]
