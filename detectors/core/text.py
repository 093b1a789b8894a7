"""Attackers write the logs: these keep their text from acting on a spreadsheet or a terminal."""

import re

GUARD = "'"
# The guard is guarded too, so that taking one off always gives back the original.
FORMULA = r"^ *[=+\-@\t\r\n']"
NEGATIVE_NUMBER = r"^-[0-9]+(\.[0-9]+)?$"


def cell(text: str) -> str:
    """Text that a spreadsheet shows instead of running."""
    return GUARD + text if re.match(FORMULA, text) and not re.fullmatch(NEGATIVE_NUMBER, text) else text


def printable(text: str) -> str:
    """Text on one line, with escapes, direction marks and other invisible characters spelt out."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)
