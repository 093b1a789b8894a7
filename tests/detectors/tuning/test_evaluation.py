import numpy as np
import pytest
from sklearn.metrics import average_precision_score, roc_auc_score

from detectors.core.errors import InputError
from detectors.tuning.evaluation import evaluate, missed_incidents
from tests.detectors.frames import hour, labels_of, windows


def test_the_figures_equal_those_of_scikit_learn_even_with_ties():
    random = np.random.default_rng(0)
    hostile = random.random(5000) < 0.05
    scores = (random.normal(size=5000) + hostile).round(1)
    evaluation = evaluate(scores, hostile)
    assert evaluation.auc == pytest.approx(roc_auc_score(hostile, scores))
    assert evaluation.average_precision == pytest.approx(average_precision_score(hostile, scores))


def test_the_detection_rate_is_the_best_within_each_rate_of_false_alarms():
    scores = [*range(100), 200, 97.5, 95.5, 0]
    assert evaluate(scores, [False] * 100 + [True] * 4).detection_at == {0.01: 0.25, 0.02: 0.5, 0.1: 0.75}


def test_one_class_alone_cannot_be_measured():
    with pytest.raises(InputError, match="at least one malicious"):
        evaluate([1, 2], [False, False])


def test_an_incident_is_missed_when_none_of_its_items_is_flagged_and_its_verdict_stands():
    items = windows(("caught", 0, 1), ("caught", 1, 5), ("lost", 0, 1), ("cleared", 0, 1))
    span = {"start": hour(0), "end": hour(2), "verdict": "malicious"}
    incidents = [{"entity": entity, **span} for entity in ("caught", "lost", "cleared", "absent")]
    missed = missed_incidents(
        items, labels_of(*incidents, {"entity": "cleared", "verdict": "expected"}), items["score"] > 3
    )
    assert missed.select("entity", "items").rows() == [("lost", 1), ("absent", 0)]
