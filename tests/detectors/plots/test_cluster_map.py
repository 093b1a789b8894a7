import numpy as np
import polars as pl
import pytest

from detectors.plots.cluster_map import cluster_map
from detectors.plots.plane import labelled_marks
from detectors.plots.typical import typical_of
from tests.detectors.plots.fits import records_fit, shown


def clumps(detector):
    """Two large clumps, and five items far from both."""
    noise = np.random.default_rng(0).normal(size=(2, 1005)) / 10
    sizes = [700, 300, 5]
    return records_fit(
        detector, "auto", a=np.repeat([0, 9, 4], sizes) + noise[0], b=np.repeat([0, 0, 30], sizes) + noise[1]
    )


@pytest.mark.parametrize("detector", ["auto", "gaussian", "cluster", "knn"])
def test_every_detector_has_a_map_whose_clusters_hold_all_items_and_whose_far_one_is_sparse(detector):
    found = cluster_map(*shown(clumps(detector)))
    clusters, marks = found["clusters"], found["marks"]
    assert clusters["size"].sum() == 1005
    nearest = np.hypot(clusters["x"] - marks["x"][0], clusters["y"] - marks["y"][0]).argmin()
    assert marks["row"][0] >= 1000
    assert clusters["size"][nearest] <= 5
    dense = clusters["score"] < 2 if detector == "cluster" else clusters["dense"]
    assert dense[0] and not dense[nearest]


def test_the_share_of_dense_clusters_is_the_share_that_score_below_the_threshold():
    clusters = cluster_map(*shown(clumps("cluster")))["clusters"]
    steps, shares = clusters["dense_share"].values()
    assert shares.tolist() == [(clusters["score"] < step).mean() for step in steps]
    assert shares[-1] > 0


def test_a_lone_item_is_a_sparse_cluster_at_every_threshold_that_flags_it():
    scored = records_fit("cluster", a=np.append(np.linspace(0, 1, 500), [7, 900]))
    clusters = cluster_map(*shown(scored))["clusters"]
    assert sorted(clusters["score"][clusters["size"] == 1]) == scored.items["score"].tail(2).to_list()


def test_a_labelled_item_lies_where_its_mark_does():
    scored = clumps("gaussian")
    found = cluster_map(*shown(scored))
    top = scored.items.top_k(1, by="score").with_columns(verdict=pl.lit("malicious"))
    labelled = labelled_marks(scored.model, found["plane"], top)
    assert (labelled["x"][0], labelled["y"][0]) == (found["marks"]["x"][0], found["marks"]["y"][0])


@pytest.mark.parametrize("columns", [{"a": [1.0]}, {"a": [2.0] * 9}, {"kind": ["x", "y", "x"]}])
def test_one_item_equal_items_and_categories_alone_give_a_finite_map(columns):
    found = cluster_map(*shown(records_fit(**columns)))
    assert np.isfinite([*found["ranges"].flat, *found["marks"]["y"], *found["density"]["z"].flat]).all()


def test_what_is_typical_is_what_sets_a_cluster_apart():
    items = pl.DataFrame({"x:bytes": [5] * 8 + [9000] * 2, "x:same": [1] * 10, "f:service": ["web"] * 8 + ["irc"] * 2})
    (found,) = typical_of(items, np.repeat([0, 1], [8, 2]), np.array([1]))
    assert sorted(found) == ["bytes: 9,000 (usually 5)", "service: irc (20.0% of all)"]
