"""The Kubernetes API server's audit log."""

from detectors.readers.columns import col, first, has, joined, number, part, with_outcome
from detectors.readers.formats.base import Format, by_id

failed = number("responseStatus.code") >= 400
thing = joined("objectRef.resource", "objectRef.subresource", between="/")
user = first("user.username").replace("system:anonymous", None)
# A request with bad credentials is logged only once, as ResponseStarted.
turned_away = first("user.username").is_null() & col("responseStatus.code").eq_missing("401")

FORMATS = [
    Format(
        "k8s",
        "Kubernetes audit log",
        marks=(("auditID", "verb"), ("requestURI", "verb", "stage")),
        time=first("requestReceivedTimestamp", "timestamp", "stageTimestamp", "metadata.creationTimestamp"),
        entity=first(user, part("sourceIPs", r'([^\[\]", ]+)')),
        action=with_outcome(joined("verb", thing), failed),
        failed=failed,
        # A request is logged at each of its stages, and counts at the last.
        context=col("stage").is_in(["RequestReceived", "ResponseStarted"]) & ~turned_away,
        standby="stage",
        sensitive=has("verb", "^(create|update|patch)$") & (thing == "clusterrolebindings") & ~failed.fill_null(False),
        categories={
            "address": part("sourceIPs", r'([^\[\]", ]+)'),
            "user agent": "userAgent",
            "namespace": "objectRef.namespace",
            "acting as": "impersonatedUser.username",
        },
        spares={"stage": "stage"},
        identity=by_id("auditID", "stage", "requestURI"),
        has_ids=True,
    )
]
