import numpy as np
import pytest
from scipy.stats import norm

from detectors.core.errors import InputError
from detectors.plots.bell import bell
from detectors.plots.choice import features_by_interest
from tests.detectors.plots.fits import correlated, office_fit, records_fit, shown


def lines_at(found, threshold):
    reach = np.interp(threshold, found["scores"], found["reach"])
    return np.interp([-reach, reach], found["ruler"]["positions"], found["ruler"]["values"])


def test_the_gaussians_lines_are_where_its_density_falls_to_the_threshold_with_the_others_at_their_means():
    columns = correlated()
    found = bell(*shown(records_fit(**columns)), "a")
    a, b, c = (norm(values.mean(), values.std(ddof=1)) for values in columns.values())
    density = np.exp(-np.interp(2.5, found["scores"], found["raw"]))
    assert found["is_own"]
    assert a.pdf(lines_at(found, 2.5)) * b.pdf(b.mean()) * c.pdf(c.mean()) == pytest.approx([density] * 2, rel=1e-3)


@pytest.mark.parametrize("detector", ["gaussian", "multivariate"])
def test_whatever_lies_past_the_detectors_own_lines_is_flagged(detector):
    scored = records_fit(detector, **correlated())
    low, high = lines_at(bell(*shown(scored), "a"), 1)
    outside = scored.items.filter(~scored.items["x:a"].is_between(low, high))
    assert outside.height > 10
    assert outside["score"].min() >= 1


def test_under_another_detector_one_item_in_n_lies_past_the_lines():
    scored = records_fit("auto", "auto", **correlated())
    found = bell(*shown(scored), "a")
    assert not found["is_own"]
    assert (~scored.items["x:a"].is_between(*lines_at(found, 2))).mean() == pytest.approx(0.01, rel=0.15)


def test_the_bars_hold_every_item_have_the_curves_area_and_never_cut_a_count():
    scored = office_fit()
    bars = bell(*shown(scored), "delete")["bars"]
    counts = [scored.items["x:delete"].is_between(*span).sum() for span in zip(bars["from"], bars["to"], strict=True)]
    assert bars["count"].tolist() == counts
    assert sum(counts) == scored.items.height
    assert bars["height"] @ (bars["right"] - bars["left"]) == pytest.approx(1)


def test_a_burst_is_marked_far_out_but_inside_the_picture():
    found = bell(*shown(office_fit()), "delete")
    burst = np.argmax(found["marks"]["values"][0])
    assert found["marks"]["entity"][burst] == "user0"
    assert 5 < found["marks"]["x"][burst] < found["extent"]


AWKWARD = {
    "constant": [3.0] * 40,
    "huge": [1e300, -1e300] + [1.0] * 38,
    "mostly blank": [2.5] + [None] * 39,
    "tiny": np.linspace(0, 1e-30, 40),
    "far from zero": 1e15 + np.arange(40.0),
}


@pytest.mark.parametrize("detector", ["gaussian", "auto"])
@pytest.mark.parametrize("values", AWKWARD.values(), ids=AWKWARD)
def test_an_awkward_feature_still_gives_a_finite_picture(detector, values):
    found = bell(*shown(records_fit(detector, "auto", a=values, b=np.arange(40.0))), "a")
    drawn = [found["extent"], *found["reach"], *found["marks"]["x"], *found["bars"]["height"]]
    assert np.isfinite(drawn).all()
    assert found["bars"]["count"].sum() == sum(value is not None for value in values)


def test_an_unknown_feature_is_named():
    with pytest.raises(InputError, match="no feature 'nonsense'"):
        bell(*shown(office_fit()), "nonsense")


def test_the_feature_with_the_fullest_bell_is_offered_first():
    scored = records_fit(rare=[0.0] * 39 + [1.0], full=np.arange(40.0), half=[0.0, 1.0] * 20)
    assert features_by_interest(scored.items.lazy()) == ["full", "half", "rare"]
