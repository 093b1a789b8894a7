import numpy as np
import polars as pl
import pytest

from detectors.core.schema import ITEM_SCHEMA
from detectors.tuning import feedback, priorities
from detectors.tuning.priorities import feedback_gain, prioritise, shortlist
from tests.detectors.frames import labels_of


def records(points, scores):
    columns = {f"x:{place}": column for place, column in enumerate(np.transpose(points))}
    blank = pl.DataFrame(schema=ITEM_SCHEMA).clear(len(points))
    return blank.with_columns(row=pl.int_range(pl.len())).hstack(pl.DataFrame({"score": scores, **columns}))


def likeness(items):
    return items.select(pl.selectors.starts_with("x:")).to_numpy()


def verdicts(malicious=(), expected=()):
    given = [(row, "malicious") for row in malicious] + [(row, "expected") for row in expected]
    return labels_of(*({"row": int(row), "verdict": verdict} for row, verdict in given))


def shifts(items, labels):
    return (prioritise(items, labels, likeness)["priority"] - items["score"]).to_numpy()


@pytest.fixture(scope="module")
def clumps():
    """Rows 0 to 39 and 40 to 79 are two clumps that score 3. The other 1,920 are a crowd that scores 0.5."""
    random = np.random.default_rng(0)
    points = random.normal(size=(2000, 4))
    points[:80] = np.repeat([[8, 0, 0, 0], [0, 8, 0, 0]], 40, axis=0) + 0.3 * points[:80]
    return records(points, np.where(np.arange(2000) < 80, 3.0, 0.5))


def test_without_verdicts_priority_is_the_score_raised_by_sensitive_actions(clumps):
    items = clumps.with_columns(sensitive=pl.col("row") == 100)
    assert np.array_equal(shifts(items, verdicts()), 2.0 * (np.arange(2000) == 100))


def test_a_wrong_verdict_is_outvoted(clumps):
    moved = shifts(clumps, verdicts(malicious=[0, 1, 2, 3, 40], expected=[4, 41, 42, 43, 44]))
    assert np.median(moved[5:40]) > 0.5 and np.median(moved[45:80]) < -0.5


def test_repeating_a_verdict_cannot_drive_priorities_without_bound(clumps):
    moved = shifts(clumps, verdicts(malicious=range(39), expected=range(40, 79)))
    assert 1 < moved[39] < 2.5 and -3.5 < moved[79] < -2


def test_an_old_verdict_still_teaches_after_more_than_the_learner_takes(clumps):
    later = range(100, 100 + 3 * feedback.MOST_VERDICTS)
    ranks = prioritise(clumps, verdicts(malicious=[0], expected=[40, *later]), likeness)
    assert ranks["priority"][:40].min() > 3.3 and ranks["priority"][40:80].median() < 2.5
    assert ranks["moved_by"][:80].to_list() == [0] * 40 + [1] * 40


@pytest.mark.parametrize("count", [1, 2, 3, 700])
def test_identical_items_are_ranked_alike_however_few_or_many(count):
    moved = shifts(records(np.ones((count, 2)), np.full(count, 1.0)), verdicts(malicious=range(max(count - 1, 1))))
    assert np.allclose(moved, moved[0]) and 2.5 < moved[0] <= 4.01


def test_clearing_a_vast_outlier_sinks_its_twin_but_no_other_case(clumps):
    twins = records([[0, 0, 900.0, 0], [0, 0, 901.0, 0]], [40.0, 40.0]).with_columns(pl.col("row") + 2000)
    moved = shifts(pl.concat([clumps, twins]), verdicts(expected=[2000]))
    assert moved[2001] < -20 and moved[:80].min() > -0.1


def test_only_the_best_the_sensitive_and_the_labelled_items_are_listed_and_moved(clumps, monkeypatch):
    monkeypatch.setattr(priorities, "SHORTLIST", 80)
    items, labels = clumps.with_columns(sensitive=pl.col("row") == 100), verdicts(malicious=[200])
    listed = [*range(80), 100, 200]
    assert shortlist(items, labels)["row"].to_list() == listed
    assert np.flatnonzero(shifts(items, labels)).tolist() == listed


def test_the_gain_is_measured_on_verdicts_that_the_learner_had_not_seen(clumps):
    taught = feedback_gain(clumps, verdicts(malicious=range(10), expected=range(40, 50)), likeness)
    assert (taught.verdicts, taught.without, taught.with_feedback) == (20, 0.5, 1)
    arbitrary = feedback_gain(clumps, verdicts(range(100, 300, 2), range(101, 300, 2)), likeness)
    assert arbitrary.with_feedback < 0.62
    assert feedback_gain(clumps, verdicts(malicious=[0], expected=range(40, 50)), likeness) is None
