import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from detectors import pipeline
from detectors.core import chunks
from detectors.core.errors import InputError
from detectors.core.recipe import Recipe
from detectors.model import Model
from tests.detectors.frames import events_of, hour, labels_of, office

PLAIN = Recipe(kind="records", detector="gaussian", map="none")


def table(rows):
    return events_of(**{f"f:{index}": column for index, column in enumerate(np.array(rows, float).T)})


def test_the_gaussian_gives_the_densities_of_the_worked_example():
    model = pipeline.fit(table([(2, 1, 28), (1, 0, 12), (4, 1, 21), (1, 2, 9)]), PLAIN).model
    raw = pipeline.score(model, table([(1, 0, 9), (0, 14, 0)])).items["raw"]
    assert np.exp(-raw.to_numpy()) == pytest.approx([1.4429475333521673e-3, 2.7222347095183995e-59], rel=1e-9, abs=0)
    assert not model.calibrated
    assert "Too few items to calibrate" in model.notes[-1]


@pytest.mark.parametrize("detector", ["auto", "gaussian"])
def test_a_saved_model_gives_the_same_scores_and_reasons(detector, tmp_path):
    events = office(days=6, burst=50)
    early, late = (events.filter((pl.col("time") < hour(96)) == side) for side in (True, False))
    model = pipeline.fit(early, Recipe(detector=detector)).model
    model.save(tmp_path / "model")
    loaded = Model.load(tmp_path / "model")
    items = pipeline.score(model, late).items
    assert_frame_equal(pipeline.score(loaded, late).items, items, check_exact=True)
    assert pipeline.explain(loaded, items.tail(5)) == pipeline.explain(model, items.tail(5))
    assert loaded.facts == model.facts


@pytest.mark.parametrize("verdict", ["malicious", "bad data"])
def test_a_spoilt_item_is_scored_but_teaches_the_fit_nothing(verdict):
    rows = np.random.default_rng(0).normal(size=(200, 2))
    clean = pipeline.fit(table(rows), PLAIN).items["score"]
    scores = pipeline.fit(table([*rows, (90, 90)]), PLAIN, labels_of({"row": 200, "verdict": verdict})).items["score"]
    assert scores[:200].to_list() == pytest.approx(clean.to_list())
    assert scores[200] > 6


def test_chunks_and_batches_do_not_change_the_scores(monkeypatch):
    events = office(days=5)
    whole = pipeline.fit(events, Recipe(detector="gaussian"))
    monkeypatch.setattr(chunks, "CHUNK_EVENTS", 700)
    monkeypatch.setattr(pipeline, "BATCH", 64)
    assert_frame_equal(pipeline.score(whole.model, events, state={}).items, whole.items)


def test_a_large_log_is_fitted_on_a_sample_and_says_so(monkeypatch):
    monkeypatch.setattr(pipeline, "MOST_TO_FIT", 500)
    scored = pipeline.fit(table(np.random.default_rng(0).normal(size=(5000, 2))), PLAIN)
    assert "random 500 of the 5,000" in scored.model.notes[-1]
    assert 35 < (scored.items["score"] > 2).sum() < 65


def test_scoring_no_events_gives_no_items():
    events = office(days=2)
    assert pipeline.score(pipeline.fit(events, Recipe()).model, events.clear()).items["score"].is_empty()


def test_a_log_of_context_alone_is_an_error():
    with pytest.raises(InputError, match="no event to score"):
        pipeline.fit(office(days=1).with_columns(weight=pl.lit(0, pl.UInt32)), Recipe())


def test_an_unknown_setting_is_refused():
    with pytest.raises(InputError, match="Unknown parameter 'depth'"):
        pipeline.fit(office(days=1), Recipe(settings={"depth": 3}))


def test_a_refit_equals_a_fit_on_its_baseline_and_leaves_the_model_alone():
    events = table(np.random.default_rng(0).normal(size=(200, 2)))
    recipe = Recipe(kind="records", detector="gaussian", map="standard")
    first = pipeline.fit(events, recipe)
    again = pipeline.refit(first.model, first.items, np.arange(200) < 100)
    assert again.items["score"][:100].to_list() == pytest.approx(pipeline.fit(events[:100], recipe).items["score"])
    assert_frame_equal(pipeline.score(first.model, events).items, first.items)


def test_each_chunk_is_offered_with_the_state_before_it():
    days, seen = office(days=2).sort("time").with_columns(day=pl.col("time").dt.date()).partition_by("day"), []
    pipeline.fit([day.drop("day") for day in days], Recipe(), before_chunk=lambda *given: seen.append(given))
    assert [chunk.height for chunk, _ in seen] == [day.height for day in days]
    assert seen[0][1] == {}


@pytest.mark.parametrize("most", [1, 700, 10**6])
def test_chunks_hold_as_many_whole_days_as_fit_and_at_least_one(monkeypatch, most):
    monkeypatch.setattr(chunks, "CHUNK_EVENTS", most)
    events = office(days=5).sort("time")
    pieces = list(chunks.as_chunks(events, "activity"))
    days = [piece["time"].dt.date().n_unique() for piece in pieces]
    assert pl.concat(pieces)["time"].equals(events["time"])
    assert sum(days) == 5
    assert all(piece.height <= most or count == 1 for piece, count in zip(pieces, days, strict=True))
    assert (len(pieces) == 1) == (most > events.height)
