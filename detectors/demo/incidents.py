"""The known incidents, from blatant to subtle. Each is a short story told in events."""

from collections.abc import Callable
from datetime import timedelta

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from detectors.demo.coded import coded
from detectors.demo.staff import SHARED_HOSTS, Staff, public_address
from detectors.demo.world import ACTION, CITIES, DAY, HOUR, RESOURCES_A_FOLDER, SERVICE, VISITED_CITIES, utc_offsets

USER_DAYS_AN_INCIDENT = 3000


class Scene:
    """One account on one day, and the place from which it is being used."""

    def __init__(self, staff: Staff, day: int, rng: np.random.Generator) -> None:
        self.staff, self.day, self.rng = staff, day, rng
        self.people = np.flatnonzero(staff.employed(day // 4) & staff.employed(day) & ~staff.is_service)
        self.cast(self.people)

    def cast(self, candidates: np.ndarray) -> None:
        staff = self.staff
        self.user = user = self.rng.choice(candidates if len(candidates) else np.arange(staff.count))
        self.midnight = self.day * DAY - utc_offsets(staff.start + timedelta(self.day))[staff.city[user]]
        self.place = {
            "city": staff.city[user],
            "address": staff.office_address(user),
            "host": staff.own_host(user, self.day),
        }

    def go_abroad(self, first_city: int = VISITED_CITIES) -> None:
        city = self.rng.choice(np.setdiff1d(np.arange(first_city, len(CITIES)), self.place["city"]))
        self.place = {"city": city, "address": public_address(city, self.rng), "host": self.rng.integers(SHARED_HOSTS)}

    def does(self, action: str, times: int, hour: float, hours: float = 0.01, **columns: ArrayLike) -> pl.DataFrame:
        """The action so many times, from that hour on the account's own clock."""
        usual = {
            "second": self.midnight + self.rng.uniform(hour, hour + hours, times) * HOUR,
            "user": self.user,
            "action": ACTION[action],
            "resource": self.files(self.staff.role[self.user], times),
            "size": self.rng.lognormal(0, 1.1, times),
        }
        return coded(**usual | self.place | columns)

    def files(self, folder: int, count: int) -> np.ndarray:
        return folder * RESOURCES_A_FOLDER + self.rng.integers(0, RESOURCES_A_FOLDER, count)

    def between(self, least: int, most: int) -> int:
        return int(self.rng.integers(least, most + 1))


def password_guessing(scene: Scene) -> list[pl.DataFrame]:
    scene.go_abroad(first_city=0)
    hour = scene.rng.uniform(0, 22)
    return [
        scene.does("login", scene.between(25, 160), hour, 0.6, failed=1),
        scene.does("login", 1, hour + 0.6),
        scene.does("read_file", scene.between(3, 9), hour + 0.62, 0.3),
    ]


def password_spraying(scene: Scene) -> list[pl.DataFrame]:
    scene.go_abroad(first_city=0)
    hour, targets = scene.rng.uniform(0, 22), scene.rng.permutation(scene.staff.count)[: scene.between(20, 45)]
    return [scene.does("login", len(targets), hour, 0.4, user=targets, failed=1), scene.does("login", 1, hour + 0.4)]


def password_reset_burst(scene: Scene) -> list[pl.DataFrame]:
    return [scene.does("reset_password", scene.between(14, 30), scene.between(10, 15), 0.7)]


def account_takeover(scene: Scene) -> list[pl.DataFrame]:
    scene.go_abroad()
    hour = scene.rng.uniform(10, 15)
    deeds = [scene.does(action, scene.between(1, 5), hour + 0.02, 0.8) for action in ("search", "download")]
    return [scene.does("login", 1, hour), *deeds]


def night_work(scene: Scene) -> list[pl.DataFrame]:
    hour = scene.rng.uniform(1, 2.5)
    deeds = [scene.does(action, scene.between(3, 7), hour + 0.02, 1.5) for action in ("read_file", "edit_file")]
    return [scene.does("login", 1, hour), *deeds]


def bulk_download(scene: Scene) -> list[pl.DataFrame]:
    files = scene.between(60, 250)
    return [scene.does("download", files, scene.between(11, 16), 0.8, size=scene.rng.lognormal(2, 1, files))]


def dormant_account(scene: Scene) -> list[pl.DataFrame]:
    leaves = scene.staff.leaves
    scene.cast(np.flatnonzero(leaves <= max(scene.day / 3, leaves.min())))
    scene.place["address"] = scene.staff.home_address(scene.user)
    hour = scene.rng.uniform(10, 16)
    return [scene.does("login", 1, hour), scene.does("read_file", scene.between(4, 10), hour + 0.02, 0.6)]


def slow_insider(scene: Scene) -> list[pl.DataFrame]:
    """A few large files from another team's folder on each working day, for a week or two."""
    staff, deeds = scene.staff, []
    folder = (staff.role[scene.user] + scene.between(1, SERVICE - 1)) % SERVICE
    length = min(scene.between(7, 14), staff.days - staff.days // 2)
    first = min(0, staff.days - scene.day - length)  # early enough to end within the log
    for later in range(first, first + length):
        if (staff.start + timedelta(scene.day + later)).weekday() < 5:
            files, hour = scene.between(2, 5), later * 24 + scene.between(10, 16)
            sizes = scene.rng.lognormal(1.5, 0.8, files)
            deeds.append(scene.does("download", files, hour, 0.9, resource=scene.files(folder, files), size=sizes))
    return deeds


STORIES: tuple[Callable[[Scene], list[pl.DataFrame]], ...] = (
    password_guessing,
    password_spraying,
    password_reset_burst,
    account_takeover,
    night_work,
    bulk_download,
    dormant_account,
    slow_insider,
)


def hostile_events(staff: Staff) -> pl.DataFrame:
    """Every story at least once, on working days in the later half, each event marked with its `incident`."""
    rng = np.random.default_rng([staff.seed, 3])
    later_half = range(staff.days // 2, max(staff.days - 1, staff.days // 2 + 1))
    days = [day for day in later_half if (staff.start + timedelta(day)).weekday() < 5] or list(later_half)
    told = []
    for number in range(max(len(STORIES), staff.count * staff.days // USER_DAYS_AN_INCIDENT)):
        story = STORIES[number % len(STORIES)]
        events = pl.concat(story(Scene(staff, int(rng.choice(days)), rng)))
        told.append(events.with_columns(incident=pl.lit(story.__name__.replace("_", " "))))
    return pl.concat(told, rechunk=True).filter(pl.col("second").is_between(0, staff.days * DAY, closed="left"))
