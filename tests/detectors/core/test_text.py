import polars as pl
from hypothesis import given
from hypothesis import strategies as st

from detectors.core.sheets import cells, from_cells
from detectors.core.text import cell, printable


def test_a_formula_is_guarded_and_plain_text_is_not():
    assert [cell(text) for text in ("=1+1", " @SUM(A1)", "alice", "")] == ["'=1+1", "' @SUM(A1)", "alice", ""]


@given(st.text("=+-@' \t\na1", max_size=4))
def test_guarded_text_is_read_back_whole(text):
    guarded = pl.DataFrame({"text": [text]}).select(cells(pl.col("text")))
    assert guarded.item() == cell(text)
    assert guarded.select(from_cells(pl.col("text"))).item() == text


def test_escapes_line_breaks_and_direction_marks_are_spelt_out():
    assert printable("é\x1b[2J\n\u202e") == r"é\x1b[2J\n\u202e"
