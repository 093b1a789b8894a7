import numpy as np
import polars as pl
import pytest
from scipy.spatial.distance import cdist

from detectors import scan
from detectors.algorithms.auto_records import AutoRecords
from detectors.algorithms.auto_records_relations import Relations
from detectors.algorithms.auto_records_ruler import Ruler
from detectors.algorithms.auto_records_search import nearest
from tests.detectors.features.records.tables import connections

ORDINARY = np.random.default_rng(0).normal(size=(1500, 6))


def test_a_clump_of_attacks_does_not_vouch_for_itself():
    clump = np.random.default_rng(1).normal([6, 6, 0, 0, 0, 0], 0.01, (45, 6))
    raw = AutoRecords().fit_raw(np.vstack([ORDINARY, clump]))
    assert raw[-45:].min() > np.quantile(raw[:-45], 0.8)


def test_a_large_minority_is_ordinary():
    raw = AutoRecords().fit_raw(np.vstack([ORDINARY, np.random.default_rng(1).normal([8, 8, 0, 0, 0, 0], 1, (500, 6))]))
    assert np.median(raw[-500:]) < np.quantile(raw[:-500], 0.9)


def test_the_unit_and_the_origin_of_a_column_do_not_matter():
    rescaled = ORDINARY * [1e9, 1e-9, 1, 1, 1, 1] + [0, 0, 1e6, 0, 0, 0]
    np.testing.assert_allclose(AutoRecords().fit_raw(rescaled), AutoRecords().fit_raw(ORDINARY), atol=1e-3)


def test_the_explanation_names_the_strange_column():
    parts = AutoRecords().fit(ORDINARY).explain(np.array([[0, 0, 40.0, 0, 0, 0]]))
    assert parts[0, 2] > 0.7 * parts.sum()


def test_fitted_records_get_the_figures_that_new_ones_do():
    detector = AutoRecords()
    raw = detector.fit_raw(ORDINARY)
    limit = np.quantile(detector.held_out_raw(ORDINARY, raw), 0.99)
    assert 0.005 < (detector.raw(np.random.default_rng(1).normal(size=(10_000, 6))) > limit).mean() < 0.02


def test_a_value_that_is_usual_but_does_not_go_with_the_others_leads_and_is_named():
    rng = np.random.default_rng(1)
    points = rng.normal(size=(2000, 20))
    points[:, 1] = points[:, 0] + rng.normal(0, 0.05, 2000)
    points[0, :2] = 1, -1
    detector = AutoRecords()
    assert detector.fit_raw(points).argmax() == 0
    parts = detector.explain(points[:1])[0]
    assert parts[:2].min() > 3 * parts[2:].max()


def test_common_categories_that_never_go_together_outrank_most_rare_ones_that_always_do():
    rng = np.random.default_rng(1)
    job = np.concatenate([[0], rng.choice(8, 3000, p=[0.4, 0.3, 0.2, 0.06, 0.01, 0.01, 0.01, 0.01])])
    table = pl.DataFrame({name: [f"{name} {each}" for each in job] for name in ("program", "parent", "folder")})
    table = table.with_columns(size=rng.lognormal(5, 1, len(job)))
    table[0, "parent"] = "parent 1"
    scores = scan(table).items["score"].to_numpy()
    assert scores[0] > np.median(scores[job >= 4])


def test_relations_measure_a_fitted_place_as_a_fit_without_it_would():
    places = np.random.default_rng(1).normal(size=(60, 30)).astype(np.float32)
    without = [Relations.fit(np.delete(places, row, 0)).misfit(places[row : row + 1])[0] for row in range(60)]
    np.testing.assert_allclose(Relations.fit(places).misfit(places), without, atol=0.06)


def test_a_model_says_when_it_compares_with_a_sample():
    assert scan(connections(5000)).model.notes == ["Every record is compared with a random sample of 4,096."]
    assert scan(connections(500)).model.notes == []


@pytest.mark.parametrize("values", [ORDINARY[:, 0], np.exp(3 * ORDINARY[:, 0]), ORDINARY[:, 0] > 2, np.zeros(9)])
def test_a_ruler_keeps_the_order_of_values_far_past_those_it_saw(values):
    far = np.geomspace(1e-3, 1e30, 200)
    assert (np.diff(Ruler.fit(values.astype(float)).place(np.concatenate([-far[::-1], far]))) > 0).all()


def test_on_a_ruler_the_rarer_flag_is_the_longer_step():
    steps = [Ruler.fit((ORDINARY[:, 0] > cut) * 1.0).place(np.ones(1)) for cut in (0.5, 2, 9)]
    assert steps[0] < steps[1] < steps[2]


def test_the_search_finds_the_nearest_by_city_block_distance_and_passes_over_the_place_itself():
    references = np.float32(ORDINARY[:200] * (ORDINARY[200:400] > -1))
    places = np.vstack([references[:70], np.float32(ORDINARY[400:470])])
    across = cdist(places, references, "cityblock")
    across[across == 0] = np.inf
    distances, which = nearest(places, references, 9, named=3)
    np.testing.assert_allclose(distances, np.sort(across)[:, :9], atol=1e-4)
    np.testing.assert_array_equal(which, across.argsort()[:, :3])
