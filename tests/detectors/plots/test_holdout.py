import numpy as np
import polars as pl
import pytest

from detectors.core.errors import InputError
from detectors.core.labels import NO_LABELS
from detectors.plots.holdout import around, held_out, slice_of
from tests.detectors.plots.fits import correlated, records_fit


def test_a_slice_is_10_000_of_500_000_items_and_the_next_is_fresh():
    first, second = slice_of(500_000, 1), slice_of(500_000, 2)
    assert first.sum() == second.sum() == 10_000
    assert not (first & second).any()
    assert 4500 < first[:250_000].sum() < 5500


def test_a_small_log_gets_larger_slices_which_are_shuffled_again_once_all_are_used():
    assert np.sum([slice_of(100, number) for number in range(1, 6)], axis=0).tolist() == [1] * 100
    assert (slice_of(100, 6) != slice_of(100, 1)).any()


def test_the_fit_has_not_seen_the_slice():
    values, inside = correlated(1000)["c"], slice_of(1000, 1)
    values[inside] += 50
    scored = records_fit(c=values)
    size, best = held_out(scored.model, scored.items, NO_LABELS, 1)
    assert size == best.height == 200
    assert best["score"].min() > 6 > scored.items["score"].max()
    assert all("c" in reason for reason in best["reason"])


def test_a_log_too_small_to_slice_is_refused():
    scored = records_fit(a=[1.0, 2.0])
    with pytest.raises(InputError, match="at least 5 items"):
        held_out(scored.model, scored.items, NO_LABELS, 1)


@pytest.mark.parametrize(("threshold", "scores"), [(5, [6, 5, 4, 3]), (20, [9, 8]), (0, [2, 1])])
def test_the_items_shown_are_the_nearest_on_both_sides_of_the_threshold(threshold, scores):
    assert around(pl.DataFrame({"score": range(9, 0, -1)}), threshold, 2)["score"].to_list() == scores
