"""What every detector promises."""

from itertools import product

import numpy as np
import pytest
from scipy.sparse import csr_array

from detectors.algorithms import detector_class
from detectors.core.archive import load_tree, save_tree
from detectors.core.errors import InputError
from detectors.core.words import DETECTOR_NAMES, Kind
from detectors.features.activity.signals import SIGNALS
from tests.detectors.algorithms.point_sets import wide_and_sparse

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

RNG = np.random.default_rng(0)
ORDINARY = np.abs(RNG.normal(3, 1, (400, 5))).round(1)
STRANGE = np.array([[3.0, 3, 14, 3, 3]])


def plain(points):
    return points if isinstance(points, np.ndarray) else points.toarray()


def after_signals(points):
    signals = 2 * np.sin(points[:, :1].clip(-99, 99) * np.arange(1, len(SIGNALS) + 1)) ** 2
    return np.hstack([signals, points])


GEOMETRIC = [detector_class(name, Kind.RECORDS) for name in DETECTOR_NAMES if name != "auto"]
AUTO = {kind: detector_class("auto", kind) for kind in Kind}
GEOMETRIC_FORMS = list(product(GEOMETRIC, [np.asarray, np.float32, csr_array, wide_and_sparse]))
# Each kind's default detector only ever meets that kind's form of points.
AUTO_FORMS = [
    (AUTO[Kind.ACTIVITY], after_signals),
    (AUTO[Kind.RECORDS], np.asarray),
    (AUTO[Kind.TRACES], wide_and_sparse),
]

geometric = pytest.mark.parametrize("detector", GEOMETRIC)
geometric_in_each_form = pytest.mark.parametrize(("detector", "form"), GEOMETRIC_FORMS)
every = pytest.mark.parametrize("detector", [*GEOMETRIC, *AUTO.values()])
every_in_each_form = pytest.mark.parametrize(("detector", "form"), GEOMETRIC_FORMS + AUTO_FORMS)


@geometric_in_each_form
def test_a_strange_point_outranks_all_ordinary_ones_whether_new_or_fitted(detector, form):
    fitted = detector().fit(form(ORDINARY))
    assert fitted.raw(form(STRANGE))[0] > fitted.raw(form(ORDINARY)).max()
    assert detector().fit_raw(form(np.vstack([ORDINARY, STRANGE]))).argmax() == len(ORDINARY)


@geometric_in_each_form
def test_the_explanation_names_the_strange_coordinate_whether_new_or_fitted(detector, form):
    for baseline in (ORDINARY, np.vstack([ORDINARY, STRANGE])):
        points = form(np.vstack([STRANGE, ORDINARY[:20]]))
        parts = plain(detector().fit(form(baseline)).explain(points))
        assert parts.shape == points.shape
        assert parts.min() >= 0
        assert parts[0, 2] > parts[0].sum() / 2


@every_in_each_form
def test_two_fits_give_the_same_figures_and_leave_the_points_untouched(detector, form):
    points = form(ORDINARY.copy())
    np.testing.assert_array_equal(detector().fit_raw(points), detector().fit_raw(points))
    detector().fit(points).explain(points)
    np.testing.assert_array_equal(plain(points), plain(form(ORDINARY)))


@every_in_each_form
def test_a_second_fit_forgets_the_first(detector, form):
    used, points, new = detector().fit(form(ORDINARY + 50)), form(ORDINARY), form(STRANGE)
    used.raw(new)
    np.testing.assert_array_equal(used.fit(points).raw(new), detector().fit(points).raw(new))


@every_in_each_form
def test_a_saved_detector_gives_the_same_figures_and_explanations(detector, form, tmp_path):
    fitted, new = detector().fit(form(ORDINARY)), form(ORDINARY[:30] * 1.3)
    save_tree(tmp_path / "model", fitted.to_tree())
    loaded = detector.from_tree(load_tree(tmp_path / "model"))
    np.testing.assert_array_equal(loaded.raw(new), fitted.raw(new))
    np.testing.assert_array_equal(plain(loaded.explain(new)), plain(fitted.explain(new)))
    assert all(loaded.fitted[parameter.name] > 0 for parameter in detector.parameters)


@every_in_each_form
def test_a_figure_does_not_depend_on_the_rest_of_the_batch(detector, form):
    fitted, new = detector().fit(form(ORDINARY.round())), ORDINARY[:100].round() + 0.5
    alone = [fitted.raw(form(new[[row]]))[0] for row in range(0, 100, 5)]
    np.testing.assert_allclose(fitted.raw(form(new))[::5], alone, rtol=1e-5, atol=1e-4)


