import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from detectors.algorithms.arrays import dense, unpacked
from detectors.algorithms.cluster import Cluster
from tests.detectors.algorithms.point_sets import forms, point_sets

LINE = np.array([[0.0], [1], [0.5], [0.2], [10], [10.5], [30], [-0.1]])


def one_pass(distances, width):
    centres = []
    for row, to_others in enumerate(distances):
        if not (to_others[centres] <= width).any():
            centres.append(row)
    return centres


@given(point_sets(), forms, st.floats(0, 0.6))
def test_centres_counts_and_members_are_those_of_a_plain_pass(points, form, share):
    distances = cdist(points, points)
    width = np.quantile(distances, share, method="lower") * 1.001 or 1.0
    centres = one_pass(distances, width * (1 + 1e-6))
    detector = Cluster(width=width).fit(form(points))
    np.testing.assert_array_equal(dense(unpacked(detector.fitted["centres"]))[:, : points.shape[1]], points[centres])
    np.testing.assert_array_equal(detector.fitted["counts"], (distances[centres] <= width * (1 + 1e-6)).sum(axis=1))
    clusters = detector.assign(form(points))
    to_own = distances[np.arange(len(points)), np.array(centres)[clusters]]
    np.testing.assert_allclose(to_own, distances[centres].min(axis=0), rtol=1e-4)
    np.testing.assert_array_equal(detector.fitted["sizes"], np.bincount(clusters))


def test_raw_falls_with_the_count_and_distance_breaks_ties():
    assert Cluster(width=1).fit_raw(LINE).argsort().tolist() == [0, 7, 3, 2, 1, 4, 5, 6]


def test_a_lone_founder_gets_what_it_would_as_a_new_point():
    without = Cluster(width=1).fit(np.delete(LINE, 6, axis=0))
    assert Cluster(width=1).fit_raw(LINE)[6] == pytest.approx(without.raw(LINE[[6]])[0] + np.log(9 / 8))


def test_the_fullest_clusters_are_dense_and_have_the_lowest_figures():
    detector = Cluster(width=1).fit(LINE, np.array([50, 1, 1, 1, 40, 1, 1, 1]))
    assert detector.fitted["dense"].tolist() == [True, True, False]
    assert detector.cluster_raw().argsort().tolist() == [0, 1, 2]


def test_the_default_width_follows_the_scale_of_the_points():
    assert Cluster().fit(LINE * 1000).fitted["width"] == pytest.approx(Cluster().fit(LINE).fitted["width"] * 1000)


def test_outside_every_cluster_raw_grows_with_the_square_of_the_distance():
    near, far, farther = Cluster(width=1).fit(LINE).raw(np.array([[-2.0], [-100], [-200]]))
    assert (farther - near) / (far - near) == pytest.approx(4, rel=0.01)
