"""Work out the strftime layout of one written time, so that polars can parse all that are like it."""

import re
from dataclasses import dataclass
from datetime import timedelta

MONTHS = re.findall(r"\w+", "january february march april may june july august september october november december")
WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
WORDS = (
    dict.fromkeys(MONTHS, "%B")
    | dict.fromkeys(WEEKDAYS, "%A")
    | {month[:3]: "%b" for month in MONTHS}
    | {weekday[:3]: "%a" for weekday in WEEKDAYS}
)
FILLERS = {"t", "at", "of", "st", "nd", "rd", "th", "uhr"}
# Only abbreviations with one meaning in practice. Any other is read in the source's zone.
ZONES = {"z": 0, "utc": 0, "gmt": 0, "wet": 0, "west": 1, "bst": 1, "cet": 1, "cest": 2, "eet": 2, "eest": 3, "msk": 3}
ZONES |= {"est": -5, "edt": -4, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7, "jst": 9, "aest": 10, "aedt": 11}

CLOCK = re.compile(
    r"(?:(?<!\d)|(?<=\dT))\d\d?(?P<colon>:|(?<= \d\d)\.(?=\d\d\.\d\d(?!\d)))\d\d(?P<seconds>(?P=colon)\d\d)?"
    r"(?P<fraction>[.,]\d+)?(?P<noon>\s?[AP]M)?",
    re.IGNORECASE,
)
COMPACT = re.compile(r"(?:19|20)\d{6}(?:(?P<between>[T _-]?)\d{4}(?P<seconds>\d\d)?(?P<fraction>\.\d+)?)?(?![\d:.])")
OFFSET = re.compile(
    r"\s?(?:UTC|GMT)?(?P<sign>[+-])(?P<hours>\d\d?):?(?P<minutes>\d\d)?(?!\d)(?: ?[(\[].*[)\]]| [A-Z]+)?"
)


@dataclass(frozen=True)
class TimeLayout:
    layout: str  # {0} and {1} stand for day and month, where only their order can tell them apart
    offset: timedelta | None  # the zone is matched as plain text, which is several times as fast

    @property
    def has_year(self) -> bool:
        return "%y" in self.layout.lower()

    @property
    def needs_order(self) -> bool:
        return "{0}" in self.layout

    def strftime(self, day_first: bool) -> str:
        return self.layout.format(*(("%d", "%m") if day_first else ("%m", "%d")))


def layout_of(text: str) -> TimeLayout | None:
    if len(text) > 80 or re.search(r"[%{}]", text):
        return None
    if (clock := COMPACT.match(text)) and not CLOCK.search(text):
        before, layout = "", "%Y%m%d" + ("" if clock["between"] is None else clock["between"] + "%H%M")
        layout += "%S" * bool(clock["seconds"]) + fraction_of(clock)
    elif clock := CLOCK.search(text):
        before, noon, colon = text[: clock.start()], clock["noon"], clock["colon"]
        layout = f"{'%I' if noon else '%H'}{colon}%M" + f"{colon}%S" * bool(clock["seconds"]) + fraction_of(clock)
        layout += noon[:-2] + "%p" if noon else ""
    else:
        before, layout = text, ""
    after, offset = text[clock.end() :] if clock else "", None
    if zone := OFFSET.match(after):
        offset = timedelta(hours=int(zone["hours"]), minutes=int(zone["minutes"] or 0)) * int(zone["sign"] + "1")
    elif (zone := re.match(r"\s?([A-Z]{1,5})\b", after, re.IGNORECASE)) and zone[1].lower() not in WORDS:
        offset = timedelta(hours=ZONES[zone[1].lower()]) if zone[1].lower() in ZONES else None
    else:
        zone = None
    around = f"{before}\0{after[zone.end() :] if zone else after}"
    date = around if layout.startswith("%Y") and around == "\0" else date_layout(around)
    return TimeLayout(date.replace("\0", layout + (zone[0] if zone else "")), offset) if date else None


def fraction_of(clock: re.Match[str]) -> str:
    if not (fraction := clock["fraction"]):
        return ""
    return f"{fraction[0]}%{len(fraction) - 1}f" if len(fraction) - 1 in (3, 6, 9) else "%.f"


def date_layout(text: str) -> str | None:
    words = [word.lower() for word in re.findall(r"[^\W\d_]+", text)]
    if not all(word in WORDS or word in FILLERS for word in words):
        return None
    long = tuple(len(digits) > 2 for digits in re.findall(r"\d+", text))
    if any(WORDS.get(word) in ("%b", "%B") for word in words):
        orders = {(0,): "%d", (0, 0): "%d %y", (0, 1): "%d %Y", (1, 0): "%Y %d"}
    else:
        # Nobody who writes dots puts the month first.
        pair = "%d %m" if re.search(r"\d\. ?\d\d?\.", text) else "{0} {1}"
        orders = {(1,): "%Y%m%d", (1, 0, 0): "%Y %m %d", (0, 0, 1): f"{pair} %Y", (0, 0, 0): f"{pair} %y"}
    if long not in orders or (orders[long] == "%Y%m%d" and not re.search(r"\d{8}", text)):
        return None
    numbers = iter(orders[long].split())
    return re.sub(
        r"(\d+)|[^\W\d_]+", lambda token: next(numbers) if token[1] else WORDS.get(token[0].lower(), token[0]), text
    )
