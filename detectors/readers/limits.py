"""Ceilings on input, set well above what real logs bring. Past one, reading stops with a message that names it."""

from detectors.core.errors import InputError

MB = 1 << 20
EXPANDED_BYTES = 500_000 * MB
EXPANSION_RATIO = 500  # applies past EXPANSION_GRACE
EXPANSION_GRACE = 128 * MB
SHEET_BYTES = 400 * MB  # a workbook's XML, which its library reads whole
ARCHIVE_DEPTH = 4
FILES = 1_000_000
RECORD_BYTES = 4 * MB
DOCUMENT_BYTES = 64 * MB  # a JSON value that must be read whole
DOCUMENT_DEPTH = 1_000
JSON_DEPTH = 64  # of one record
COLUMNS = 2_000
ENTITIES = 5_000_000
ACTIONS = 100_000
PATTERN_LENGTH = 2_000
PATTERN_LINE = 16_384  # the characters of a line that a user's pattern sees
PATTERN_SECONDS = 5  # at the start, and again for each MB: a hundred times what a usual pattern takes
REPEATS = 1_000_000  # the most that one "message repeated" line can weigh


class LimitError(InputError):
    """Ends the whole reading, where another fault in an archive would cost only its member."""


def require_at_most(limit: int, found: int, what: str) -> None:
    if found > limit:
        raise LimitError(f"The log has more than {limit:,} {what}, which is the limit.")
