"""Logs whose hostile items are known: the labelled sets, and generated organisations."""

from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

import numpy as np
import polars as pl

from benchmarks.harness import SHARED
from detectors.core.recipe import Recipe
from detectors.core.words import Kind
from detectors.demo import generate
from detectors.readers import read


@dataclass(frozen=True)
class Labelled:
    name: str
    kind: Kind
    events: pl.DataFrame
    truth: pl.DataFrame  # the keys of the hostile items, and their `incident` where it is known

    @classmethod
    def read(cls, name: str, log: Path, truth: pl.DataFrame) -> Self:
        reading = read([log], evidence=False)
        return cls(name, reading.receipt.kind, reading.events, truth)

    @classmethod
    def shared(cls, name: str) -> Self:
        folder = SHARED / "benchmarks" / name
        return cls.read(name, folder / "log.csv.gz", pl.read_csv(folder / "truth.csv", try_parse_dates=True))

    @classmethod
    def generated(cls, users: int, days: int, seed: int, incidents: bool = True) -> Self:
        organisation = generate(users, days, seed, incidents)
        with TemporaryDirectory() as folder:
            organisation.write(log := Path(folder, "log.csv"))
            return cls.read("generated", log, organisation.truth)

    def of_incident(self, incident: str) -> Self:
        return replace(self, truth=self.truth.filter(incident=incident))

    def recipe(self, detector: str = "auto") -> Recipe:
        return Recipe(self.kind, detector)

    def hostile(self, frame: pl.DataFrame) -> np.ndarray:
        """Which of these items are hostile, or which of these events belong to a hostile item."""
        if "time" in frame:
            frame = frame.with_columns(pl.col("entity").cast(pl.String), start=pl.col("time").dt.truncate("1h"))
        truth = self.truth.drop("incident", strict=False).unique()
        keys = truth.columns
        marked = frame.select(keys).join(truth.with_columns(hostile=True), keys, "left", maintain_order="left")
        return marked["hostile"].is_not_null().to_numpy()
