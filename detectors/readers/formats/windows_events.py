"""What Windows event ids mean, whichever way the log was exported."""

from collections.abc import Callable
from typing import Any

import polars as pl

from detectors.readers.columns import Source, address_of, col, first, has, joined, named

SECURITY = {
    **{104: "event log cleared", 1100: "event log shut down", 1101: "audit events dropped", 1102: "audit log cleared"},
    **{4608: "Windows started", 4611: "logon process registered", 4616: "clock changed", 4624: "logon"},
    **{4625: "failed logon", 4627: "groups at logon", 4634: "logoff", 4647: "logoff started"},
    **{4648: "logon with other credentials", 4656: "object opened", 4657: "registry changed", 4658: "object closed"},
    **{4660: "object deleted", 4662: "directory object used", 4663: "object accessed", 4670: "permissions changed"},
    **{4672: "privileged logon", 4673: "privileged service called", 4674: "privileged operation"},
    **{4688: "process started", 4689: "process ended", 4696: "token assigned", 4697: "service installed"},
    **{4698: "scheduled task created", 4699: "scheduled task deleted", 4702: "scheduled task changed"},
    **{4703: "token rights adjusted", 4704: "user right granted", 4719: "audit policy changed"},
    **{4720: "account created", 4722: "account enabled", 4723: "password changed", 4724: "password reset"},
    **{4725: "account disabled", 4726: "account deleted", 4738: "account changed", 4740: "account locked"},
    **dict.fromkeys((4727, 4731, 4754), "group created"),
    **dict.fromkeys((4728, 4732, 4756), "added to group"),
    **dict.fromkeys((4729, 4733, 4757), "removed from group"),
    **dict.fromkeys((4735, 4737, 4755), "group changed"),
    **{4739: "domain policy changed", 4741: "computer account created", 4742: "computer account changed"},
    **{4767: "account unlocked", 4768: "Kerberos sign-in", 4769: "service ticket", 4770: "ticket renewed"},
    **{4771: "failed Kerberos sign-in", 4776: "credential check", 4778: "session reconnected"},
    **{4779: "session disconnected", 4781: "account renamed", 4797: "blank password check"},
    **{4798: "user's groups listed", 4799: "group's members listed", 4800: "screen locked", 4801: "screen unlocked"},
    **{4826: "boot configuration loaded", 4902: "audit table created", 4907: "object auditing changed"},
    **{
        4946: "firewall rule added",
        5024: "firewall started",
        5025: "firewall stopped",
        5033: "firewall driver started",
    },
    **{5038: "invalid file hash", 5058: "key file used", 5059: "key migrated", 5061: "key used"},
    **{5136: "directory object changed", 5140: "share opened", 5145: "shared file accessed", 5152: "packet blocked"},
    **{5156: "connection allowed", 5157: "connection blocked", 5379: "credentials read", 6281: "invalid page hash"},
}
SYSMON = {1: "process started", 3: "network connection", 5: "process ended", 7: "library loaded", 8: "remote thread"}
SYSMON |= {10: "process accessed", 11: "file created", 12: "registry key changed", 13: "registry changed"}
SYSMON |= {22: "DNS query", 23: "file deleted"}
OTHERS = {7045: "service installed", 7036: "service started or stopped", 4103: "PowerShell command"}
OTHERS |= {4104: "PowerShell script", 6005: "event log started", 6006: "event log stopped", 1074: "shutdown"}

SIGN_INS = ["4624", "4625", "4768", "4771", "4776"]
ABOUT_THE_TARGET = [*SIGN_INS, "4627", "4634", "4647", "4740", "4769", "4770", "4778", "4779", "4800", "4801"]
LOGON_TYPES = {"2": "console", "3": "network", "4": "batch", "5": "service", "7": "unlock", "8": "clear text"}
LOGON_TYPES |= {"9": "new credentials", "10": "remote desktop", "11": "cached"}
MACHINE = (
    r"(?i)\$(@.*)?$|(^|\\)(system|local ?service|network ?service|anonymous logon|(dwm|umfd)-\d+|S-1-5-(18|19|20))$"
)
ALWAYS_SENSITIVE = ["audit log cleared", "event log cleared", "account created"]


def windows_declaration(
    code: Source, provider: Source, host: Source, audit_failure: pl.Expr, data: Callable[[str], pl.Expr]
) -> dict[str, Any]:
    """`data` gives a field of the event by the name that it has in the event's XML."""

    def name_in(names: dict[int, str]) -> pl.Expr:
        return named("code", {str(number): name for number, name in names.items()})

    def among(codes: list[str]) -> pl.Expr:
        return col("code").is_in(codes)

    security = has(provider, r"(?i)security(.auditing\.?)?$|eventlog$").fill_null(True)
    known = pl.when(security).then(name_in(SECURITY)).when(has(provider, "(?i)sysmon")).then(name_in(SYSMON))
    source = col(provider).str.strip_prefix("Microsoft-Windows-")
    name = first(known, name_in(OTHERS), joined(pl.when(~security).then(source), pl.lit("event"), "code"))
    bad_status = ~has(data("Status"), r"^0x0+$|^0$")
    failed = (
        among(["4625", "4771"])
        | audit_failure.fill_null(False)
        | (among(["4768", "4769", "4776"]) & bad_status.fill_null(False))
    )
    reason = first(data("SubStatus").replace("0x0", None), data("Status"))
    no_such_account = has(reason, r"(?i)^0xc0000064$|^0x6$").fill_null(False)
    address = address_of(first(data("IpAddress"), data("ClientAddress")).replace("LOCAL", None))  # the console
    target = first(data("TargetUserName"), data("AccountName")).str.replace(r"@[A-Z0-9.-]+$", "")  # a Kerberos realm
    actor = (
        pl.when(among(SIGN_INS) & no_such_account)
        .then(first(address, data("WorkstationName"), data("Workstation"), target))
        .when(among(ABOUT_THE_TARGET))
        .then(target)
        .otherwise(first(data("SubjectUserName"), data("User")))
    )
    to_admins = (col("name") == "added to group") & has(first(data("GroupName"), target), "(?i)admin|operators|remote")
    always = col("name").is_in(ALWAYS_SENSITIVE) | to_admins.fill_null(False)
    machine = has("actor", MACHINE)
    return {
        "steps": ({"code": col(code)}, {"name": name, "failed": failed}, {"actor": actor}),
        "entity": first("actor", pl.when(always).then(col(host))),
        "action": pl.when(to_admins)
        .then(pl.lit("privilege granted"))
        .when(col("failed") & ~has("name", "failed|blocked|invalid"))
        .then("failed " + col("name"))
        .otherwise(col("name")),
        "failed": pl.when(col("failed") | among(SIGN_INS)).then(col("failed")),
        "context": (machine & ~always) | among(["4627", "4658", "4634"]),
        "standby": "host",
        "sensitive": always | (col("name").is_in(["audit policy changed", "user right granted"]) & ~machine),
        "categories": {
            "address": address,
            "account": pl.when(among(SIGN_INS)).then(target),
            "host": first(host, pl.lit("this computer")),
            "logon type": named(data("LogonType"), LOGON_TYPES),
            "workstation": first(data("WorkstationName"), data("Workstation")),
            "resource": first(*map(data, ("NewProcessName", "Image", "ShareName", "ObjectName", "ServiceName"))),
        },
    }
