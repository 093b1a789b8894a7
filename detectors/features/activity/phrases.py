"""Numbers, spans and log values as an analyst would say them."""

import re
from datetime import timedelta

LONGEST_VALUE = 80
# Actions that end in one of these read well in the plural: "14 password resets".
COUNTABLE = re.compile(
    r"(?:[a-z]+ ){0,2}(?:password|reset|login|logon|logout|logoff|sign-in|download|upload|export|request|change|"
    r"attempt|failure|view|edit|command|connection|event|action)"
)


def number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 or value == round(value) else f"{value:.3g}"


def counted(count: float, noun: str) -> str:
    if count != 1:
        noun = re.sub(r"(?<=[^aeiou])y$", "ie", noun) + ("es" if noun.endswith(("ss", "x", "ch")) else "s")
    return f"{number(count)} {noun}"


def quoted(value: str) -> str:
    return f"“{value if len(value) <= LONGEST_VALUE else value[: LONGEST_VALUE - 1] + '…'}”"


def times(count: float, action: str) -> str:
    """So many of an action: "14 password resets", or "3 “ls” events"."""
    spoken = action.replace("_", " ")
    return counted(count, spoken if COUNTABLE.fullmatch(spoken) else f"{quoted(action)} event")


def duration(span: timedelta) -> str:
    seconds = span.total_seconds()
    for unit, length in (("day", 86400), ("hour", 3600), ("minute", 60)):
        if seconds == length or seconds >= 2 * length:
            return counted(round(seconds / length), unit)
    return counted(round(seconds), "second")


def within(span: timedelta) -> str:
    return "in " + {"1 hour": "an hour", "1 day": "a day", "1 minute": "a minute"}.get(text := duration(span), text)


def between(low: float, high: float) -> str:
    if low == high:
        return number(high) if high else "none"
    return f"{number(low)} to {number(high)}"
