"""The fixed facts of the generated organisation: its cities, its roles, and what they do."""

from dataclasses import dataclass
from datetime import date, datetime, time
from zoneinfo import ZoneInfo

import numpy as np

HOUR, DAY = 3600, 86400


@dataclass(frozen=True)
class City:
    country: str
    latitude: float
    longitude: float
    zone: str
    staff: float = 0  # the share of people whose office is here


CITIES = (
    City("GB", 51.51, -0.13, "Europe/London", staff=0.35),
    City("DE", 52.52, 13.41, "Europe/Berlin", staff=0.25),
    City("US", 40.71, -74.01, "America/New_York", staff=0.28),
    City("SG", 1.35, 103.82, "Asia/Singapore", staff=0.12),
    City("FR", 48.86, 2.35, "Europe/Paris"),
    City("US", 37.77, -122.42, "America/Los_Angeles"),
    City("JP", 35.68, 139.69, "Asia/Tokyo"),
    City("IN", 12.97, 77.59, "Asia/Kolkata"),
    City("BR", -23.55, -46.63, "America/Sao_Paulo"),
    City("ZA", -33.92, 18.42, "Africa/Johannesburg"),
    City("AU", -33.87, 151.21, "Australia/Sydney"),
    City("MX", 19.43, -99.13, "America/Mexico_City"),
)
VISITED_CITIES = 8  # business trips go to the first eight
# Hotels and intruders draw on the same addresses, all reserved for documentation: one run of them for each city.
PUBLIC_ADDRESSES = [f"{network}.{host}" for network in ("192.0.2", "198.51.100", "203.0.113") for host in range(1, 253)]
ADDRESSES_A_CITY = len(PUBLIC_ADDRESSES) // len(CITIES)

# Each action with the bytes that it typically moves.
ACTIONS = {
    "login": 0, "logout": 0, "reset_password": 0, "change_permissions": 0, "search": 0, "send_mail": 2e4,
    "read_file": 0, "edit_file": 0, "download": 4e5, "upload": 3e5, "query_database": 3e4, "push_code": 1e4,
    "deploy": 0, "view_customer": 0, "approve_payment": 0, "backup": 2e8, "sync": 5e4,
}  # fmt: skip
ACTION = {name: code for code, name in enumerate(ACTIONS)}
TYPICAL_BYTES = np.array(list(ACTIONS.values()))
FIRST_WITH_RESOURCE = ACTION["read_file"]


@dataclass(frozen=True)
class Role:
    name: str
    staff: float
    pace: float  # events in a working hour
    trips: float  # the share of weeks spent away
    mix: dict[str, float]


DESK_WORK = {"login": 2, "search": 8, "send_mail": 12, "read_file": 20, "edit_file": 8, "download": 4, "upload": 2}
ROLES = (
    Role("engineering", 0.30, 6.0, 0.01, DESK_WORK | {"push_code": 16, "deploy": 3, "query_database": 8}),
    Role("sales", 0.22, 5.0, 0.10, DESK_WORK | {"send_mail": 30, "view_customer": 25}),
    Role("support", 0.18, 8.0, 0.00, DESK_WORK | {"view_customer": 50, "reset_password": 4}),
    Role("finance", 0.12, 5.5, 0.01, DESK_WORK | {"approve_payment": 14, "query_database": 10, "download": 9}),
    Role("people", 0.09, 4.5, 0.02, DESK_WORK | {"edit_file": 20}),
    Role("it", 0.06, 6.5, 0.01, DESK_WORK | {"reset_password": 7, "change_permissions": 6, "deploy": 6}),
    Role("service", 0.03, 7.0, 0.00, {"login": 3, "sync": 30, "query_database": 20, "backup": 6}),
)
SERVICE = len(ROLES) - 1

# Each role has a folder, and a last one is shared by everyone.
FOLDERS = [*(role.name for role in ROLES), "shared"]
RESOURCES_A_FOLDER = 240
TOPICS = ("report", "plan", "account", "contract", "notes", "budget", "review", "archive")
RESOURCES = [
    f"/{folder}/{TOPICS[number % len(TOPICS)]}-{number:03}"
    for folder in FOLDERS
    for number in range(RESOURCES_A_FOLDER)
]


def utc_offsets(day: date) -> np.ndarray:
    """Each city's seconds ahead of UTC at noon on that day, so that clocks change as they really do."""
    noon = datetime.combine(day, time(12))
    return np.array([ZoneInfo(city.zone).utcoffset(noon) for city in CITIES], dtype="m8[s]").astype(np.int64)
