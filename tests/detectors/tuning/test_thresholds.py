import pytest

from detectors.tuning.thresholds import default_threshold, for_budget, from_labels, one_in
from tests.detectors.frames import labels_of, windows


def test_the_default_lets_chance_open_one_case_a_week():
    fortnight = windows(*[("a", at % (14 * 24), 0) for at in range(20_000)])
    assert default_threshold(fortnight) == pytest.approx(4)


def test_without_time_the_default_counts_the_whole_log_and_is_at_least_3():
    assert default_threshold(windows(*[("a", None, 0)] * 10_000)) == pytest.approx(4)
    assert default_threshold(windows(("a", None, 0))) == 3


def test_a_budget_gives_that_many_cases_a_day():
    items = windows(*[(f"user{at}", at, at / 10) for at in range(240)])
    suggestion = for_budget(items, 2)
    assert (items["score"] >= suggestion.threshold).sum() == 20
    assert suggestion.low < suggestion.threshold < suggestion.high


def test_a_budget_is_not_met_by_a_low_threshold_that_merges_everything():
    items = windows(*[("a", at, 5 if at % 48 == 0 else 1) for at in range(480)])
    assert for_budget(items, 0.1).threshold > 5


def test_labels_put_the_threshold_between_the_malicious_and_the_expected():
    items = windows(*[(f"user{score}", 0, score) for score in range(10)])
    verdicts = [{"entity": f"user{score}", "verdict": "malicious" if score > 6 else "expected"} for score in range(10)]
    assert from_labels(items, labels_of(*verdicts)).threshold == 6.5
    assert from_labels(items, labels_of(*verdicts[:3])) is None


def test_an_incidents_quiet_hours_do_not_draw_the_threshold_down_to_everything():
    items = windows(("thief", 0, 6), *[("thief", at, 0.2) for at in range(1, 30)], ("clerk", 0, 3))
    labels = labels_of({"entity": "thief", "verdict": "malicious"}, {"entity": "clerk", "verdict": "expected"})
    assert from_labels(items, labels).threshold == 4.5


@pytest.mark.parametrize(
    ("score", "words"),
    [(0, "1"), (2.5, "320"), (4, "10,000"), (5.9999, "1 million"), (9.4, "2.5 billion"), (999, "over a trillion")],
)
def test_a_score_reads_as_one_in_so_many(score, words):
    assert one_in(score) == f"1 in {words}"
