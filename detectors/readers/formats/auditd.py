"""The Linux audit log, raw or enriched, and what ausearch prints. An event's lines share a time and a serial."""

from dataclasses import replace

import polars as pl

from detectors.core.words import Kind
from detectors.readers.columns import col, first, has, joined, named, part, with_outcome, words
from detectors.readers.formats.base import Format
from detectors.readers.formats.syslog import HEADER
from detectors.readers.parsers.pattern import Pattern

ACTIONS = {
    "USER_LOGIN": "sign-in",
    "USER_LOGOUT": "sign-out",
    "USER_AUTH": "authentication",
    "USER_START": "session opened",
    "USER_CMD": "sudo command",
    "USER_CHAUTHTOK": "password changed",
    "ADD_USER": "account created",
    "DEL_USER": "account deleted",
    "USER_MGMT": "account changed",
    "ADD_GROUP": "group created",
    "DEL_GROUP": "group deleted",
    "CONFIG_CHANGE": "audit policy changed",
    "DAEMON_END": "audit log stopped",
}
BOOKKEEPING = r"^(CRED_|CRYPTO_|LOGIN$|USER_ACCT|USER_END|USER_ROLE|EOE|BPF)"
DETAILS = ["PROCTITLE", "PATH", "CWD"]  # of a call; ausearch prints them before it
LINE_START = rf"^(?:{HEADER}audisp\S*: )?(?:node=(?P<node>\S+) )?"
# The x86-64 numbers of the calls that audit rules usually watch. Enriched logs name them all.
X86_64 = {
    **{"0": "read", "1": "write", "2": "open", "3": "close", "9": "mmap", "41": "socket", "42": "connect"},
    **{"43": "accept", "49": "bind", "54": "setsockopt", "56": "clone", "57": "fork", "59": "execve", "62": "kill"},
    **{"82": "rename", "83": "mkdir", "84": "rmdir", "87": "unlink", "90": "chmod", "92": "chown", "101": "ptrace"},
    **{"105": "setuid", "165": "mount", "175": "init_module", "176": "delete_module", "257": "openat"},
    **{"260": "fchownat", "263": "unlinkat", "264": "renameat", "268": "fchmodat", "313": "finit_module"},
}
CALLS = {f"c000003e {number}": name for number, name in X86_64.items()}
CALLS |= {"40000003 11": "execve", "c00000b7 221": "execve"}  # i386 and AArch64


def value(key: str) -> pl.Expr:
    return first(part(pl.col("raw"), rf"""[ '\x1d]{key}="?([^\s"'\x1d,]*)"""))


def account(uid: pl.Expr) -> pl.Expr:
    """Raw logs give only numbers."""
    return uid.str.replace(r"^0$", "root").str.replace(r"^(4294967295|-1|unset)$", "").str.replace(r"^(\d+)$", "uid $1")


FOUND = {
    "call": first(value("SYSCALL"), named(joined(value("arch"), value("syscall")), CALLS), value("syscall")),
    "failed": first(value("res"), value("success")).is_in(["failed", "failed)", "no", "0"]),
    "owner": first(account(first(value("AUID"), value("auid")))),
    "program": value("exe"),
    "address": value("addr"),
}
signs_in = col("type").is_in(["USER_LOGIN", "USER_AUTH", "USER_START"]) & ~has("program", r"/(sudo|su|crond?|systemd)$")
# An account that does not exist is written "(unknown)" or "(invalid user)", the latter in hexadecimal.
target = pl.when(signs_in).then(value("acct")).str.replace(r"^(\(.*|28[0-9A-F]+)$", "")
call = col("call").str.replace(r"^(\d+)$", "call $1")

AUDITD = Format(
    "auditd",
    "Linux audit log",
    text=Pattern(
        patterns=(
            r"^type=(?P<type>[^ ]+) msg=audit\((?P<time>[0-9.]+):[0-9]+\)",
            LINE_START + r"type=(?P<type>\S+) msg=audit\((?P<time>[\d.:/ -]+):\d+\)",
        ),
        ignored=r"^(?:----|time->)",
        together=r" msg=audit\(([^)]*)\)",
    ),
    steps=(FOUND,),
    time="time",
    entity=first(target, "owner", pl.when(signs_in).then(col("address"))),
    action=with_outcome(
        first(named("type", ACTIONS), call.replace("execve", "program run"), words("type")), col("failed")
    ),
    failed=col("failed"),
    # Of the steps of one sign-in, only a failed password is an attempt of its own.
    context=has("type", BOOKKEEPING)
    | (col("type").is_in(DETAILS) & col("call").is_null())
    | ((col("type") == "USER_AUTH") & ~(col("failed") & has(pl.col("raw"), "op=PAM")))
    | ((col("type") == "USER_START") & ~signs_in)
    | has("program", "/crond?$"),
    standby="program",
    sensitive={"account created", "audit policy changed", "audit log stopped"},
    categories={"address": "address", "account": target, "host": "node", "resource": "program"},
    spares={"program": first("program", "type")},
)
BY_PROCESS = Format(
    "auditd",
    "Linux audit log",
    Kind.TRACES,
    noun="process",
    text=AUDITD.text,
    steps=(FOUND,),
    time="time",
    entity=joined("node", value("pid"), between="/"),
    action=call,
    failed=col("failed"),
)
FORMATS = [replace(AUDITD, other_kind=BY_PROCESS)]
