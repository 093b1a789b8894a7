import numpy as np
import pytest
from scipy import stats
from scipy.sparse import csr_array

from detectors.algorithms.gaussian import Gaussian

ROWS = np.array([[2, 1, 28], [1, 0, 12], [4, 1, 21], [1, 2, 9]], dtype=float)


def test_the_worked_example_gives_its_means_variances_and_densities():
    gaussian = Gaussian().fit(ROWS)
    assert gaussian.fitted["mean"] == pytest.approx([2, 1, 17.5])
    assert gaussian.fitted["variance"] == pytest.approx([2, 2 / 3, 75])
    densities = np.exp(-gaussian.raw(np.array([[1.0, 0, 9], [0, 14, 0]])))
    np.testing.assert_allclose(densities, [1.4429475333521673e-3, 2.7222347095183995e-59], rtol=1e-12)


@pytest.mark.parametrize("form", [np.asarray, csr_array])
def test_raw_is_minus_scipys_log_density(form):
    points = np.random.default_rng(0).poisson([0.2, 3, 40], (500, 3)).astype(float)
    expected = -stats.norm(points.mean(axis=0), points.std(axis=0, ddof=1)).logpdf(points).sum(axis=1)
    np.testing.assert_allclose(Gaussian().fit_raw(form(points)), expected, rtol=1e-10)


@pytest.mark.parametrize("form", [np.asarray, csr_array])
@pytest.mark.parametrize(("constant", "changed"), [(0, 1), (0.1, 0.2), (1e-6, 2e-6), (1e9, 1e9 + 1)])
def test_a_feature_that_never_varied_counts_when_it_first_does(form, constant, changed):
    points = np.column_stack([np.random.default_rng(0).normal(size=300), np.full(300, constant)])
    gaussian = Gaussian().fit(form(points))
    assert gaussian.raw(np.array([[0, changed]]))[0] > gaussian.raw(points).max()
