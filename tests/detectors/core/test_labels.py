import polars as pl

from detectors.core.labels import NO_LABELS, in_baseline, verdicts_of
from tests.detectors.frames import hour, labels_of, windows

HOURS = windows(("a", 0, 0), ("a", 1, 0), ("a", 2, 0), ("b", 1, 0))
RECORDS = HOURS.with_columns(row=pl.int_range(4), record=pl.int_range(10, 14, dtype=pl.UInt64), end="start")


def verdicts(items, *rows):
    return verdicts_of(items, labels_of(*[{"verdict": "malicious"} | row for row in rows])).to_list()


def test_without_labels_no_item_has_a_verdict():
    assert verdicts_of(HOURS, NO_LABELS).to_list() == [None] * 4


def test_a_label_without_an_end_speaks_of_the_item_that_holds_its_start():
    assert verdicts(HOURS, {"entity": "a", "start": hour(1.5)}) == [None, "malicious", None, None]


def test_a_span_speaks_of_the_items_that_it_overlaps_but_not_of_those_that_it_touches():
    span = {"entity": "a", "start": hour(0.5), "end": hour(2)}
    assert verdicts(HOURS, span) == ["malicious", "malicious", None, None]


def test_a_later_label_wins():
    later = {"entity": "a", "start": hour(2), "verdict": "expected"}
    assert verdicts(HOURS, {"entity": "a"}, later) == ["malicious", "malicious", "expected", None]


def test_a_record_goes_before_a_row_and_a_row_before_an_entity():
    assert verdicts(RECORDS, {"record": 13, "row": 0, "entity": "a"}) == [None, None, None, "malicious"]
    assert verdicts(RECORDS, {"row": 0, "entity": "b"}) == ["malicious", None, None, None]
    assert verdicts(RECORDS, {"record": 99, "row": 0}) == [None] * 4


def test_only_malicious_items_and_bad_data_leave_the_baseline():
    words = ["malicious", "bad data", "expected", "unsure"]
    labels = labels_of(*[{"row": row, "verdict": word} for row, word in enumerate(words)])
    assert in_baseline(RECORDS, labels).to_list() == [False, False, True, True]
