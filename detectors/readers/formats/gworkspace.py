"""Google Workspace: the Reports API, GAM's CSV and the admin console's CSV."""

import polars as pl

from detectors.readers.columns import col, first, has, named, part, words
from detectors.readers.formats.base import Format

ACTIONS = {
    **dict.fromkeys(("login success", "successful login", "logged in"), "sign-in"),
    **dict.fromkeys(("login failure", "failed login", "failed to login", "failed to log in"), "failed sign-in"),
    **dict.fromkeys(("create user", "user creation"), "account created"),
    **dict.fromkeys(("grant admin privilege", "assign role", "role assign"), "privilege granted"),
    "2sv disable": "second factor removed",
    **dict.fromkeys(("logout", "logged out"), "sign-out"),
}


def of_first_event(path: str) -> pl.Expr:
    """`events` is a list, whose first is the one that was asked for; some shippers make it an object."""
    return col("events").str.json_path_match("$[0]" + path)


TITLE = "[?(@.name == 'doc_title')].value"
# The older console says who did what in one sentence.
SENTENCE = " (logged in|failed to log ?in|logged out)"
name = words(
    first(of_first_event(".name"), "events.name", "name", "Event", "Event Name", part("Event Description", SENTENCE))
)
action = first(named(name, ACTIONS), name)
user = first(
    "actor.email", "Actor", "User", "actor.key", "actor.profileId", part("Event Description", "^(.+?)" + SENTENCE)
)
title = first(of_first_event(".parameters" + TITLE), col("events.parameters").str.json_path_match("$" + TITLE))

FORMATS = [
    Format(
        "gworkspace",
        "Google Workspace audit log",
        marks=(
            ("id.time", "id.applicationName"),
            ("Date", "Event", "Description", "Actor"),
            ("Date", "Event", "Description", "User", "IP address"),
            ("Date", "Event", "Document ID", "Actor"),
            ("Date", "Event Description", "IP Address"),
        ),
        steps=({"deed": action},),
        time=first("id.time", "Date"),
        entity=first(user, "ipAddress"),
        action=first("deed", "Event Description"),
        failed=pl.when(has("deed", "sign-in$")).then(has("deed", "^failed")),
        standby="application",
        sensitive={"account created", "privilege granted", "second factor removed"},
        categories={
            "address": "ipAddress",
            "account": pl.when(has("deed", "sign-in$")).then(user),
            "country": "networkInfo.regionCode",
            "application": "id.applicationName",
            "resource": first(title, "doc_title", "Title"),
        },
    )
]
