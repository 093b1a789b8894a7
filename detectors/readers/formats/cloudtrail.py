"""AWS CloudTrail: as delivered to S3, from LookupEvents, and the console's CSV."""

import polars as pl

from detectors.readers.columns import col, first, has, part, with_outcome, words
from detectors.readers.formats.base import Format, by_id

# Failed sign-ins have no error code. Athena's CSV has each object in one cell.
verdict = first("responseElements.ConsoleLogin", "serviceEventDetails.CredentialVerification", "serviceEventDetails")
failed = first("errorCode", "errorMessage").is_not_null() | has(verdict, '^Failure$|: ?"Failure"').fill_null(False)
signs_in = col("eventName") == "ConsoleLogin"


def in_identity(key: str) -> pl.Expr:
    return first(f"userIdentity.{key}", part("userIdentity", rf'(?i)\b{key}(?:=|": ?")([^,"}}]+)'))


# A person's session is named after them; a machine's is named anew each time, so its role is the actor.
arn = in_identity("arn")
session = first(part(arn, r":assumed-role/[^/]+/(.*@.*)"), part(arn, r"/AWSReservedSSO_[^/]+/(.*)"))
role = first("userIdentity.sessionContext.sessionIssuer.userName", part(arn, r":assumed-role/([^/]+)"))
name = first(in_identity("userName"), "userName", part(arn, r":user/(?:.*/)?(.*)"), "userIdentity.onBehalfOf.userId")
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
