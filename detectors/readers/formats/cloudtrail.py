"""AWS CloudTrail: as delivered to S3, from LookupEvents, and the console's CSV."""

import polars as pl

from detectors.readers.columns import col, first, has, part, with_outcome, words
from detectors.readers.formats.base import Format, by_id

failed = first("errorCode").is_not_null() | (col("responseElements.ConsoleLogin") == "Failure").fill_null(False)
signs_in = col("eventName") == "ConsoleLogin"
# A person's session is named after them; a machine's is named anew each time, so its role is the actor.
arn = first("userIdentity.arn", part("userIdentity", r'\barn(?:=|": ?")([^,"}]+)'))  # Athena's CSV has it in one cell
session = first(part(arn, r":assumed-role/[^/]+/(.*@.*)"), part(arn, r"/AWSReservedSSO_[^/]+/(.*)"))
role = first("userIdentity.sessionContext.sessionIssuer.userName", part(arn, r":assumed-role/([^/]+)"))
name = first("userIdentity.userName", "userName", part(arn, r":user/(?:.*/)?(.*)"), "userIdentity.onBehalfOf.userId")
name = name.replace("HIDDEN_DUE_TO_SECURITY_REASONS", None)
root = pl.when((col("userIdentity.type") == "Root") | arn.str.ends_with(":root")).then(pl.lit("root"))

FORMATS = [
    Format(
        "cloudtrail",
        "AWS CloudTrail",
        marks=(("eventTime", "eventSource", "eventName"),),
        time="eventTime",
        utc=True,
        entity=first(
            session, role, root, name, "userIdentity.invokedBy", "userIdentity.principalId", "sourceIPAddress"
        ),
        action=with_outcome(words("eventName"), failed),
        failed=failed,
        sensitive=~failed
        & has(
            "eventName",
            r"^(StopLogging|DeleteTrail|UpdateTrail|PutEventSelectors|DeleteFlowLogs|DeleteDetector|CreateUser"
            r"|CreateLoginProfile|CreateAccessKey|(Attach|Put)(User|Group)Policy|AddUserToGroup|DeactivateMFADevice)$",
        ),
        categories={
            "address": "sourceIPAddress",
            "account": pl.when(signs_in).then(first(session, root, name)),
            "user agent": "userAgent",
            "service": "eventSource",
            "region": "awsRegion",
            "resource": "requestParameters.bucketName",
        },
        identity=by_id("eventID", "eventTime", "eventName"),
        has_ids=True,
    )
]
