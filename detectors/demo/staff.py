"""Who works at the generated organisation, and each one's habits. Everything is an array with one row a user."""

from datetime import date

import numpy as np
import polars as pl

from detectors.demo.world import (
    ACTIONS,
    ADDRESSES_A_CITY,
    CITIES,
    PUBLIC_ADDRESSES,
    RESOURCES_A_FOLDER,
    ROLES,
    SERVICE,
)

GIVEN_NAMES = "ada ben cleo dev elif femi greta hugo ines jon kai lena mei nico omar pia raj sara theo uma yuki zoe"
JOBS = "backup billing sync reports deploy search"
MIX_STEPS = 256
SHARED_HOSTS = 40


class Staff:
    def __init__(self, users: int, days: int, start: date, seed: int) -> None:
        rng = np.random.default_rng([seed, 0])
        self.count, self.days, self.start, self.seed = users, days, start, seed
        self.role = in_proportion([role.staff for role in ROLES], users, rng)
        self.city = in_proportion([city.staff for city in CITIES], users, rng)
        self.is_service = self.role == SERVICE

        self.pace = np.array([role.pace for role in ROLES])[self.role] * rng.lognormal(0, 0.35, users)
        self.trips = np.array([role.trips for role in ROLES])[self.role]
        self.begins = rng.normal(8.7, 0.8, users)
        self.hours = np.where(rng.random(users) < 0.1, 5.0, 8.3)
        self.home_share = rng.beta(1, 2.5, users)
        self.overtime = rng.beta(0.6, 14, users)
        self.favourite = rng.integers(0, RESOURCES_A_FOLDER, users)
        self.actions = action_tables(self.role, rng)

        # Most of these days lie beyond the log's end, and so never come.
        self.joins = np.where(rng.random(users) < min(days / 1000, 0.2), rng.integers(0, days, users), -1)
        self.leaves = np.maximum(self.joins, 0) + rng.exponential(1200, users)
        self.new_laptop = rng.exponential(900, users)
        self.joins[self.is_service], self.leaves[self.is_service] = -1, np.inf
        # Some always leave early, so that there is an account to lie dormant.
        early = np.flatnonzero(~self.is_service)[5::100]
        self.joins[early], self.leaves[early] = -1, days // 5 + 1

        given, jobs = GIVEN_NAMES.split(), JOBS.split()
        self.names = pl.Series(
            f"svc-{jobs[user % len(jobs)]}{user}" if service else f"{given[user % len(given)]}{user:03}"
            for user, service in enumerate(self.is_service)
        )
        self.addresses = pl.Series(
            PUBLIC_ADDRESSES
            + [address_of(10, city * 16, user) for user, city in enumerate(self.city)]
            + [address_of(172, 16, user * 7919 % 1_000_000) for user in range(users)]
        )
        self.hosts = pl.Series(
            [f"desk-{number:02}" for number in range(SHARED_HOSTS)]
            + [f"{'server' if self.is_service[n % users] else 'laptop'}-{n:04}" for n in range(2 * users)]
        )

    def office_address(self, user: np.ndarray) -> np.ndarray:
        return len(PUBLIC_ADDRESSES) + user

    def home_address(self, user: np.ndarray) -> np.ndarray:
        return self.office_address(user) + self.count

    def own_host(self, user: np.ndarray, day: int) -> np.ndarray:
        return SHARED_HOSTS + user + self.count * ((self.new_laptop[user] < day) & ~self.is_service[user])

    def employed(self, day: int) -> np.ndarray:
        return (self.joins <= day) & (day < self.leaves)


def public_address(city: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return city * ADDRESSES_A_CITY + rng.integers(0, ADDRESSES_A_CITY, np.shape(city))


def address_of(first: int, second: int, number: int) -> str:
    return f"{first}.{second + number // 62_500 % 16}.{number // 250 % 250}.{number % 250 + 2}"


def in_proportion(shares: list[float], count: int, rng: np.random.Generator) -> np.ndarray:
    """A shuffled choice for each of `count`, in these shares as nearly as whole numbers allow."""
    return rng.permutation(np.searchsorted(np.cumsum(shares), (np.arange(count) + 0.5) / count))


def action_tables(roles: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Each user's own take on their role's mix, as a row of actions from which one is drawn evenly."""
    mixes = np.array([[role.mix.get(action, 0) for action in ACTIONS] for role in ROLES])
    edges = rng.gamma(mixes[roles] * 0.5).cumsum(axis=1)
    steps = np.diff(np.rint(edges / edges[:, -1:] * MIX_STEPS).astype(int), prepend=0)
    codes = np.tile(np.arange(len(ACTIONS), dtype=np.uint8), len(roles))
    return np.repeat(codes, steps.ravel()).reshape(-1, MIX_STEPS)
