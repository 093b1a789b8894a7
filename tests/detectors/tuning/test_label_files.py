import polars as pl
import pytest
from polars.testing import assert_frame_equal

from detectors.core.errors import InputError
from detectors.core.labels import NO_LABELS
from detectors.tuning.label_files import read_labels, spelt_as, write_labels
from tests.detectors.frames import hour, labels_of


@pytest.fixture
def read(tmp_path):
    def labels_in(text, **options):
        (tmp_path / "labels.csv").write_text(text)
        return read_labels(tmp_path / "labels.csv", **options)

    return labels_in


def test_written_labels_are_read_back_whole(tmp_path):
    labels = labels_of(
        {"entity": "=cmd|' /C calc'!A0", "start": hour(1.000001), "end": hour(2), "verdict": "bad data"},
        {"entity": '\'a,"b"', "verdict": "unsure"},
        {"record": 2**64 - 1, "row": 7, "verdict": "malicious"},
    )
    write_labels(labels, tmp_path / "labels.csv")
    assert "\n=" not in (tmp_path / "labels.csv").read_text()
    assert_frame_equal(read_labels(tmp_path / "labels.csv"), labels)


@pytest.mark.parametrize("header", ["entity,start,verdict\n", "row,verdict\n", "entity,verdict"])
def test_a_header_alone_is_an_empty_set(read, header):
    assert_frame_equal(read(header), NO_LABELS)


def test_a_sheet_as_a_person_saves_it_reads_like_a_clean_one(read):
    typed = "Verdicts of March\n\nUser;Start;Score;Verdict\nalice;03.03.2025 10:00;4,5;Bad_Data\nbob;;1;\n;;;\n"
    clean = labels_of({"entity": "alice", "start": hour(9), "verdict": "bad data"})
    assert_frame_equal(read(typed, timezone="Europe/Berlin"), clean)


def test_a_truth_file_takes_the_verdict_that_it_is_given(read):
    assert read("row\n3\n9\n", verdict="malicious").select("row", "verdict").rows() == [
        (3, "malicious"),
        (9, "malicious"),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("row,opinion\n1,bad\n", "no verdict column"),
        ("row,verdict\n1,evil\n", "'evil' is not one of malicious"),
        ("row,verdict\n1.5,expected\n", "'1.5' is not a whole number"),
        ("record,verdict\n1.8E+19,expected\n", "with all its digits"),
        ("entity,start,verdict\na,soon,expected\n", "'soon' is not a time"),
        ("entity,start,verdict\na,01/02/2025 10:00,expected\n", "ambiguous"),
        ("entity,start,verdict\n,2025-03-03 10:00,expected\n", "label 1 names no entity"),
        ("entity,start,end,verdict\na,2025-03-03 10:00,2025-03-03 09:00,expected\n", "ends before it starts"),
    ],
)
def test_a_label_that_cannot_be_read_is_an_error_that_names_the_cause(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


def test_a_name_takes_the_spelling_of_the_log_unless_that_has_several():
    labels = labels_of(*[{"entity": name} for name in (r"CORP\Alice", "t1", "bob", "BOB", "eve", None)])
    respelt = spelt_as(pl.Series(["alice", "T1", "bob", "Bob", None]), labels)
    assert respelt["entity"].to_list() == ["alice", "T1", "bob", "BOB", "eve", None]
