import numpy as np
import polars as pl
import pytest

from detectors.plots.ladder import ladder
from detectors.plots.marks import MOST_MARKS, rows_at
from detectors.plots.verdicts import verdict_ladder
from detectors.tuning.cases import group_cases
from tests.detectors.frames import windows
from tests.detectors.plots.fits import office_fit


def at(table, name, threshold):
    return table[name][np.searchsorted(table["steps"], threshold)]


@pytest.mark.parametrize("threshold", [1.2345, 2, np.log10(300), 3.0001])
def test_the_counts_at_any_threshold_are_those_of_the_queue(threshold):
    items = office_fit().items
    cases, found = group_cases(items, items["score"] >= threshold), ladder(items.lazy())
    assert at(found, "cases", threshold) == cases["case"].n_unique() > 0
    assert at(found, "flagged", threshold) == cases.height


def test_the_marks_are_the_strangest_items_in_order_and_no_more_than_the_cap():
    scores = np.random.default_rng(0).exponential(size=3 * MOST_MARKS)
    found = ladder(windows(*((f"u{i}", i, score) for i, score in enumerate(scores))).lazy())
    assert found["marks"]["entity"] == [f"u{i}" for i in np.argsort(-scores)[:MOST_MARKS]]


def test_the_histogram_holds_every_item_however_high_its_score():
    found = ladder(windows(("a", 0, 0.05), ("a", 1, 2.0), ("b", 48, 250.0)).lazy())
    assert found["histogram"]["counts"].sum() == 3
    assert found["histogram"]["edges"][-1] < 13
    assert found["days"] == pytest.approx(49 / 24)


def test_a_log_without_time_has_no_days():
    assert ladder(windows(("a", None, 1.0)).lazy())["days"] is None


def test_a_record_id_too_long_for_javascript_keeps_its_digits():
    items = windows((None, None, 1.0)).with_columns(record=pl.lit(2**64 - 1, pl.UInt64))
    assert ladder(items.lazy())["marks"]["record"] == ["18446744073709551615"]


def test_rows_come_in_the_order_asked_for_with_repeats():
    assert rows_at(pl.LazyFrame({"n": range(10)}), np.array([7, 2, 7]))["n"].to_list() == [7, 2, 7]


def test_verdicts_are_counted_on_the_flagged_side():
    verdicts = ["malicious", "expected", "malicious", "unsure"]
    found = verdict_ladder(pl.DataFrame({"score": [5.123, 4.0, 0.001, 9.0], "verdict": verdicts}))
    counts = [(at(found, "malicious", t), at(found, "expected", t)) for t in (0, 4, 5.123, 5.124)]
    assert counts == [(2, 1), (1, 1), (1, 0), (0, 0)]
