from datetime import timedelta

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from detectors import pipeline
from detectors.store import EventStore
from geoanomaly_web.training import checkpoints
from geoanomaly_web.training.results import load_model, load_shortlist
from tests.support.sources import alerts_sent, between, feed, fitted_source, items_of, small_organisation, tiny_log

COMPARED = ["entity", "start", "events", "score"]


def scores(items):
    return items.select(COMPARED).sort(COMPARED[:2])


@pytest.fixture(autouse=True)
def checkpoints_however_small(monkeypatch):
    monkeypatch.setattr(checkpoints, "FEWEST_EVENTS", 0)


@pytest.fixture
def log():
    return small_organisation().events


@pytest.fixture
def source(workspace, log):
    return fitted_source(workspace, between(log, 0, 8.5))


@pytest.fixture
def days_read(monkeypatch, log):
    """Gathers the day of the log from which each request for events starts."""
    days, chunks = [], EventStore.chunks

    def noted(store, since=None, until=None):
        days.append((since.date() - log["time"].min().date()).days if since else 0)
        return chunks(store, since, until)

    monkeypatch.setattr(EventStore, "chunks", noted)
    return days


def test_a_log_fed_in_pieces_gets_the_scores_of_the_log_in_one_piece(source, log):
    # Cut inside an hour, at a midnight and across days, with one piece that comes late and one that overlaps.
    for first, last in [(8.5, 9.43), (9.43, 10), (10.6, 12.4), (10, 10.6), (12, 14)]:
        feed(source, between(log, first, last))
    whole = pipeline.score(load_model(source.active_model), source.store.chunks(), {}).items
    assert source.trained_models.count() == 1
    assert_frame_equal(scores(items_of(source)), scores(whole))
    assert_frame_equal(scores(load_shortlist(source.active_model)), scores(whole))


def test_new_events_are_scored_from_the_last_midnight_and_late_ones_from_the_checkpoint_before(source, log, days_read):
    for first, last, replayed_from in [(8.5, 9.5, 8), (9.7, 10.5, 9), (9.5, 9.7, 9), (10.5, 11, 10)]:
        days_read.clear()
        feed(source, between(log, first, last))
        assert min(days_read) == replayed_from
    assert len(list(source.active_model.folder.iterdir())) < 16


def test_a_line_dated_far_ahead_does_not_make_every_feed_start_over(workspace, log, days_read):
    stray = log.head(1).with_columns(pl.col("time") + timedelta(days=20_000))
    source = fitted_source(workspace, pl.concat([between(log, 0, 8.5), stray]))
    feed(source, between(log, 8.5, 8.6))
    days_read.clear()
    feed(source, between(log, 8.6, 9))
    assert min(days_read) == 8


def test_an_open_hour_is_scored_again_and_opens_one_case(source, log):
    burst = between(log, 8.49, 8.5).tail(1).with_columns(action=pl.lit("export"), user=pl.lit(log["user"][0]))
    cases = []
    for more in (200, 400):
        feed(source, pl.concat([burst] * more))
        cases.append(set(source.cases.filter(entity=log["user"][0], end__gt=burst["time"][0], status="open")))
    assert items_of(source)["events"].max() >= 400
    assert len(cases[0]) == 1
    assert cases[0] == cases[1]


@pytest.mark.parametrize("timed", [True, False])
def test_fed_records_are_each_scored_once(workspace, timed):
    random = np.random.default_rng(0)
    table = pl.DataFrame({"width": random.normal(size=72), "height": random.normal(size=72)})
    table = table.with_columns(tiny_log()["time"]) if timed else table
    source = fitted_source(workspace, table[:40])
    feed(source, table[40:])
    assert (source.kind, sorted(items_of(source)["row"])) == ("records", list(range(72)))


def test_a_change_that_reaches_everyone_is_told_once(source, log):
    moved = log.with_columns(address=pl.lit("198.51.100.7"), host=pl.lit("gateway"))
    with alerts_sent() as alerts:
        for day in (9, 10, 11):
            feed(source, between(moved, day, day + 1))
    assert [text for _, text in alerts] == source.active_model.notes[-1:]
    assert "changed in the same way" in alerts[0][1]


def test_a_short_history_does_not_stay_the_baseline_of_a_long_one(workspace, log):
    source = fitted_source(workspace, between(log, 0, 1))
    feed(source, between(log, 1, 14))
    assert (source.active_model.number, source.active_model.facts["items"]) == (2, items_of(source).height)


def test_later_events_are_compared_with_what_the_model_promised(workspace, log, viewer):
    source = fitted_source(workspace, between(log, 0, 8.5), {"detector": "gaussian"})
    later = between(log, 8.5, 12)
    feed(source, later)
    calm = source.active_model.health
    feed(source, pl.concat([later.with_columns(action=pl.lit("download"))] * 20))
    stormy = source.active_model.health
    assert calm["threshold"] == source.threshold_in_force
    assert calm["drift"] < 0.2 < stormy["drift"]
    assert stormy["flagged"] > calm["flagged"]
    assert "download up" in viewer.get(f"/sources/{source.pk}/models/").text
