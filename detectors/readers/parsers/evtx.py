"""Windows event logs, whose library gives each record as JSON."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import polars as pl

from detectors.core.errors import InputError
from detectors.readers.containers import Member
from detectors.readers.parsers.base import as_records
from detectors.readers.parsers.json_lines import JsonLines

BATCH = 5_000


@dataclass(frozen=True)
class Evtx(JsonLines):
    format = "evtx"

    def records(self, member: Member) -> Iterator[pl.DataFrame]:
        from evtx import PyEvtxParser

        with member.as_file() as path:
            try:
                reader: Any = PyEvtxParser(str(path), number_of_threads=1, indent=False).records_json()
            except (OSError, RuntimeError) as error:
                raise InputError(
                    f"{member.name} is a damaged or cut event log: {str(error).splitlines()[0]}."
                ) from None
            texts, number = list[str](), 1
            while True:
                try:
                    texts.append(next(reader)["data"])
                except StopIteration:
                    break
                except (OSError, RuntimeError):
                    yield as_records([""], number + len(texts), "This part of the event log is damaged")
                if len(texts) == BATCH:
                    yield as_records(texts, number)
                    texts, number = [], number + BATCH
            yield as_records(texts, number)
