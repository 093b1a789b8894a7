import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from detectors.core.tails import Tail

DRAWS = {
    "normal": lambda random, size: random.normal(size=size),
    "exponential": lambda random, size: random.exponential(size=size),
    "lognormal": lambda random, size: random.lognormal(size=size),
    "pareto": lambda random, size: random.pareto(2, size),
    "mostly zero": lambda random, size: random.exponential(size=size) * (random.random(size) < 0.15),
    "counts": lambda random, size: ((random.poisson([0.1, 1, 5], (size, 3)) - [0.1, 1, 5]) ** 2) @ [10, 1, 0.2],
}
FIGURES = st.floats(-1e90, 1e90) | st.sampled_from([0.0, 1.0, 2.0])


@pytest.mark.parametrize("draw", DRAWS.values(), ids=DRAWS)
def test_new_values_pass_a_score_as_often_as_it_promises(draw):
    random = np.random.default_rng(0)
    scores = Tail.fit(draw(random, 50_000)).score(draw(random, 1_000_000))
    assert all(0.5 < (scores >= score).mean() * 10**score < 2 for score in (1, 2, 3))
    assert (scores >= 4).mean() < 2e-4


def test_over_many_small_samples_the_fitted_tail_is_not_passed_more_often_than_promised():
    samples = np.random.default_rng(0).exponential(size=(600, 3000))
    chances = [np.exp(-Tail.fit(sample, light=True).raw_at(2.5)) for sample in samples]
    assert np.mean(chances) * 10**2.5 == pytest.approx(1, abs=0.05)


@given(st.lists(FIGURES, max_size=60), st.booleans())
def test_scores_are_finite_and_keep_the_order_of_any_values(sample, light):
    scores = Tail.fit(sample, light=light).score(sorted([*sample, -np.inf, -1, 0.5, 3, 1e300, np.inf]))
    assert np.isfinite(scores).all()
    assert scores[0] >= 0
    assert (np.diff(scores) >= 0).all()


@pytest.mark.parametrize("sample", [[], [5], [0] * 99 + [50], [0] * 600 + [1] * 395 + [2] * 5, range(1000)])
def test_scores_rise_strictly_and_lead_back_to_their_values_whatever_the_ties(sample):
    tail, values = Tail.fit(sample), np.linspace(-10, 2000, 5000)
    assert (np.diff(tail.score(values)) > 0).all()
    assert tail.raw_at(tail.score(values)) == pytest.approx(values, abs=1e-6)


def test_a_repeated_value_has_the_chance_of_all_its_copies_and_the_next_has_not():
    chances = 10 ** -Tail.fit([0] * 600 + [1] * 395 + [2] * 5).score([0, 1, 2])
    assert chances[:2] == pytest.approx([1, 0.4], rel=0.01)
    assert chances[2] < 0.01


def test_a_weight_counts_its_value_that_many_times():
    values, weights = np.random.default_rng(0).exponential(size=500), np.arange(500) % 4
    assert Tail.fit(values, weights).score(values) == pytest.approx(Tail.fit(values.repeat(weights)).score(values))


def test_how_high_a_few_anomalies_are_changes_no_score():
    ordinary = np.random.default_rng(0).exponential(size=5000)
    mild, wild = (Tail.fit([*ordinary, *[height] * 8]) for height in (30, 1e9))
    assert mild.score(np.arange(40)) == pytest.approx(wild.score(np.arange(40)))
    assert mild.score(30) > 4


def test_a_clump_above_a_light_tail_does_not_pass_for_ordinary():
    random = np.random.default_rng(0)
    sample = [*random.exponential(size=5000), *random.normal(20, size=100)]
    assert Tail.fit(sample).score(20) < 3 < 4 < Tail.fit(sample, light=True).score(20)


def test_clean_samples_often_have_nothing_at_the_threshold_and_never_much():
    samples = np.random.default_rng(0).exponential(size=(40, 2000))
    flagged = [(Tail.fit(sample, light=True).score(sample) >= np.log10(2000)).sum() for sample in samples]
    assert flagged.count(0) > 10
    assert max(flagged) <= 4


def test_a_value_near_the_ceiling_is_rare_however_little_it_rises():
    tail = Tail.fit(2 * (1 - np.exp(-np.random.default_rng(0).exponential(size=5000))), ceiling=2)
    assert tail.score(2 * (1 - np.exp(-20))) > 5
    assert tail.score(tail.raw_at([1, 5])) == pytest.approx([1, 5])
