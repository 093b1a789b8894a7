import numpy as np
import pytest

from detectors.core.errors import InputError
from detectors.plots.hill import hill
from tests.detectors.plots.fits import correlated, records_fit, shown


@pytest.mark.parametrize(("detector", "tilt"), [("gaussian", 0), ("multivariate", 0.8), ("auto", 0.8)])
def test_the_ring_tilts_with_the_items_unless_the_gaussian_takes_features_apart(detector, tilt):
    found = hill(*shown(records_fit(detector, "auto", **correlated())), "a", "b")
    assert found["correlation"] == pytest.approx(tilt, abs=0.03)


@pytest.mark.parametrize("detector", ["gaussian", "multivariate"])
@pytest.mark.parametrize("threshold", [1.5, 2.5, 4])
def test_with_two_features_the_ring_parts_flagged_items_from_the_rest_however_far_they_are(detector, threshold):
    columns = correlated()
    columns["a"][:3], columns["b"][:3] = [200, -60, 10], [40, 30, -9]
    found = hill(*shown(records_fit(detector, a=columns["a"], b=columns["b"])), "a", "b")
    marks, tilt = found["marks"], found["correlation"]
    radius = np.hypot(marks["x"], (marks["y"] - tilt * marks["x"]) / np.sqrt(1 - tilt**2))
    ring, flagged = np.interp(threshold, found["scores"], found["reach"]), np.array(marks["score"]) >= threshold
    assert radius[~flagged].max() - 0.01 < ring < radius[flagged].min() + 0.01
    assert np.abs([marks["x"], marks["y"]]).max() < found["extent"]


def test_two_features_that_are_copies_of_each_other_still_give_a_hill():
    values = correlated()["a"]
    found = hill(*shown(records_fit("auto", "auto", a=values, b=values)), "a", "b")
    assert 0.99 < found["correlation"] < 1
    assert np.isfinite([*found["marks"]["y"], found["extent"]]).all()


def test_one_feature_twice_is_refused():
    with pytest.raises(InputError, match="two different features"):
        hill(*shown(records_fit(**correlated(50))), "a", "a")
