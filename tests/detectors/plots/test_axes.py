import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from detectors.plots.axes import KNEE, Axis, squeezed, unsqueezed


@given(st.floats(-1e6, 1e6))
def test_squeezing_can_be_undone(deviations):
    assert unsqueezed(squeezed(deviations)) == pytest.approx(deviations, rel=1e-9, abs=1e-9)


def test_only_what_lies_past_the_knee_is_squeezed():
    assert squeezed([-KNEE, 2]).tolist() == [-KNEE, 2]
    assert KNEE < squeezed(200) < squeezed(300) < 3 * KNEE


@pytest.mark.parametrize(("mean", "spread"), [(0, 1), (1e9, 3), (2e-6, 1e-7), (-40, 900)])
def test_ticks_are_spread_out_and_stand_where_their_values_lie(mean, spread):
    axis = Axis("x", np.array([mean - 9.3 * spread, mean]), lambda values: (values - mean) / spread)
    ticks = axis.ticks(4, 8)
    assert len(ticks["values"]) >= 5
    assert ticks["positions"] == pytest.approx((ticks["values"] - mean) / spread)
    assert np.diff(ticks["positions"]).min() > 0.5


def test_a_count_has_no_tick_below_zero_or_between_two_counts():
    values = Axis("logins", np.array([0.0, 1, 3]), lambda values: (values - 1) / 0.4).ticks(5, 14)["values"]
    assert values.tolist() == [0, 1, 2, 3]
