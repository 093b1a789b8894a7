"""GitHub's audit log: the REST API, streaming, and the JSON and CSV exports."""

from detectors.readers.columns import first, has, words
from detectors.readers.formats.base import Format, by_id

TIMES = ("@timestamp", "created_at")
time = first(*TIMES)

FORMATS = [
    Format(
        "github",
        "GitHub audit log",
        marks=(
            ("action", "_document_id"),
            ("action", "actor", "actor_location.country_code"),
            *(("action", "actor", time, owner) for time in TIMES for owner in ("org", "repo", "business")),
        ),
        time=time,
        entity="actor",
        action=words("action"),
        failed=has("action", r"failed"),
        standby="resource",
        sensitive=has(
            "action",
            r"^(org\.(add|update)_member|business\.add_admin|(org|business)\.disable_(two_factor_requirement|saml|oidc)"
            r"|audit_log_streaming\.(destroy|update)|repo\.(access|transfer)|protected_branch\.destroy)$",
        ),
        categories={
            "address": "actor_ip",
            "country": "actor_location.country_code",
            "user agent": "user_agent",
            "resource": first("repo", "repository", "org", "business"),
        },
        identity=by_id("_document_id", time, "action"),
        has_ids=True,
    )
]
