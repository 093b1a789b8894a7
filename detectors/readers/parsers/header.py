"""Find the header of a table that a person may have put a title above."""

import re
from collections.abc import Sequence

from detectors.readers.parsers.base import distinct_names

VALUE = re.compile(r"[-+]?[\d.,]+(e[-+]?\d+)?|\d+[-/.:]\w+[-/.:]\d+.*|.*\d:\d\d.*", re.IGNORECASE)
TITLE_ROWS = 30


def find_header(rows: Sequence[Sequence[str]], width: int) -> tuple[tuple[str, ...], int]:
    """The names of `width` columns, and the index of the first row of data."""
    filled = [[cell.strip() for cell in row if cell.strip()] for row in rows]
    used = max((len(cells) for cells, row in zip(filled, rows, strict=True) if len(row) == width), default=width)
    start, header = 0, list[str]()
    for index, cells in enumerate(filled[:TITLE_ROWS]):
        if len(cells) < max(min(2, used), used * 2 / 3) or len(cells) > width:
            continue
        values = [cell for cell in cells if VALUE.fullmatch(cell)]
        # An array saved from numpy or pandas has its columns' positions for a header.
        if not values or (len(cells) > 2 and cells == [str(position) for position in range(len(cells))]):
            start, header = index + 1, list(rows[index])
            if len(cells) >= used:
                break
            if index + 1 < len(rows) and any(VALUE.fullmatch(cell) for cell in filled[index + 1]):
                break
        elif len(cells) >= used or len(values) > 1 or header:
            break
    return distinct_names([*header, *[""] * width][:width]), start
