"""Okta's System Log, from the API or as the admin console's CSV."""

import polars as pl

from detectors.readers.columns import col, first, has, named, with_outcome, words
from detectors.readers.formats.base import Format, by_id

ACTIONS = {
    "user.session.start": "sign-in",
    "user.session.end": "sign-out",
    "user.authentication.sso": "app sign-in",
    "user.authentication.auth_via_mfa": "second factor",
    "user.lifecycle.create": "account created",
    "user.account.lock": "account locked",
    "user.account.privilege.grant": "privilege granted",
    "group.privilege.grant": "privilege granted",
    "user.mfa.factor.deactivate": "second factor removed",
    "user.mfa.factor.reset_all": "second factor removed",
    "system.api_token.create": "API token created",
}
failed = has("outcome.result", "(?i)^(FAILURE|DENY)$")
user = first("actor.alternateId", "actor.displayName")
time = first("published", "timestamp")

FORMATS = [
    Format(
        "okta",
        "Okta System Log",
        marks=(("eventType", "actor.alternateId"), ("eventType", "published", "uuid")),
        time=time,
        utc=True,
        entity=first(pl.when(col("actor.id").ne_missing("unknown")).then(user), "client.ipAddress", user),
        action=with_outcome(first(named("eventType", ACTIONS), words("eventType")), failed),
        failed=failed,
        sensitive={"account created", "privilege granted", "second factor removed", "API token created"},
        categories={
            "address": "client.ipAddress",
            "account": pl.when(col("eventType") == "user.session.start").then(user),
            "country": "client.geographicalContext.country",
            "user agent": "client.userAgent.rawUserAgent",
            "network": "securityContext.asOrg",
            "resource": first(col("target").str.json_path_match("$[0].displayName"), "target0.displayName"),
        },
        numbers={
            "latitude": "client.geographicalContext.geolocation.lat",
            "longitude": "client.geographicalContext.geolocation.lon",
        },
        identity=by_id("uuid", time, "eventType"),
        has_ids=True,
    )
]
