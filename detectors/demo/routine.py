"""An ordinary day, with the harmless oddities that raise false alarms: typos, overtime, bursts and trips."""

from datetime import timedelta

import numpy as np
import polars as pl

from detectors.demo.coded import coded
from detectors.demo.staff import MIX_STEPS, SHARED_HOSTS, Staff, public_address
from detectors.demo.world import ACTION, DAY, FOLDERS, HOUR, RESOURCES_A_FOLDER, VISITED_CITIES, utc_offsets

Arrays = dict[str, np.ndarray]


def ordinary_day(staff: Staff, day: int) -> pl.DataFrame:
    """Everyone's events on one date of their own calendar, in no order."""
    rng = np.random.default_rng([staff.seed, 1, day + 7])
    sessions = sessions_of(staff, day, rng)

    def within(session: np.ndarray, **columns: np.ndarray | int) -> pl.DataFrame:
        return coded(**{name: sessions[name][session] for name in ("user", "address", "host", "city")}, **columns)

    begins, ends = sessions["begins"], sessions["ends"]
    people = np.flatnonzero(~staff.is_service[sessions["user"]])
    typos = np.repeat(people, rng.geometric(0.65, len(people)) * (rng.random(len(people)) < 0.06))
    leaving = people[rng.random(len(people)) < 0.7]
    session, work = work_of(staff, sessions, rng)
    return pl.concat(
        [
            within(typos, second=begins[typos] - rng.integers(4, 40, len(typos)), action=ACTION["login"], failed=1),
            within(people, second=begins[people], action=ACTION["login"]),
            within(session, **work),
            within(leaving, second=ends[leaving], action=ACTION["logout"]),
        ]
    )


def sessions_of(staff: Staff, day: int, rng: np.random.Generator) -> Arrays:
    """Who works when and from where: a working day, and for some a stint in the evening or at the weekend."""
    today, count, user = staff.start + timedelta(day), staff.count, np.arange(staff.count)
    weekday, service = today.weekday(), staff.is_service
    weekly = np.random.default_rng([staff.seed, 2, today.toordinal() - weekday])
    on_leave, on_trip = weekly.random(count) < 0.08, weekly.random(count) < staff.trips
    destination = weekly.integers(0, VISITED_CITIES, count)
    hotel = public_address(destination, weekly)
    # A trip's Monday and Friday are spent in the air.
    about = staff.employed(day) & ~on_leave & ~service & (~on_trip | (0 < weekday < 4))

    works = service | (about & (weekday < 5) & (rng.random(count) < 0.97))
    stays_on = about & (rng.random(count) < staff.overtime)
    begins = np.where(service, 0, staff.begins + rng.normal(0, 0.4, count))
    ends = np.where(service, 24, begins + staff.hours + rng.normal(0, 0.6, count))
    stint = rng.uniform(19.5, 22, count) if weekday < 5 else rng.uniform(9, 19, count)
    at_home = ~service & (rng.random(count) < staff.home_share)
    borrows = ~service & ~at_home & ~on_trip & (rng.random(count) < 0.02)

    city = np.where(on_trip, destination, staff.city)
    midnight = day * DAY - utc_offsets(today)[city]
    away, host = np.where(on_trip, hotel, staff.home_address(user)), staff.own_host(user, day)
    columns = {
        "user": (user, user),
        "city": (city, city),
        "address": (np.where(at_home | on_trip, away, staff.office_address(user)), away),
        "host": (np.where(borrows, rng.integers(0, SHARED_HOSTS, count), host), host),
        "begins": (midnight + begins * HOUR, midnight + stint * HOUR),
        "ends": (midnight + ends * HOUR, midnight + (stint + rng.uniform(0.3, 1.8, count)) * HOUR),
    }
    return {name: np.concatenate([main[works], extra[stays_on]]) for name, (main, extra) in columns.items()}


def work_of(staff: Staff, sessions: Arrays, rng: np.random.Generator) -> tuple[np.ndarray, Arrays]:
    """What is done in the sessions, hour by hour, and the session that each event belongs to."""
    length = sessions["ends"] - sessions["begins"]
    hours = np.ceil(length / HOUR).astype(int)
    session = np.repeat(np.arange(len(hours)), hours)
    elapsed = (np.arange(len(session)) - np.repeat(hours.cumsum() - hours, hours)) * HOUR
    span, user = np.minimum(length[session] - elapsed, HOUR), sessions["user"][session]

    person = ~staff.is_service[user]
    mood = rng.gamma(12, 1 / 12, len(hours))[session] * rng.gamma(4, 1 / 4, len(session))
    lunch = np.where(elapsed == 4 * HOUR, 0.4, 1)
    steady = rng.poisson(staff.pace[user] * span / HOUR * np.where(person, mood * lunch, 1))
    # Now and then someone works through a batch of one task; a service account has its batch at one hour a day.
    has_batch = np.where(person, rng.random(len(session)) < 0.01, elapsed == user % 24 * HOUR)
    batch = rng.poisson(has_batch * staff.pace[user] * np.where(person, rng.gamma(3, 0.5, len(session)), 6))
    task = np.where(person, rng.integers(MIX_STEPS // 8, MIX_STEPS, len(session)), MIX_STEPS - 1)

    every_hour = np.arange(len(session))
    hour = np.concatenate([np.repeat(every_hour, steady), np.repeat(every_hour, batch)])
    step = np.concatenate([rng.integers(0, MIX_STEPS, steady.sum()), np.repeat(task, batch)])
    count, user = len(hour), user[hour]
    shared = person[hour] & (rng.random(count) < 0.15)
    rank = np.where(person[hour], rng.pareto(1.2, count) * 4, rng.integers(0, 5, count)).astype(int)
    number = (rank + staff.favourite[user] * ~shared) % RESOURCES_A_FOLDER
    return session[hour], {
        "second": (sessions["begins"][session] + elapsed)[hour] + rng.random(count) * span[hour],
        "action": staff.actions[user, step],
        "failed": rng.random(count) < 0.008,
        "resource": np.where(shared, len(FOLDERS) - 1, staff.role[user]) * RESOURCES_A_FOLDER + number,
        "size": np.exp(rng.standard_normal(count, np.float32) * np.where(person, 1.1, 0.2)[hour]),
    }
