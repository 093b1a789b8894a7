import numpy as np
import pytest

from detectors.algorithms.auto_activity import AutoActivity
from detectors.features.activity.signals import SIGNALS


def points(*rows):
    return np.array([[row.get(name, 0) for name in SIGNALS] for row in rows], np.float32)


def test_a_signal_that_fires_all_the_time_is_turned_down():
    detector = AutoActivity().fit(points(*[{"burst": 4}] * 200, *[{}] * 800))
    noisy, quiet = detector.raw(points({"burst": 4}, {"travel": 4}))
    assert (noisy, quiet) == pytest.approx((1.5, 4))


def test_signals_that_always_come_together_add_less_than_unrelated_ones():
    detector = AutoActivity().fit(points(*[{"burst": 1.2, "variety": 1.2}] * 200, *[{}] * 800))
    alone, related, unrelated = detector.raw(
        points({"burst": 3}, {"burst": 3, "variety": 3}, {"burst": 3, "travel": 3})
    )
    assert alone < related < unrelated


def with_counts(signals, counts):
    return np.hstack([signals, np.array(counts, np.float32)])


@pytest.fixture(scope="module")
def paired():
    """Fitted on two counts that rise and fall together."""
    rng = np.random.default_rng(0)
    counts = rng.uniform(0, 3, (2000, 1)) + rng.normal(0, 0.1, (2000, 2))
    return AutoActivity().fit(with_counts(points(*[{}] * 2000), counts))


def test_counts_unlike_everyones_back_up_a_finding_but_say_little_alone(paired):
    rows = with_counts(points({"burst": 3}, {"burst": 3}, {}, {}), [[3, 3], [3, 0], [3, 3], [3, 0]])
    usual, backed, plain, alone = paired.raw(rows)
    assert plain < alone <= 1
    assert backed > usual + 1


def test_the_parts_of_an_explanation_add_up_to_the_figure(paired):
    rows = with_counts(points({"burst": 3, "travel": 5}, {}), [[3, 0], [1, 1]])
    assert paired.explain(rows).sum(axis=1) == pytest.approx(paired.raw(rows) ** 2, rel=1e-4)


def test_an_empty_batch_has_no_figures_and_no_explanations(paired):
    nothing = np.zeros((0, len(SIGNALS) + 2), np.float32)
    assert paired.raw(nothing).shape == (0,)
    assert paired.explain(nothing).shape == nothing.shape


@pytest.mark.parametrize(("signal", "left"), [("burst", 60), ("probing", 10), ("rising use", 0)])
def test_a_handful_of_attacks_and_all_of_a_slow_incident_stay_out_of_calibration(signal, left):
    rows, detector = points(*[{}] * 1900, *[{signal: 6}] * 60), AutoActivity()
    assert (detector.held_out_raw(rows, detector.fit_raw(rows)) > 5).sum() == left
