import numpy as np
from scipy import stats
from scipy.sparse import random_array

from detectors.algorithms.gaussian import Gaussian
from detectors.algorithms.multivariate import JOINT_COLUMNS, Multivariate

POINTS = np.random.default_rng(0).multivariate_normal([5, -3, 0], [[4, 1.9, 0], [1.9, 1, 0], [0, 0, 9]], 800)


def test_raw_is_minus_scipys_log_density_under_the_shrunk_covariance():
    sample = np.cov(POINTS.T)
    shrunk = 0.9 * sample + 0.1 * np.diag(np.diag(sample))
    detector = Multivariate(shrinkage=0.1).fit(POINTS)
    np.testing.assert_allclose(detector.fitted["covariance"], shrunk)
    np.testing.assert_allclose(detector.raw(POINTS), -stats.multivariate_normal(POINTS.mean(0), shrunk).logpdf(POINTS))


def test_a_pair_of_values_that_are_each_ordinary_is_caught_and_named():
    odd_pair = np.array([[7.0, -4, 0]])
    detector = Multivariate().fit(POINTS)
    assert detector.raw(odd_pair)[0] > detector.raw(POINTS).max()
    assert Gaussian().fit(POINTS).raw(odd_pair)[0] < np.quantile(Gaussian().fit_raw(POINTS), 0.7)
    assert detector.explain(odd_pair)[0].argmin() == 2


def test_columns_beyond_the_joint_ones_count_as_independent_and_a_note_says_so():
    points = random_array((200, JOINT_COLUMNS + 100), density=0.05, format="csr", rng=0)
    detector = Multivariate(shrinkage=1)
    np.testing.assert_allclose(detector.fit_raw(points), Gaussian().fit_raw(points))
    assert "most used" in detector.notes[0]
