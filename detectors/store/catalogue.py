"""Which parts make up a store. One small file is swapped whole, which makes every change atomic."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import orjson

from detectors.core.errors import InputError
from detectors.core.files import written_aside
from detectors.store.parts import Part

VERSION = 1
FILE = "catalogue.json"


@dataclass
class Upload:
    kind: str
    read: int  # its rows, which later uploads count on from
    parts: list[Part]
    first_new: int | None  # the earliest time among the scored events that no earlier upload held


Catalogue = dict[str, Upload]  # in the order in which they were first added


def load(folder: Path) -> Catalogue:
    try:
        stored = orjson.loads((folder / FILE).read_bytes())
    except FileNotFoundError:
        return {}
    if stored["version"] > VERSION:
        raise InputError("These events were stored by a newer geoanomaly: upgrade to open them.")
    return {
        name: Upload(**upload | {"parts": [Part(**part) for part in upload["parts"]]})
        for name, upload in stored["uploads"].items()
    }


def parts_of(catalogue: Catalogue) -> list[Part]:
    return [part for upload in catalogue.values() for part in upload.parts]


@contextmanager
def changing(folder: Path) -> Iterator[Catalogue]:
    """One writer at a time. Afterwards, only the files that the catalogue names are left, whatever went wrong."""
    from filelock import FileLock

    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "lock"):
        catalogue = load(folder)
        try:
            yield catalogue
            with written_aside(folder / FILE) as aside:
                aside.write_bytes(orjson.dumps({"version": VERSION, "uploads": catalogue}))
        finally:
            kept = {part.file for part in parts_of(load(folder))}
            for path in folder.iterdir():
                if path.suffix in (".parquet", ".part") and path.name not in kept:
                    path.unlink()
