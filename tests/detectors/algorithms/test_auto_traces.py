import numpy as np
import polars as pl

from detectors.algorithms.auto_traces import AutoTraces
from detectors.features.spectrum import Spectrum


def runs_of(program, count, seed=0):
    """The program's calls in order, each repeated at random."""
    rng = np.random.default_rng(seed)
    return [np.repeat(list(program), rng.integers(1, 4, len(program))).tolist() for _ in range(count)]


def points(traces):
    return Spectrum.fit(calls := pl.Series(traces), "auto", 4).points(calls)


def test_copies_of_one_attack_do_not_vouch_for_each_other():
    raw = AutoTraces().fit_raw(points(runs_of("abcdef", 600) + [list("abcxydef")] * 12))
    assert raw[-12:].min() > raw[:-12].max()


def test_a_second_program_is_ordinary_and_an_intrusion_into_it_is_not():
    raw = AutoTraces().fit_raw(points(runs_of("abcdef", 500) + runs_of("ghijkl", 100) + runs_of("ghixjkl", 3)))
    assert raw[-3:].min() > 2 * raw[:-3].max()


def test_a_gap_counts_for_more_beside_traces_that_are_all_alike():
    rng = np.random.default_rng(0)
    varied = [rng.choice(list("mnopqrstuvwx"), 6).tolist() for _ in range(200)]
    detector = AutoTraces().fit(placed := points([list("abcdef")] * 200 + varied))
    weights = detector.gap_weights(detector.nearest(placed)[1])
    assert weights[:200].min() > 2 * weights[200:].max()


def test_a_fitted_trace_gets_about_the_figure_that_it_would_get_as_a_new_one():
    placed = points([*runs_of("abcdef", 300), list("abxdef")])
    np.testing.assert_allclose(
        AutoTraces().fit(placed[:-1]).raw(placed[-1:]), AutoTraces().fit_raw(placed)[-1], rtol=0.05
    )


def test_it_says_when_it_compares_with_a_sample():
    placed = points(runs_of("abc", 800))
    assert AutoTraces().fit(placed).notes == ["Every trace is compared with a sample of 768."]
    assert AutoTraces().fit(placed[:700]).notes == []
