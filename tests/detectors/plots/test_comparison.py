import pytest

from detectors.core.errors import InputError
from detectors.core.recipe import Recipe
from detectors.plots.comparison import graded, trial, with_detector
from tests.detectors.frames import hour, labels_of, office, windows

ITEMS = windows(("a", 0, 5.0), ("b", 0, 4.0), ("c", 0, 3.0), ("d", 0, 2.0))


def truth(**verdicts):
    return labels_of(*({"entity": entity, "verdict": verdict} for entity, verdict in verdicts.items()))


def test_unjudged_items_count_as_ordinary_only_when_asked_and_unsure_ones_never():
    labels = truth(a="malicious", b="expected", c="unsure")
    assert graded(ITEMS, labels, rest_is_ordinary=False).rows() == [(5, True), (4, False)]
    assert graded(ITEMS, labels, rest_is_ordinary=True).rows() == [(5, True), (4, False), (2, False)]


@pytest.mark.parametrize(("labels", "cause"), [(truth(z="malicious"), "malicious"), (truth(a="malicious"), "ordinary")])
def test_truth_with_one_side_missing_is_refused(labels, cause):
    with pytest.raises(InputError, match=cause):
        graded(ITEMS, labels, rest_is_ordinary=False)


def test_a_detector_that_finds_the_burst_detects_all_at_every_rate():
    labels = labels_of({"entity": "user0", "start": hour(230), "verdict": "malicious"})
    found = trial(office(burst=60), Recipe(detector="gaussian"), labels, rest_is_ordinary=True)
    assert (found["hostile"], found["auc"], found["detection_at"]) == (1, 1, [1, 1, 1])


def test_another_detector_keeps_the_maps_settings_and_drops_the_old_ones():
    recipe = Recipe(kind="traces", detector="knn", settings={"k": 5, "length": 3})
    assert with_detector(recipe, "gaussian").settings == {"length": 3}
    assert with_detector(recipe, "knn") == recipe