@every_in_each_form
def test_an_empty_batch_gives_no_figures(detector, form):
    fitted, nothing = detector().fit(form(ORDINARY)), form(ORDINARY[:0])
    assert fitted.raw(nothing).shape == (0,)
    assert fitted.explain(nothing).shape == nothing.shape


@geometric_in_each_form
def test_a_weight_counts_its_point_that_many_times(detector, form):
    weights = np.random.default_rng(1).integers(0, 4, len(ORDINARY))
    weighted, repeated = detector().fit(form(ORDINARY), weights), detector().fit(form(ORDINARY.repeat(weights, axis=0)))
    new = form(ORDINARY * 1.1)
    np.testing.assert_allclose(weighted.raw(new), repeated.raw(new), rtol=1e-5, atol=5e-3)


@geometric
def test_sparse_points_give_what_dense_ones_do(detector):
    counts = np.random.default_rng(2).poisson(np.geomspace(3, 0.002, 200), (300, 200)) * np.linspace(1, 2, 200)
    np.testing.assert_allclose(detector().fit_raw(csr_array(counts)), detector().fit_raw(counts), rtol=1e-5, atol=5e-3)


AWKWARD = {
    "one row": ORDINARY[:1],
    "two rows": ORDINARY[:2],
    "equal rows": np.tile(ORDINARY[0], (300, 1)),
    "zeros": np.zeros((50, 3)),
    "one column": ORDINARY[:, :1],
    "constant columns": np.column_stack([ORDINARY, np.zeros(400), np.full(400, 0.1)]),
    "copied columns": np.tile(ORDINARY, 2),
    "more columns than rows": RNG.normal(size=(12, 700)),
    "huge values": ORDINARY * 1e90,
    "tiny values": ORDINARY * 1e-30,
    "a huge offset": ORDINARY + 1e12,
    "one value at the limit": np.vstack([ORDINARY, [1.7e308, -1.7e308, 0, 0, 0]]),
}


@pytest.mark.parametrize(("detector", "form"), [*product(GEOMETRIC, [np.asarray, wide_and_sparse]), *AUTO_FORMS])
@pytest.mark.parametrize("points", AWKWARD.values(), ids=AWKWARD)
def test_awkward_points_get_finite_figures_and_explanations(detector, form, points):
    fitted, far = detector(), np.full((1, points.shape[1]), -1e300)
    raw = fitted.fit_raw(form(points))
    for figures in (
        raw,
        fitted.held_out_raw(form(points), raw),
        plain(fitted.explain(form(np.vstack([points[:3], far])))),
    ):
        assert np.isfinite(figures).all()
    assert np.isfinite(fitted.raw(form(far))[0])


@geometric
@pytest.mark.parametrize("form", [np.asarray, wide_and_sparse])
@pytest.mark.parametrize("points", AWKWARD.values(), ids=AWKWARD)
def test_among_awkward_points_a_far_one_still_stands_out(detector, form, points):
    first, far = detector().fit(form(points)).raw(form(np.vstack([points[0], np.full(points.shape[1], -1e300)])))
    assert far > first


@geometric
def test_points_without_columns_are_all_alike(detector):
    assert np.ptp(detector().fit_raw(np.empty((30, 0)))) == 0


@every_in_each_form
def test_equal_rows_get_equal_figures(detector, form):
    raw = detector().fit_raw(form(np.tile(ORDINARY, (3, 1)))).reshape(3, -1)
    np.testing.assert_allclose(raw[0], raw[2], rtol=1e-12)


@pytest.mark.parametrize("count", [2000, 24_000])
@pytest.mark.parametrize("shape", ["normal", "counts"])
@geometric
def test_held_out_figures_are_passed_by_as_many_new_points_as_they_promise(detector, shape, count):
    rng = np.random.default_rng(3)
    size = (count + 20_000, 8)
    points = np.float32(rng.normal(size=size) if shape == "normal" else rng.poisson(rng.gamma(1, 2, size)))
    fitted = detector()
    held_out = fitted.held_out_raw(points[:count], fitted.fit_raw(points[:count]))
    assert 0.005 < (fitted.raw(points[count:]) > np.quantile(held_out, 0.99)).mean() < 0.02


@every
def test_an_unknown_or_impossible_setting_is_refused(detector):
    for name in ("depth", *(parameter.name for parameter in detector.parameters)):
        with pytest.raises(InputError, match=name):
            detector(**{name: -1})


@geometric_in_each_form
def test_a_missing_value_is_refused_whether_fitted_or_new(detector, form):
    holed = np.vstack([ORDINARY, [1, np.nan, 1, 1, 1]])
    with pytest.raises(InputError, match="NaN"):
        detector().fit_raw(form(holed))
    with pytest.raises(InputError, match="NaN"):
        detector().fit(form(ORDINARY)).raw(form(holed))
