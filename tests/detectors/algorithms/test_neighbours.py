import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from detectors.algorithms.neighbours import dense_index, index_of, nearest
from tests.detectors.algorithms.point_sets import forms, point_sets


@given(point_sets(), forms, st.integers(1, 30))
def test_nearest_names_other_points_at_the_least_distances(points, form, k):
    distances, indices = nearest(form(points), k)
    every = cdist(points, points)
    np.fill_diagonal(every, np.inf)
    np.testing.assert_allclose(distances, np.sort(every, axis=1)[:, :-1][:, :k], rtol=1e-4)
    np.testing.assert_allclose(distances, np.take_along_axis(every, indices, axis=1), rtol=1e-4)


@given(point_sets(), forms, st.floats(0, 1))
def test_the_weight_within_a_radius_is_exact_to_the_very_edge(points, form, share):
    every, weights = cdist(points, points), np.arange(len(points)) % 3 + 0.5
    radius = np.quantile(every, share, method="lower") * (1 + 1e-7)
    found = index_of(form(points), weights).count_within(form(points), radius)
    np.testing.assert_array_equal(found, (every <= radius) @ weights)


@given(point_sets(most=300), forms, st.floats(0.1, 400))
def test_the_last_neighbour_counts_only_for_the_weight_that_is_still_wanted(points, form, k):
    every, weights = cdist(points, points), np.random.default_rng(0).lognormal(0, 1.5, len(points))
    before = np.cumsum(in_order := weights[every.argsort(axis=1)], axis=1) - in_order
    expected = (np.sort(every, axis=1) * np.clip(k - before, 0, in_order)).sum(axis=1)
    np.testing.assert_allclose(index_of(form(points), weights).distance_sums(None, k), expected, rtol=1e-4)


def test_a_lone_point_has_no_neighbours():
    assert nearest(np.ones((1, 3)), 5)[1].shape == (1, 0)


@pytest.mark.parametrize("room", [0, dense_index.ROOMY])
def test_noise_of_many_columns_is_swept_exactly_across_blocks(monkeypatch, room):
    monkeypatch.setattr(dense_index, "ROOMY", room)
    points = np.random.default_rng(0).normal(size=(2200, 120))
    points[1500:1600] = points[:100] + 1e-4
    index = index_of(points)
    assert index.tree is None
    np.testing.assert_allclose(index.distance_sums(None, 2), np.sort(cdist(points, points))[:, 1], rtol=1e-5)


def test_many_columns_that_follow_a_few_are_searched_exactly_with_the_tree():
    rng = np.random.default_rng(0)
    points = rng.normal(size=(1500, 6)) @ rng.normal(size=(6, 150)) + rng.normal(0, 0.1, (1500, 150))
    index = index_of(points)
    assert index.tree is not None
    np.testing.assert_allclose(index.distance_sums(None, 5), np.sort(cdist(points, points))[:, :5].sum(1), rtol=1e-5)
