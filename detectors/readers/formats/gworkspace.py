"""Google Workspace: the Reports API, GAM's CSV and the admin console's CSV."""

import polars as pl

from detectors.readers.columns import col, first, has, named, part, with_outcome, words
from detectors.readers.formats.base import Format

ACTIONS = {
    **dict.fromkeys(("login success", "successful login", "logged in"), "sign-in"),
    **dict.fromkeys(("login failure", "failed login", "failed to login", "failed to log in"), "failed sign-in"),
    **dict.fromkeys(("create user", "user creation"), "account created"),
    **dict.fromkeys(("grant admin privilege", "assign role", "role assign"), "privilege granted"),
    **dict.fromkeys(("2sv disable", "turn off 2 step verification"), "second factor removed"),
    **dict.fromkeys(("logout", "logged out"), "sign-out"),
}


def of_first_event(path: str) -> pl.Expr:
    """`events` is a list, whose first is the one that was asked for; some shippers make it an object."""
    return col("events").str.json_path_match("$[0]" + path)


def parameter(name: str) -> pl.Expr:
    """GAM gives each a column."""
    path = f"[?(@.name == '{name}')].value"
    return first(of_first_event(".parameters" + path), col("events.parameters").str.json_path_match("$" + path), name)


NO_PROFILE = "105250506097979753968"  # Google's stand-in for any actor without one
# The older console says who did what in one sentence.
SENTENCE = " (logged in|failed to log ?in|logged out)"
name = words(
    first(of_first_event(".name"), "events.name", "name", "Event", "Event Name", part("Event Description", SENTENCE))
)
action = first(named(name, ACTIONS), name)
user = first(
    "actor.email",
    "Actor",
    "User",
    parameter("affected_email_address"),  # of a warning, whose actor is Google
    "actor.key",
    col("actor.profileId").replace(NO_PROFILE, None),
    part("Event Description", "^(.+?)" + SENTENCE),
)
challenge_failed = has(parameter("login_challenge_status"), "(?i)fail|incorrect")
failed = pl.when(has("deed", "sign-in$")).then(has("deed", "^failed")).when(challenge_failed).then(True)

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
        steps=({"deed": action, "who": user},),
        time=first("id.time", "Date"),
        entity=first("who", "ipAddress"),
        action=with_outcome(first("deed", "Event Description"), failed),
        failed=failed,
        standby="application",
        sensitive={"account created", "privilege granted", "second factor removed"},
        categories={
            "address": "ipAddress",
            "account": pl.when(has("deed", "sign-in$")).then(col("who")),
            "country": "networkInfo.regionCode",
            "application": "id.applicationName",
            "resource": first(parameter("doc_title"), "Title"),
        },
    )
]
