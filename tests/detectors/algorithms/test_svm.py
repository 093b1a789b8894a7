import numpy as np
import pytest
from scipy.stats import spearmanr
from sklearn.svm import OneClassSVM

from detectors.algorithms import svm
from detectors.algorithms.svm import Svm
from tests.detectors.algorithms.point_sets import wide_and_sparse

RNG = np.random.default_rng(0)
SETS = {
    "heavy tails": RNG.standard_t(2, (1800, 6)),
    "repeated counts": RNG.poisson(0.8, (1800, 5)).astype(float),
    "clumps far apart": RNG.normal(size=(1800, 3)) + 1e4 * RNG.integers(0, 2, (1800, 1)),
}


@pytest.mark.parametrize("form", [np.asarray, wide_and_sparse])
@pytest.mark.parametrize(("nu", "gamma"), [(0.02, 0.05), (0.5, 0.2), (0.1, 3)])
@pytest.mark.parametrize("points", SETS.values(), ids=SETS)
def test_raw_is_minus_scikit_learns_decision_function(points, nu, gamma, form):
    reference, detector = OneClassSVM(nu=nu, gamma=gamma).fit(points[:1500]), Svm(nu=nu, gamma=gamma)
    raw = np.concatenate([detector.fit_raw(form(points[:1500])), detector.raw(form(points[1500:]))])
    np.testing.assert_allclose(raw, -reference.decision_function(points), atol=0.02)


def test_with_a_nu_of_one_no_fitted_point_is_inside_the_boundary():
    assert Svm(nu=1).fit_raw(SETS["heavy tails"][:200]).min() == pytest.approx(0, abs=1e-3)


def test_the_defaults_on_a_sample_rank_as_the_exact_fit_does_and_say_so(monkeypatch):
    monkeypatch.setattr(svm, "SAMPLE", 900)
    points, sampled = SETS["heavy tails"], Svm()
    figures = sampled.fit_raw(points)
    exact = Svm(nu=sampled.fitted["nu"], gamma=sampled.fitted["gamma"])
    assert spearmanr(figures, exact.fit_raw(points)).statistic > 0.95
    assert "sample of 900 of the 1,800" in sampled.notes[0]
    assert exact.notes == []


def test_raw_levels_off_at_the_ceiling():
    detector = Svm().fit(SETS["repeated counts"])
    assert detector.raw(SETS["repeated counts"]).max() < detector.ceiling
    assert detector.raw(np.full((1, 5), 1e3))[0] == pytest.approx(detector.ceiling)
