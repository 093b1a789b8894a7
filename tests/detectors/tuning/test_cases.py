import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from detectors.tuning.cases import case_curve, group_cases, openers, runners_up
from tests.detectors.frames import windows


def cases_at(items, threshold):
    return group_cases(items, items["score"] >= threshold)["case"].to_list()


def test_an_item_joins_the_case_of_its_entity_within_24_hours_and_no_later():
    items = windows(("b", 0, 5), ("a", 1, 5), ("b", 24, 5), ("a", 26, 5), ("b", 48, 5), ("b", 49, 1))
    assert cases_at(items, 3) == [0, 1, 0, 2, 0]


def test_an_item_without_an_entity_is_its_own_case():
    assert cases_at(windows((None, 0, 5), (None, 0, 5)), 3) == [0, 1]


def test_without_time_an_entity_has_one_case():
    assert cases_at(windows(("a", None, 5), ("b", None, 5), ("a", None, 5)), 3) == [0, 1, 0]


def test_nothing_flagged_gives_no_cases():
    items = windows(("a", 0, 1))
    assert cases_at(items, 3) == []
    assert case_curve(items, [3, 4]).tolist() == [0, 0]


@given(st.lists(st.tuples(st.sampled_from(["a", "b", None]), st.integers(0, 90), st.integers(0, 6)), max_size=50))
def test_the_curve_and_the_openers_count_the_cases_that_grouping_makes(rows):
    items, grid = windows(*rows), np.arange(0.5, 7, 0.5)
    grouped = [len(set(cases_at(items, threshold))) for threshold in grid]
    before = openers(items)
    assert case_curve(items, grid).tolist() == grouped
    assert [((before < threshold) & (items["score"] >= threshold)).sum() for threshold in grid] == grouped


def test_runners_up_leave_out_only_what_would_join_a_case_that_is_listed():
    listed = windows(("ann", 0, 9.0), ("bob", None, 9.0), (None, 0, 9.0))
    places = [("ann", 24), ("ann", 60), ("ann", 50), ("bob", None), (None, 0), (None, 0), ("cy", 0), ("dee", 0)]
    candidates = windows(*((entity, at, float(place)) for place, (entity, at) in enumerate(places)))
    assert runners_up(candidates, listed, 4)["score"].to_list() == [1, 4, 5, 6]
    assert runners_up(candidates.clear(), listed.clear(), 4).is_empty()
