import gzip
from collections.abc import Iterator
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import IO, cast

import polars as pl

from detectors.core.errors import InputError
from detectors.demo.coded import spelt_out
from detectors.demo.incidents import hostile_events
from detectors.demo.routine import ordinary_day
from detectors.demo.staff import Staff
from detectors.demo.world import DAY

# A Monday, in a month in which both America and Europe change their clocks.
START = date(2026, 3, 2)


class Organisation:
    """A generated organisation's activity. Nothing is made until it is asked for."""

    def __init__(self, staff: Staff, incidents: bool) -> None:
        self.staff = staff
        self.hostile = hostile_events(staff).filter(incidents)

    def days(self) -> Iterator[pl.DataFrame]:
        """The events of each day in UTC, in time order."""
        hostile = self.hostile.drop("incident")
        # A day in UTC overlaps the dates before and after it on someone's calendar.
        near = [ordinary_day(self.staff, day) for day in (-1, 0)]
        for day in range(self.staff.days):
            near = [*near[-2:], ordinary_day(self.staff, day + 1)]
            events = pl.concat([*near, hostile]).filter(pl.col("second") // DAY == day)
            yield spelt_out(events.sort("second", maintain_order=True), self.staff)

    @cached_property
    def events(self) -> pl.DataFrame:
        return pl.concat(self.days())

    @cached_property
    def truth(self) -> pl.DataFrame:
        """Each hour in which an account had a hostile event, or an address made hostile guesses."""
        events = spelt_out(self.hostile, self.staff).with_columns(self.hostile["incident"])
        hour = pl.col("time").dt.truncate("1h").alias("start")
        accounts = events.select(pl.col("user").alias("entity"), hour, "incident")
        addresses = events.filter(outcome="failure").select(pl.col("address").alias("entity"), hour, "incident")
        return pl.concat([accounts, addresses]).unique(["entity", "start"], keep="first").sort("start", "entity")

    def write(self, path: Path | str) -> int:
        """Write the events as CSV, gzipped if the name ends in .gz, a day at a time. Returns how many there are."""
        path, count = Path(path), 0
        opened = gzip.open(path, "wb", compresslevel=1) if path.suffix == ".gz" else path.open("wb")  # noqa: SIM115
        with cast(IO[bytes], opened) as file:
            for number, day in enumerate(self.days()):
                # Far fewer seconds than events need formatting.
                seconds = day["time"].unique(maintain_order=True).dt.strftime("%Y-%m-%dT%H:%M:%SZ")
                day.with_columns(seconds.gather(day["time"].rle_id())).write_csv(file, include_header=number == 0)
                count += day.height
        return count


def generate(
    users: int = 200, days: int = 30, seed: int = 0, incidents: bool = True, start: date = START
) -> Organisation:
    """The same seed gives the same organisation, and the same ordinary events with or without incidents."""
    if users < 1 or days < 1:
        raise InputError("A generated log needs at least one user and one day.")
    return Organisation(Staff(users, days, start, seed), incidents)


def write_log(path: Path | str, users: int = 200, days: int = 30, seed: int = 0, incidents: bool = True) -> int:
    """Write a generated log, holding only a few days of it in memory. Returns the number of events."""
    return generate(users, days, seed, incidents).write(path)
