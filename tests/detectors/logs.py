"""Small logs written on the spot."""

import json
from datetime import UTC, datetime

from detectors.readers import Mapping, read

CLEAN = (
    "time,user,action,bytes\n"
    "2024-03-13T09:00:00Z,alice,login,1200.5\n"
    "2024-03-14T10:30:00Z,bob,download,3\n"
    "2024-03-15T23:59:59Z,alice,logout,40000\n"
)


def at(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC)


def json_lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def saved(folder, content, name="log"):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def reading_of(folder, content, **mapping):
    return read(saved(folder, content), Mapping(**mapping))


def scored(reading, *columns):
    return reading.events.filter(reading.events["weight"] > 0).select(columns).rows()


def facts(reading):
    """Everything but the ids and the text, which depend on how the log was written."""
    return reading.events.drop("id", "raw").rows()
