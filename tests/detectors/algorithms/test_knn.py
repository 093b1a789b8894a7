import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from scipy.stats import spearmanr

from detectors.algorithms import knn
from detectors.algorithms.knn import Knn
from tests.detectors.algorithms.point_sets import forms, point_sets

POINTS = np.random.default_rng(0).standard_t(3, (3000, 4))


def brute_force(queries, points):
    return np.sort(cdist(queries, points), axis=1)


@given(point_sets(), forms, st.integers(1, 90))
def test_fitted_points_get_the_sum_over_their_nearest_others(points, form, k):
    expected = brute_force(points, points)[:, 1 : k + 1].sum(axis=1)
    np.testing.assert_allclose(Knn(k=k).fit_raw(form(points)), expected, rtol=1e-4)


@given(point_sets(), forms, st.integers(1, 90))
def test_new_points_get_the_sum_over_their_nearest_fitted_ones(points, form, k):
    fitted, new = Knn(k=k).fit(form(points[1::2])), points[::2]
    expected = brute_force(new, points[1::2])[:, : fitted.fitted["k"]].sum(axis=1)
    np.testing.assert_allclose(fitted.raw(form(new)), expected, rtol=1e-4)


def test_float32_points_far_from_the_origin_are_exact_too():
    points = np.float32(POINTS[:500].round(1) + 1e5 * (np.arange(500) % 3)[:, None])
    np.testing.assert_allclose(Knn(k=3).fit_raw(points), brute_force(points, points)[:, 1:4].sum(axis=1), rtol=1e-5)


def test_a_clump_of_twins_hides_itself_only_when_it_is_larger_than_k():
    points = np.vstack([POINTS, np.full((10, 4), 500)])
    assert Knn(k=9).fit_raw(points)[-1] == 0
    assert Knn().fit_raw(points).argmax() == len(POINTS)


def test_a_k_beyond_the_other_points_is_lowered_and_a_note_says_so():
    detector = Knn(k=50).fit(POINTS[:10])
    assert detector.notes == ["k is 9, not 50: there are no more other items."]


def test_the_default_k_on_a_sample_gives_nearly_the_exact_figures_and_says_so(monkeypatch):
    monkeypatch.setattr(knn, "LARGEST_SAMPLE", 1000)
    sampled, exact = Knn(), Knn(k=60)
    figures, exact_figures = sampled.fit_raw(POINTS), exact.fit_raw(POINTS)
    assert spearmanr(figures, exact_figures).statistic > 0.98
    assert np.median(figures / exact_figures) == pytest.approx(1, abs=0.03)
    assert "sample of 1,000 of the 3,000" in sampled.notes[0]
    assert exact.notes == []
