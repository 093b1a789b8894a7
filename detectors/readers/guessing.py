"""Complete the mapping of a plain table from its columns' names and first values."""

import re
from dataclasses import dataclass, replace
from functools import cached_property

import polars as pl

from detectors.core.words import Kind
from detectors.readers.clock import SPREADSHEET_DAYS
from detectors.readers.columns import key_of, per_value, tidy
from detectors.readers.mapping import NAMED_CATEGORIES, NAMED_NUMBERS, Mapping
from detectors.readers.numbers import MISSING, as_numbers
from detectors.readers.time_layouts import layout_of
from detectors.readers.vocabulary import CODE, COUNTER, ranked

DATE_AND_TIME = " + "  # joins the names of a date column and a time column that are read as one


@dataclass
class Profile:
    """What a column's first values look like."""

    name: str
    texts: pl.Series
    decimal_comma: bool

    @cached_property
    def values(self) -> pl.Series:
        return per_value(self.texts, tidy).drop_nulls()

    @cached_property
    def distinct(self) -> int:
        return self.values.n_unique()

    @cached_property
    def numbers(self) -> pl.Series | None:
        values = self.values.filter(~self.values.str.contains(MISSING))
        numbers = as_numbers(values, self.decimal_comma).drop_nulls()
        return numbers if len(numbers) > 0.9 * len(values) or len(numbers) == len(values) - 1 > 2 else None

    @cached_property
    def is_time(self) -> bool:
        if self.numbers is None:
            examples = self.values.gather_every(len(self.values) // 20 + 1)
            return sum(layout_of(text) is not None for text in examples) > len(examples) / 2 or self.matches(
                r"^/Date\("
            )
        lower = self.name.lower()
        if not (ranked("time", [self.name]) or lower.endswith(("timestamp", "_at", "date", "epoch", "time_ms"))):
            return False
        return self.numbers.is_between(*SPREADSHEET_DAYS).all() or (self.numbers > 1.9e7).sum() > len(self.numbers) / 2

    @property
    def repeats(self) -> bool:
        """Whether it could be a category. Few rows cannot show that, so there only its looks count."""
        if len(self.values) >= 50:
            return self.distinct <= len(self.values) * (0.3 if self.matches(r"(\S+ ){5}") else 0.8)
        return self.distinct < len(self.values) or not self.matches(r"(\S+ ){4}|[0-9a-fA-F-]{16}")

    @property
    def is_counter(self) -> bool:
        named = COUNTER.fullmatch(key_of(self.name)) and self.distinct > 0.9 * len(self.values)
        if not named or self.numbers is None:
            return bool(named) and key_of(self.name) != "column1"
        return (self.numbers % 1 == 0).all() and (key_of(self.name) != "column1" or self.numbers.is_sorted())

    def matches(self, pattern: str) -> bool:
        return self.values.str.contains(pattern).sum() > len(self.values) / 2


def guess(given: Mapping, profiles: dict[str, Profile]) -> Mapping:
    """Whatever `given` says stands."""
    taken = {given.time, given.entity, given.action, *given.roles}
    free = {
        name: each for name, each in profiles.items() if name not in taken and len(each.values) and not each.is_counter
    }
    time = given.time or time_of(free)
    for name in [name for name, each in free.items() if each.is_time or name in (time or "").split(DATE_AND_TIME)]:
        del free[name]
    kind = given.kind or kind_of(given, time, free)

    def choose(*meanings: str) -> str | None:
        found = next((name for meaning in meanings for name in ranked(meaning, list(free))), None)
        return free.pop(found).name if found else None

    def choose_unnamed(most_varied: bool) -> str | None:
        names = [name for name, each in free.items() if each.repeats and (each.numbers is None or kind is Kind.TRACES)]
        names.sort(key=lambda name: free[name].distinct * (-1 if most_varied else 1))
        return free.pop(names[0]).name if names else None

    entity, action = given.entity, given.action
    if kind is Kind.TRACES:
        entity, action = entity or choose("trace", "entity"), action or choose("call", "action")
        entity = entity or (free.pop(next(iter(free))).name if free else None)
        action = action or choose_unnamed(most_varied=False)
    elif kind is Kind.RECORDS:
        entity, action = entity or choose("entity", "address"), None
    else:
        entity, action = entity or choose("entity"), action or choose("action", "call")
        entity = entity or choose("address", "host") or choose_unnamed(most_varied=True)
        if not action:
            watched = {
                name
                for role in (*NAMED_CATEGORIES, "outcome")
                if role != "account"
                for name in ranked(role, list(free))
            }
            outcome = ranked("outcome", list(free))
            free = {name: each for name, each in free.items() if name not in watched}
            action = choose_unnamed(most_varied=False) or next(iter(outcome), None)
    used = {time, entity, action, *(time or "").split(DATE_AND_TIME)}
    rest = {name: each for name, each in profiles.items() if name not in used}
    return replace(given, kind=kind, time=time, entity=entity, action=action, roles=roles_of(rest, kind, given.roles))


def time_of(free: dict[str, Profile]) -> str | None:
    times = [name for name, each in free.items() if each.is_time]
    times = list(dict.fromkeys(ranked("time", times) + times))
    clocks = [name for name, each in free.items() if each.matches(r"(?i)^\d\d?:\d\d[\d:.,]*\s?([AP]M)?$")]
    days = [
        name for name in times if free[name].numbers is None and not free[name].matches(r":(0?[1-9]|[1-9]\d)|[1-9]0?:")
    ]
    if days and clocks and days == times:
        return days[0] + DATE_AND_TIME + (ranked("time", clocks) + clocks)[0]
    # Beside a user, a column that is called the time is the time, and its faults are worth a message.
    called = ranked("time", list(free)) if ranked("entity", list(free)) else []
    return next(iter([name for name in times if name not in days] + times + called), None)


def kind_of(given: Mapping, time: str | None, free: dict[str, Profile]) -> Kind:
    names = [*free, *filter(None, (given.entity, given.action))]
    texts = [name for name, each in free.items() if each.numbers is None and each.repeats]

    def has(meaning: str) -> bool:
        return bool(ranked(meaning, names))

    if has("trace") and has("call") and not has("entity"):
        return Kind.TRACES
    if not time:
        named = (given.entity or has("trace") or has("entity")) and (given.action or has("action") or has("call"))
        return Kind.TRACES if len(names) <= 3 and (named or len(names) == len(texts) == 2) else Kind.RECORDS
    if given.entity or has("entity"):
        return Kind.ACTIVITY
    if has("address") and has("destination"):
        return Kind.RECORDS
    return Kind.ACTIVITY if has("address") or (texts and len(texts) * 3 >= len(free)) else Kind.RECORDS


def roles_of(profiles: dict[str, Profile], kind: Kind, given: dict[str, str]) -> dict[str, str]:
    roles = {name: given[name] for name in profiles if name in given}
    meanings = {"destination": "host"} if kind is Kind.RECORDS else {}
    meanings |= {role: role for role in (*NAMED_CATEGORIES, *NAMED_NUMBERS, "outcome") if role != "account"}
    for meaning, role in meanings.items():
        for name in ranked(meaning, [name for name in profiles if name not in roles]):
            numeric = profiles[name].numbers is not None
            fits = (
                numeric
                if role in NAMED_NUMBERS
                else not numeric or role in ("port", "outcome") or kind is Kind.ACTIVITY
            )
            if fits and role not in roles.values() and kind is not Kind.TRACES:
                roles[name] = role
    return {name: roles.get(name) or role_of(profile, kind) for name, profile in profiles.items()}


def role_of(profile: Profile, kind: Kind) -> str:
    unnamed_and_empty = profile.name.startswith("column ") and not len(profile.values)
    if kind is Kind.TRACES or unnamed_and_empty or profile.is_time or ranked("source port", [profile.name]):
        return "ignore"
    if profile.is_counter or profile.matches(r"^\d\d?:\d\d:\d\d"):
        return "ignore"
    if profile.numbers is not None and not (CODE.search(profile.name) and (profile.numbers % 1 == 0).all()):
        return "number"
    per_session = kind is Kind.ACTIVITY and re.search(
        r"(session|request|trace|correlation|transaction)id$|^pid$", key_of(profile.name)
    )
    return "category" if profile.repeats and not per_session else "ignore"
