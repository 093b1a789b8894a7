import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from detectors.algorithms.arrays import dense
from detectors.algorithms.distinct import Distinct
from tests.detectors.algorithms.point_sets import forms, point_sets


@given(point_sets(), forms)
def test_equal_rows_and_no_others_become_one_point(points, form):
    points += 0.0
    distinct = Distinct.among(form(points))
    np.testing.assert_array_equal(dense(distinct.points(distinct.of_row)), dense(form(points)))
    assert sorted(distinct.weights) == sorted(np.unique(points, axis=0, return_counts=True)[1])


@given(st.lists(st.integers(0, 3) | st.integers(1, 10**6), min_size=1, max_size=200), st.integers(1, 50))
def test_a_sample_keeps_the_total_weight_and_the_heavy_points_as_they_are(weights, most):
    weights = np.array(weights, float)
    sample = Distinct.among(np.arange(len(weights), dtype=float)[:, None], weights).thinned(most)
    heavy = weights > weights.sum() / most
    assert np.count_nonzero(sample) == min(most, np.count_nonzero(weights))
    assert sample.sum() == pytest.approx(weights.sum())
    np.testing.assert_array_equal(sample[heavy], weights[heavy])
