from collections import Counter

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from detectors.core.archive import load_tree, save_tree
from detectors.features import runs
from detectors.features.spectrum import Spectrum

some_traces = st.lists(st.text("abc", min_size=1, max_size=12), min_size=1, max_size=8)
quick = settings(max_examples=30, deadline=None, derandomize=True)


def calls(traces):
    return pl.Series([list(trace) for trace in traces], dtype=pl.List(pl.String))


def kernel(one, other, length):
    ours, theirs = (Counter(each[at : at + length] for at in range(len(each) - length + 1)) for each in (one, other))
    return sum(count * theirs[run] for run, count in ours.items())


@quick
@given(some_traces, st.text("abcd", min_size=1, max_size=16), st.integers(1, 5))
def test_dot_products_are_the_spectrum_kernel_for_fitted_and_new_traces(traces, new, length):
    points = Spectrum.fit(calls(traces), "standard", length).points(calls([*traces, new])).toarray()
    assert (points @ points.T).tolist() == [[kernel(a, b, length) for b in [*traces, new]] for a in [*traces, new]]


@pytest.mark.parametrize("map", ["auto", "standard"])
def test_small_blocks_give_the_points_of_one_block(map, monkeypatch):
    rng = np.random.default_rng(0)
    traces = calls("".join(rng.choice(list("abcde"), rng.integers(1, 30))) for _ in range(60))
    whole = Spectrum.fit(traces, map, 3).points(traces).toarray()
    monkeypatch.setattr(runs, "BLOCK_CALLS", 40)
    np.testing.assert_array_equal(Spectrum.fit(traces, map, 3).points(traces).toarray(), whole)


def test_auto_gives_long_and_short_traces_one_norm_and_tells_their_order_and_ends_apart():
    traces = calls(["abcd" * 50, "abcd", "abdc", "bcda"])
    points = Spectrum.fit(traces, "auto", 4).points(traces).toarray()
    np.testing.assert_allclose(np.linalg.norm(points, axis=1), np.linalg.norm(points[0]), rtol=1e-6)
    assert len(np.unique(points.round(4), axis=0)) == 4


def test_auto_weighs_a_rare_call_above_a_common_one():
    spectrum = Spectrum.fit(calls(["a"] * 20 + ["ab"]), "auto", 1)
    common, rare = spectrum.points(calls(["ab"])).toarray()[0, :2]
    assert rare > 2 * common


def test_a_call_cannot_pass_for_the_mark_at_the_start():
    spectrum = Spectrum.fit(calls([["a"], ["b", runs.START, "a"]]), "auto", 2)
    assert spectrum.parts[1].table["text"].to_list().count(f"{runs.START} → a") == 2


def test_runs_beyond_the_limit_count_as_unseen(monkeypatch):
    monkeypatch.setattr(runs, "MOST_RUNS", 2)
    spectrum = Spectrum.fit(calls(["abc", "ab", "abd"]), "standard", 1)
    assert sorted(spectrum.parts[0].table["text"]) == ["a", "b"]
    assert spectrum.points(calls(["ccd"]))[:, 2:].sum() == 3


def test_no_traces_give_no_points():
    spectrum = Spectrum.fit(calls(["abc"]), "auto", 4)
    assert spectrum.points(calls([])).shape == (0, spectrum.edges[-1])


def test_a_saved_map_gives_the_same_points(tmp_path):
    spectrum, new = Spectrum.fit(calls(["abcab", "ba"]), "auto", 4), calls(["abxab", "b"])
    save_tree(tmp_path / "map", spectrum.to_tree())
    loaded = Spectrum.from_tree(load_tree(tmp_path / "map"))
    np.testing.assert_array_equal(loaded.points(new).toarray(), spectrum.points(new).toarray())
