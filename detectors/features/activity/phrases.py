"""Numbers, spans and log values as an analyst would say them."""

import re
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import lru_cache

from detectors.core.schema import FIELD

LONGEST_VALUE = 64
# Actions that end in one of these nouns read well in the plural ("14 password resets"), unless they begin with a verb.
VERBS = "reset|view|edit|change|export|download|upload|request"
NOUNS = f"{VERBS}|password|key|login|logon|logout|logoff|sign-in|attempt|failure|command|connection|event"
COUNTABLE = re.compile(rf"(?:(?!{VERBS})\w+ ){{0,2}}(?:{NOUNS})")


def number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 or value == round(value) else f"{value:.3g}"


def counted(count: float, noun: str) -> str:
    if count != 1:
        noun = re.sub(r"(?<=[^aeiou])y$", "ie", noun) + ("es" if noun.endswith(("ss", "x", "ch")) else "s")
    return f"{number(count)} {noun}"


def size(count: float) -> str:
    power = min((len(f"{count:.0f}") - 1) // 3, 5)
    return f"{number(count / 1000**power if power else round(count))} {('bytes', 'kB', 'MB', 'GB', 'TB', 'PB')[power]}"


def share(part: float) -> str:
    return f"{part:.0%}" if part >= 0.01 else "under 1%"


def short(value: str) -> str:
    return value if len(value) <= LONGEST_VALUE else f"{value[: LONGEST_VALUE // 2]}…{value[-LONGEST_VALUE // 2 :]}"


def quoted(value: str) -> str:
    return f"“{short(value)}”"


def listed(values: list[str], joint: str = "and") -> str:
    shown = [quoted(value) for value in values[:3]] + ([f"{len(values) - 3:,} more"] if len(values) > 3 else [])
    return shown[0] if len(shown) == 1 else f"{', '.join(shown[:-1])} {joint} {shown[-1]}"


def field(column: str) -> str:
    return short(column.removeprefix(FIELD))


def noun(column: str) -> str:
    return field(column).replace("_", " ")


def times(count: float, action: str, failed: bool = False) -> str:
    """So many of an action: "14 password resets", or "3 “ls” events"."""
    spoken = action.replace("_", " ")
    outcome = (
        "failed " if failed and not re.search(r"(?i)fail|denied|not found|refused|invalid|reject|error", action) else ""
    )
    return counted(count, outcome + (spoken if COUNTABLE.fullmatch(spoken) else f"{quoted(action)} event"))


def moment(local: datetime) -> str:
    return f"{local:%B} {local.day} at {local:%H:%M:%S %Z}"


def window(span: timedelta) -> str:
    return {timedelta(hours=1): "hour", timedelta(days=1): "day"}.get(span, "window")


def duration(span: timedelta) -> str:
    seconds = span.total_seconds()
    for unit, length in (("day", 86400), ("hour", 3600), ("minute", 60)):
        if seconds == length or seconds >= 2 * length:
            return counted(round(seconds / length), unit)
    return counted(round(seconds), "second")


@lru_cache
def within(span: timedelta) -> str:
    return "in " + {"1 hour": "an hour", "1 day": "a day", "1 minute": "a minute"}.get(text := duration(span), text)


def whole(value: float) -> str:
    return number(round(value))


def between(low: float, high: float, amount: Callable[[float], str] = whole) -> str:
    if amount(low) != amount(high):
        return f"{amount(low) if low else 0} to {amount(high)}"
    return amount(high) if high else "none"
