import numpy as np
import polars as pl
import pytest

from detectors.core.archive import load_tree, save_tree
from detectors.core.words import MAP_NAMES
from detectors.features.normalisation import Normalisation

TABLE = pl.DataFrame({"size": [2.0, 1, 4, 1], "protocol": ["tcp", "udp", "tcp", "tcp"]})
every_map = pytest.mark.parametrize("map", MAP_NAMES)


def points(table, map, new=None, **transforms):
    return Normalisation.fit(table, map, transforms).points(table if new is None else new)


def test_standard_counts_deviations_and_gives_each_value_a_coordinate_of_one_over_their_number():
    sizes = np.array([0, -1, 2, -1]) / np.sqrt(2)
    expected = np.column_stack([sizes, [0.5, 0, 0.5, 0.5], [0, 0.5, 0, 0], np.zeros(4)])
    np.testing.assert_allclose(points(TABLE, "standard"), expected)


def test_none_takes_numbers_as_they_are():
    assert points(TABLE, "none")[:, 0].tolist() == [2, 1, 4, 1]


def test_auto_takes_logs_of_a_heavy_tail_whatever_its_unit():
    sizes = pl.DataFrame({"size": np.random.default_rng(0).lognormal(5, 2, 2000)})
    assert np.abs(points(sizes, "auto")).max() < 5 < np.abs(points(sizes, "standard")).max()
    np.testing.assert_allclose(points(sizes / 1e6, "auto"), points(sizes, "auto"), atol=1e-5)


def test_a_chosen_transform_overrules_the_map():
    table = pl.DataFrame({"size": [0.0, 4, -9]})
    assert points(table, "none", size="sqrt")[:, 0].tolist() == [0, 2, -3]


@pytest.mark.parametrize(("map", "middle"), [("auto", 1.0), ("standard", 2.0), ("none", 2.0)])
def test_a_missing_number_counts_as_the_middle_one(map, middle):
    table = pl.DataFrame({"size": [2.0, 1, 4, 1, None, np.nan]})
    placed = points(table, map, pl.DataFrame({"size": [middle, None, np.nan]}))
    assert placed[0] == placed[1] == placed[2]


@every_map
def test_a_value_first_seen_after_the_fit_is_apart_from_every_known_one(map):
    new = pl.DataFrame({"protocol": ["tcp", "udp", "gre", "esp"]})
    placed = points(TABLE.select("protocol"), map, new)
    assert (placed > 0).tolist() == [[1, 0, 0], [0, 1, 0], [0, 0, 1], [0, 0, 1]]


def test_among_many_values_the_rarer_stands_higher_and_an_unseen_one_highest():
    table = pl.DataFrame({"port": [str(port) for port in range(2, 70) for _ in range(port)]})
    heights = points(table, "auto", pl.DataFrame({"port": ["20", "2", "31337"]}))[:, -1]
    assert 1 <= heights[0] < heights[1] < heights[2]


def test_a_blank_is_the_commonest_value_where_blanks_are_rare_and_its_own_state_where_they_are_not():
    new = pl.DataFrame({"service": [None, "dns"]})
    blank, dns = points(pl.DataFrame({"service": ["dns"] * 300 + ["ssh", None]}), "auto", new)
    assert blank.tolist() == dns.tolist()
    blank, dns = points(pl.DataFrame({"service": ["dns", None] * 150}), "auto", new)
    assert dns.any()
    assert not blank.any()


@every_map
def test_constant_empty_and_huge_columns_give_finite_points_that_still_move(map):
    schema = {"constant": pl.Float64, "empty": pl.Float64, "huge": pl.Float64, "unnamed": pl.String}
    table = pl.DataFrame([(7, None, 1e308, None), (7, None, -np.inf, None)], schema, orient="row")
    placed = points(table, map, pl.concat([table, pl.DataFrame([(8, 1, 0, "x")], schema, orient="row")]))
    assert np.isfinite(placed).all()
    assert (placed[2] != placed[0]).all()


@every_map
def test_a_number_is_found_among_the_coordinates_and_a_category_is_not(map):
    fitted = Normalisation.fit(table := TABLE.select("protocol", "size"), map, {})
    column, values = fitted.coordinate("size", table["size"].to_numpy())
    np.testing.assert_allclose(fitted.points(table)[:, column], values, rtol=1e-6)
    assert fitted.coordinate("protocol", values) is None


@every_map
def test_a_saved_map_gives_the_same_points(map, tmp_path):
    save_tree(tmp_path / "map", Normalisation.fit(TABLE, map, {}).to_tree())
    np.testing.assert_array_equal(
        Normalisation.from_tree(load_tree(tmp_path / "map")).points(TABLE), points(TABLE, map)
    )
