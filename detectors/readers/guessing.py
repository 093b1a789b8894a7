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

SPARSE_FIELDS = 100  # past this many fields, one that is seldom filled is not watched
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
        if values.str.contains("[A-DF-Za-df-z]").sum() > max(1, 0.1 * len(values)):
            return None  # which spares trying each spelling of a number on words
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
        if not (ranked("time", [self.name], loosely=True) or lower.endswith(("_at", "epoch"))):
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
        if key_of(self.name) == "uid" and self.numbers is None:  # a user's, or in network logs a connection's
            return self.distinct == len(self.values) >= 10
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
    halves = (time or "").split(DATE_AND_TIME)
    free = {name: each for name, each in free.items() if not each.is_time and name not in halves}
    kind = given.kind or kind_of(given, time, free)
    entity, action = actor_and_action(given, kind, free)
    rest = {name: each for name, each in profiles.items() if name not in (time, entity, action, *halves)}
    return replace(given, kind=kind, time=time, entity=entity, action=action, roles=roles_of(rest, kind, given.roles))


def actor_and_action(given: Mapping, kind: Kind, free: dict[str, Profile]) -> tuple[str | None, str | None]:
    def named(*meanings: str, loosely: bool = False) -> list[str]:
        names = [name for name, each in free.items() if not loosely or (each.numbers is None or CODE.search(name))]
        return [name for meaning in meanings for name in ranked(meaning, names, loosely)]

    def likeliest(*names: str | None, unless: str | None = None) -> str | None:
        return next((name for name in names if name and name != unless), None)

    if kind is Kind.RECORDS:
        return likeliest(given.entity, *named("entity", "address", "host")), None
    if kind is Kind.TRACES:
        action = likeliest(given.action, *named("call", "action"))
        entity = likeliest(given.entity, *named("trace", "entity"), *free, unless=action)
        return entity, action or likeliest(*free, unless=entity)
    fields = named("outcome", *(role for role in NAMED_CATEGORIES if role != "account"))
    # With no name to go by, there are more actors than actions.
    others = [name for name, each in free.items() if each.repeats and each.numbers is None and name not in fields]
    others = [name for name in others if not free[name].matches(r"(?i)^(true|false|yes|no)$")]
    others.sort(key=lambda name: -free[name].distinct)
    action = likeliest(given.action, *named("action", "call"))
    actors = [*named("entity"), *named("entity", loosely=True), *named("address", "host", loosely=True), *others]
    actors = [name for name in actors if not free[name].matches(r"^[\w -]+/\d+\.\d")]  # an "agent" may be a browser
    entity = likeliest(given.entity, *actors, unless=action)
    # Beside an outcome, many unnamed columns are more likely to describe one sort of event than to name it.
    others = [] if named("outcome") and len(set(others) - {entity}) > 2 else others
    actions = [name for name in named("action", loosely=True) if free[name].repeats]
    return entity, action or likeliest(*actions, *reversed(others), unless=entity)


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
        for name in ranked(meaning, [name for name in profiles if name not in roles], loosely=True):
            numeric = profiles[name].numbers is not None
            fits = (
                numeric
                if role in NAMED_NUMBERS
                else not numeric or role in ("port", "outcome") or kind is Kind.ACTIVITY
            )
            if fits and role not in roles.values() and kind is not Kind.TRACES:
                roles[name] = role
    # Keys that are data make columns without end, nearly all empty, and each would cost memory in every row.
    for name in sorted(profiles, key=lambda name: -profiles[name].texts.count())[SPARSE_FIELDS:]:
        if profiles[name].texts.count() < len(profiles[name].texts) / 10:
            roles.setdefault(name, "ignore")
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
