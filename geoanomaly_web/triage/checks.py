"""What people type, checked the same way for the pages and the API."""

from detectors.core.errors import InputError
from detectors.core.words import Verdict

LONGEST_NOTE = 5_000


def checked_verdict(verdict: str) -> str:
    if verdict not in tuple(Verdict):
        raise InputError(f"Unknown verdict {verdict!r}: choose from {', '.join(Verdict)}.")
    return str(verdict)


def checked_note(note: str) -> str:
    if len(note) > LONGEST_NOTE or "\0" in note:
        raise InputError(f"A note must be plain text of at most {LONGEST_NOTE:,} characters.")
    return note.strip()
