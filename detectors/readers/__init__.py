"""Bytes to events. A format is a small declaration over a few shared parsers."""

from detectors.readers.events import entity_name
from detectors.readers.formats import FORMATS, Format
from detectors.readers.mapping import ROLES, Mapping
from detectors.readers.previewing import Preview, preview
from detectors.readers.reading import Reading, read
from detectors.readers.receipt import Receipt, Reject
from detectors.readers.tables import read_table, read_times, repeated_head

__all__ = [
    "FORMATS",
    "ROLES",
    "Format",
    "Mapping",
    "Preview",
    "Reading",
    "Receipt",
    "Reject",
    "entity_name",
    "preview",
    "read",
    "read_table",
    "read_times",
    "repeated_head",
]
