"""Entra sign-ins (Graph, diagnostic settings, Log Analytics, the portal's CSV) and the Microsoft 365 audit log."""

import polars as pl

from detectors.readers.columns import address_of, col, first, has, named, part, with_outcome, words
from detectors.readers.formats.base import Format, by_id

NO_SUCH_ACCOUNT = "50034"
# A step on the way to a sign-in, such as a prompt for the second factor, and no failure.
INTERRUPTS = [
    str(code) for code in (16000, 50058, 50072, 50074, 50076, 50079, 50097, 50125, 50127, 50140, 50199, 65001)
]
INTERRUPT_NAMES = (  # of those codes, for records that have no number
    r"Interrupt$|^(UserStrongAuth\w+|DeviceAuthentication)Required$"
    r"|^(UserInformationNotProvided|BrokerAppNotInstalled|DelegationDoesNotExist)$"
)

code = first("status.errorCode", "Sign-in error code", "resultType", part("status", r'"errorCode": ?(\d+)'))
interrupted = (code.is_in(INTERRUPTS) | (col("status") == "Interrupted")).fill_null(False)
refused = pl.when(~interrupted).then(pl.coalesce(code != "0", has("status", "(?i)fail")))
user = first("userPrincipalName", "Username", "servicePrincipalName", "userDisplayName", "User", "identity")
address = address_of(first("ipAddress", "callerIpAddress"))
time = first("createdDateTime", "Date (UTC)", "time", "TimeGenerated", "TimeGenerated [UTC]", "Date")


def coordinate(name: str) -> pl.Expr:
    """Log Analytics has them in LocationDetails, which its CSV holds in one cell."""
    in_cell = part("LocationDetails", rf'"{name}": ?(-?[\d.]+)')
    return first(f"location.geoCoordinates.{name}", f"LocationDetails.geoCoordinates.{name}", in_cell)


ENTRA = Format(
    "entra",
    "Microsoft Entra sign-ins",
    marks=(
        ("userPrincipalName", "appDisplayName"),
        ("createdDateTime", "status.errorCode"),
        ("createdDateTime", "userPrincipalName"),
        ("ResultType", "userPrincipalName", "ipAddress"),
        ("Request ID", "IP address", "Sign-in error code"),
        ("Date (UTC)", "IP address", "Status"),
    ),
    time=time,
    utc=True,
    entity=first(pl.when(code == NO_SUCH_ACCOUNT).then(address), user, address),
    action=pl.when(interrupted).then(pl.lit("interrupted sign-in")).otherwise(with_outcome(pl.lit("sign-in"), refused)),
    failed=refused,
    categories={
        "address": address,
        "account": user,
        "country": first("location.countryOrRegion", part("location", r"\b([A-Z]{2})$"), "country"),
        "user agent": first("userAgent", "deviceDetail.browser", "Browser"),
        "application": first("appDisplayName", "Application"),
        "client": first("clientAppUsed", "Client app"),
        "host": "deviceDetail.displayName",
    },
    numbers={"latitude": coordinate("latitude"), "longitude": coordinate("longitude")},
    # One request can leave several records, which differ in their result or address.
    identity=by_id(first("id", "Request ID"), time, code, user, first("callerIpAddress", address)),
    has_ids=True,
)

ACTIONS = {
    "UserLoggedIn": "sign-in",
    "UserLoginFailed": "failed sign-in",
    "Add user.": "account created",
    "Add member to role.": "privilege granted",
    "Add-RoleGroupMember": "privilege granted",
    "Add-MailboxPermission": "mailbox access granted",
    "Set-AdminAuditLogConfig": "audit policy changed",
    "Set-MailboxAuditBypassAssociation": "audit policy changed",
    "Disable Strong Authentication.": "second factor removed",
    "New-InboxRule": "inbox rule created",
}
operation = first("Operation", "Operations")
# For a sign-in, ResultStatus says only that the request was handled.
failed = (operation == "UserLoginFailed") | has("ResultStatus", "(?i)^(fail|false)").fill_null(False)
# Older records call a wrong password UserLoggedIn too.
failed |= first("LogonError").replace("None", None).is_not_null()
error = first("ErrorNumber", "ErrorCode")
prompted = failed & (error.is_in(INTERRUPTS) | has("LogonError", INTERRUPT_NAMES)).fill_null(False)
actor = first("UserId", "UserIds").replace("Not Available", None)
client = address_of(first("ClientIP", "ClientIPAddress", "ActorIpAddress"))
unknown = (col("LogonError") == "UserAccountNotFound") | (error == NO_SUCH_ACCOUNT)
agent = col("ExtendedProperties").str.json_path_match("$[?(@.Name == 'UserAgent')].Value")

M365 = Format(
    "m365",
    "Microsoft 365 audit log",
    marks=(
        ("CreationTime", "Operation", "UserId"),
        ("CreationTime", "Operation", "Workload"),
        ("CreationDate", "Operations", "UserIds"),
        ("CreationDate", "Operation", "UserId"),
        ("OfficeWorkload", "Operation", "UserId"),
    ),
    time=first("CreationTime", "CreationDate", "TimeGenerated", "TimeGenerated [UTC]"),
    utc=True,
    entity=first(pl.when(unknown).then(client), actor, client),
    action=pl.when(prompted)
    .then(pl.lit("interrupted sign-in"))
    .otherwise(with_outcome(first(named(operation, ACTIONS), words(operation)), failed)),
    failed=pl.when(~prompted).then(failed),
    context=has(actor, r"(?i)^(NT AUTHORITY|SHAREPOINT)\\SYSTEM|^app@sharepoint$"),  # Microsoft's own upkeep
    standby="workload",
    sensitive=set(ACTIONS.values()) - {"sign-in", "failed sign-in"},
    categories={
        "address": client,
        "account": pl.when(has(operation, "^UserLog")).then(actor),
        "user agent": first("UserAgent", agent, "ClientInfoString"),
        "workload": first("Workload", "OfficeWorkload"),
        "resource": first("ObjectId", "OfficeObjectId"),
    },
    identity=by_id("Id", "CreationTime", operation),
    has_ids=True,
)

FORMATS = [ENTRA, M365]
