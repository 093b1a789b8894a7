"""What the messages of sshd, sudo, PAM and the account tools mean. One attempt leaves several; one of them counts."""

from dataclasses import dataclass
from typing import Any

import polars as pl

from detectors.readers.columns import Source, col, first
from detectors.readers.parsers.pattern import spread, without_names


@dataclass(frozen=True)
class Rule:
    """The pattern's groups may be `user`, `address`, `resource` and `guess`: an account that does not exist."""

    action: str
    pattern: str
    failed: bool | None = None
    signs_in: bool = False
    actor: str | None = None  # where the message names none


# Attackers choose the name, and may write "from" in it; the last address on the line is sshd's own.
# No two of its branches begin alike, which lets the engine match in one pass.
FROM = r" from (?P<address>[^ ]+)(?: (?:port [0-9]+(?: ssh.*)?|ssh.*))?$"
GUESS = r"(?:invalid|illegal) user (?P<guess>.*)"
PASSWORD = r"(?:password|keyboard-interactive[^ ]*)"
DROPBEAR = r"'(?P<user>[^']+)' from (?P<address>[^ ]+):[0-9]+$"
ADMINS = "(?:sudo|wheel|admin|root|adm|docker)"
RULES = [
    Rule("failed password", rf"Failed {PASSWORD} for {GUESS}{FROM}", True, True),
    Rule("failed password", rf"Failed {PASSWORD} for (?P<user>[^ ]+){FROM}", True, True),
    Rule("accepted password", rf"Accepted {PASSWORD} for (?P<user>[^ ]+){FROM}", False, True),
    Rule("accepted key", rf"Accepted [^ ]+ for (?P<user>[^ ]+){FROM}", False, True),
    Rule("failed password", rf"error: PAM: [Aa]uthentication (?:failure|error) for (?P<user>[^ ]+){FROM}", True, True),
    Rule("failed password", rf"Bad (?:PAM )?password attempt for {DROPBEAR}", True, True),
    Rule("accepted password", rf"(?:PAM p|P)assword auth succeeded for {DROPBEAR}", False, True),
    Rule("failed key", rf"Failed publickey for (?:{GUESS}|(?P<user>[^ ]+)){FROM}", True, True),
    # These two come before or after failed passwords, but are all that a server without passwords writes.
    Rule("unknown account", rf"(?:Invalid|Illegal) user (?P<guess>.*){FROM}", None, True),
    Rule(
        "abandoned sign-in",
        r"(?:Connection \w+ by|Disconnected from) authenticating user (?P<user>[^ ]+) (?P<address>[^ ]+) port",
        signs_in=True,
    ),
    Rule("ssh probe", r"(?:Did not receive identification string|Bad protocol version identification .*)" + FROM),
    Rule("sudo command", r"(?P<user>[^ ]+) : (?:HOST|TTY|PWD)=.*?COMMAND=(?P<resource>[^ ]+)", False),
    Rule("failed sudo", r"(?P<user>[^ ]+) : [^;=]+ ; (?:HOST|TTY|PWD)=.*?COMMAND=(?P<resource>[^ ]+)", True),
    Rule("switched user", r"pam_unix\(su(?:-l)?:session\): session opened for user \S+ by (?P<user>[^ (]+)", False),
    Rule("failed su", r"pam_unix\(su(?:-l)?:auth\): authentication failure;.* ruser=(?P<user>[^ ]+)", True),
    Rule(
        "console sign-in",
        r"pam_unix\((?:login|gdm-password|lightdm|sddm):session\): session opened for user "
        r"(?P<user>[^ (]+)",
        False,
        True,
    ),
    Rule(
        "failed password",
        r"(?:pam_\w+\((?:login|gdm-password|lightdm|sddm|vsftpd|ftp|dovecot|smtp|cockpit|openvpn|webui):auth\): )?"
        r"authentication failure;.* rhost=(?P<address>[^ ]+)?(?: +user=(?P<user>[^ ]+))?",
        True,
        True,
    ),
    Rule("password changed", r"pam_unix\(\w+:chauthtok\): password changed for (?P<user>[^ ]+)"),
    # These name no actor, but only root can do them. Packages make their accounts with low numbers.
    Rule("account created", r"new user: name=(?P<resource>[^ ,]+), UID=(?:0|[0-9]{4,}),", actor="root"),
    Rule("account deleted", r"delete user [`'](?P<resource>[^']+)'", actor="root"),
    Rule("privilege granted", rf"add [`'](?P<resource>[^']+)' to group [`']{ADMINS}'", actor="root"),
    Rule("privilege granted", rf"user (?P<resource>[^ ]+) added by (?P<user>\S+) to group {ADMINS}$"),
]
SENSITIVE = {"account created", "privilege granted"}

PARTS = ("user", "guess", "address", "resource")
MEANING = pl.Schema(
    {"action": pl.String, "failed": pl.Boolean, "signs_in": pl.Boolean} | dict.fromkeys(PARTS, pl.String)
)


def meanings(messages: pl.Series) -> pl.Series:
    if messages.str.starts_with("[ID ").any():  # Solaris
        messages = messages.str.replace(r"^\[ID [^\]]*\] ", "")
    left = messages.to_frame("message").with_row_index("at")
    everything = "|".join(without_names(rule.pattern) for rule in RULES)
    left = left.filter(pl.col("message").str.contains(f"^(?:{everything})"))
    found = [pl.DataFrame(schema={"at": pl.UInt32, **MEANING})]
    for rule in RULES:
        if len(left) and (matches := left["message"].str.contains("^" + rule.pattern)).any():
            groups = pl.col("message").str.extract_groups("^" + rule.pattern).struct.unnest()
            facts: dict[str, Any] = {
                "action": pl.lit(rule.action),
                "failed": pl.lit(rule.failed, pl.Boolean),
                "signs_in": rule.signs_in,
            }
            facts |= {"user": pl.lit(rule.actor)} if rule.actor else {}
            found.append(left.filter(matches).select("at", groups, **facts))
            left = left.filter(~matches)
    return spread(found, len(messages)).select(*MEANING).to_struct()


def unix_declaration(host: Source, program: Source, message: Source) -> dict[str, Any]:
    """The part of a format that follows from a program's message."""
    text = col(message).str.strip_chars()
    # Older daemons say that the line before was repeated; rsyslog quotes it.
    again = text.str.contains(r"^(?:[Ll]ast message|--- last message) .*repeated [0-9]+ time")
    quoting = text.str.starts_with("message repeated ")
    quoted = pl.when(quoting).then(text).str.extract(r"^message repeated \d+ times: \[ *(.*?) *\]?$")
    meaning = col("meaning").struct
    return {
        "steps": (
            {
                "said": pl.when(~again.fill_null(False)).then(pl.coalesce(quoted, text, pl.lit(""))).forward_fill(),
                "repeats": pl.when(again | quoting).then(text).str.extract(r"repeated (\d+) time"),
            },
            {"meaning": col("said").map_batches(meanings, pl.Struct(MEANING))},
        ),
        "entity": pl.coalesce(meaning["user"], meaning["address"]),
        "action": pl.coalesce(meaning["action"], pl.lit("message")),
        "failed": meaning["failed"],
        "weight": col("repeats").cast(pl.UInt32, strict=False),
        "sensitive": SENSITIVE,
        "standby": "program",
        "categories": {
            "address": meaning["address"],
            "account": pl.when(meaning["signs_in"]).then(pl.coalesce(meaning["user"], meaning["guess"])),
            "host": host,
            "resource": meaning["resource"],
        },
        "spares": {"program": pl.coalesce(first(program), col(host))},
    }
