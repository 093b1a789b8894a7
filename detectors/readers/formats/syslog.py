"""Syslog and auth logs (RFC 3164, rsyslog's ISO times, RFC 5424), and journald's JSON."""

from detectors.readers.columns import first
from detectors.readers.formats.base import Format
from detectors.readers.formats.unix_messages import unix_declaration
from detectors.readers.parsers.pattern import Pattern

BSD_TIME = r"(?:\d{4} )?[A-Za-z]{3} +\d\d?(?: \d{4})? \d\d?:\d\d:\d\d(?:\.\d+)?(?: \d{4})?"
ISO_TIME = r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d[\d.]*(?:Z|[+-][\d:]+)?"
OTHER_TIME = (  # of journalctl's short-full and short-unix, and of other templates
    r"(?:[A-Z][a-z]{2} )?\d{4}-\d\d-\d\d \d\d:\d\d:\d\d[\d.]*(?:[+-][\d:]+| [A-Z]{3,4}| [+-]\d+)?|\d{10}\.\d{6}"
)
HEADER = rf"(?:<\d+>)?(?:{BSD_TIME}|{ISO_TIME}) \S+ "  # as it stands before the lines of other formats
TAG = r"(?P<program>[^\s:\[]*)(?:\[[^\]]*\])?:"

SYSLOG = Pattern(
    patterns=(
        r"^(?P<time>[A-Z][a-z][a-z] [ 0-9][0-9] [0-9:]{8}|[0-9-]{10}T[0-9:.+Z-]+) (?P<host>[A-Za-z][^ :]*) "
        r"(?P<program>[^ :\[]*)(?:\[[0-9]*\])?: (?P<message>.*)",
        rf"^(?:<\d+>)?(?P<time>(?:[A-Z][a-z][a-z] )?{BSD_TIME}|{ISO_TIME}) +(?:<\w+\.\w+> )?"
        rf"(?:(?P<host>\S*[^\s:]) +(?:[a-z0-9]+\.[a-z]+ )?)?{TAG}(?P<message>.*)",
        rf"^(?:<\d+>)?1 (?P<time>{ISO_TIME}) (?P<host>\S+) (?P<program>\S+) \S+ \S+ (?:-|(?:\[(?:[^\]\\]|\\.)*\])+)"
        r"\s?\x{feff}?(?P<message>.*)",
        # Any application may begin its lines with such a time, so more must look like syslog.
        rf"^(?P<time>{OTHER_TIME}) (?P<host>\S*[a-z0-9]\S*) "
        r"(?:(?P<program>[^\s:\[]+)\[\d+\]|kernel|sudo|su): (?P<message>.*)",
        rf"^(?:<\d+>)?(?P<time>{BSD_TIME}):? +(?P<host>\S+) ?(?P<message>.*)",
    ),
    ignored=r"^-- (?:Logs begin|Journal begins|Boot|Reboot|No entries)",
)

FORMATS = [
    Format("authlog", "Syslog or auth log", text=SYSLOG, time="time", **unix_declaration("host", "program", "message")),
    Format(
        "journald",
        "systemd journal",
        marks=(("__REALTIME_TIMESTAMP",),),
        time="__REALTIME_TIMESTAMP",
        **unix_declaration("_HOSTNAME", first("SYSLOG_IDENTIFIER", "_COMM", "_TRANSPORT"), "MESSAGE"),
    ),
]
