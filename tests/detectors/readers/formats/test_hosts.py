import pytest

from tests.detectors.logs import json_lines, reading_of, scored
from tests.detectors.readers.formats.samples import WHEN, table

AUDIT = (
    'type=SYSCALL msg=audit(1710496800.000:1): arch=c000003e syscall=59 success=yes pid=7 auid=0 exe="/bin/id"\n'
    "type=SERVICE_START msg=audit(1710496800.000:2): pid=1 auid=4294967295 msg='unit=cron res=success'\n"
    'type=PATH msg=audit(1710496800.000:1): item=0 name="/bin/id"\n'
)


def syslog(*messages):
    return "".join(f"Mar 15 10:00:00 gate {message}\n" for message in messages)


def windows(code, **data):
    return {
        "@timestamp": "2024-03-15T10:00:00Z",
        "winlog": {"channel": "Security", "event_id": code, "event_data": data},
    }


@pytest.mark.parametrize(
    ("message", "meaning"),
    [
        ("sshd[1]: Failed password for invalid user x from 10.0.0.1 port 1 ssh2", ("10.0.0.1", "failed password", "x")),
        (
            "sshd[1]: Invalid user a from 6.6.6.6 port 1 from 10.0.0.1 port 2",
            ("10.0.0.1", "unknown account", "a from 6.6.6.6 port 1"),
        ),
        ("sshd-session[1]: Accepted publickey for al from ::1 port 1 ssh2: RSA SHA256:x", ("al", "accepted key", "al")),
        ("sudo:       al : TTY=pts/0 ; PWD=/ ; USER=root ; COMMAND=/bin/ls -l", ("al", "sudo command", None)),
        (
            "sudo: al : user NOT in sudoers ; TTY=pts/0 ; PWD=/ ; USER=root ; COMMAND=/bin/ls",
            ("al", "failed sudo", None),
        ),
        (
            "su: pam_unix(su-l:session): session opened for user root(uid=0) by al(uid=1000)",
            ("al", "switched user", None),
        ),
        ("usermod[1]: add 'al' to group 'sudo'", ("root", "privilege granted", None)),
    ],
)
def test_a_message_gives_its_actor_action_and_account(tmp_path, message, meaning):
    assert scored(reading_of(tmp_path, syslog(message)), "entity", "action", "f:account") == [meaning]


def test_an_attempt_counts_once_and_a_repeated_message_weighs_its_repeats(tmp_path):
    failure = "Failed password for root from 10.0.0.1 port 1 ssh2"
    log = syslog(
        "CRON[2]: pam_unix(cron:session): session opened for user root by (uid=0)",
        "sshd[1]: pam_unix(sshd:auth): authentication failure; logname= uid=0 ruser= rhost=10.0.0.1  user=root",
        f"sshd[1]: {failure}",
        "last message repeated 2 times",
        f"sshd[1]: message repeated 5 times: [ {failure}]",
    )
    assert reading_of(tmp_path, log).events["weight"].to_list() == [0, 0, 1, 2, 5]


def test_a_line_that_is_no_syslog_is_rejected_among_those_that_are(tmp_path):
    receipt = reading_of(tmp_path, syslog("kernel: eth0 up", "ntpd[4]:") + "rubbish\n").receipt
    assert (receipt.accepted, [reject.text for reject in receipt.rejects]) == (2, ["rubbish"])


def test_a_log_that_names_nobody_is_scored_by_program_and_says_so(tmp_path):
    reading = reading_of(tmp_path, syslog("kernel: eth0 up", "ntpd[4]: in step"))
    assert scored(reading, "entity") == [("kernel",), ("ntpd",)]
    assert "scored by program" in reading.receipt.assumptions[-1]


def test_the_interleaved_lines_of_an_audit_event_are_one_record(tmp_path):
    reading = reading_of(tmp_path, AUDIT)
    assert (reading.receipt.read, scored(reading, "entity", "action")) == (2, [("root", "program run")])
    assert reading.events["raw"][0].count("\n") == 1


def test_ausearch_may_print_a_calls_details_before_it(tmp_path):
    stamp = "msg=audit(03/15/2024 10:00:00.000:9) :"
    log = f"----\ntype=PROCTITLE {stamp} proctitle=id\ntype=SYSCALL {stamp} arch=x86_64 syscall=execve auid=al\n"
    assert scored(reading_of(tmp_path, log), "entity", "action") == [("al", "program run")]


def test_an_audit_log_can_be_read_as_system_calls_by_process(tmp_path):
    assert scored(reading_of(tmp_path, AUDIT, kind="traces"), "entity", "action") == [("7", "execve")]


def test_windows_events_are_named_and_the_machines_own_are_context(tmp_path):
    log = json_lines(
        windows(4624, TargetUserName="SYSTEM"),
        windows(4719, SubjectUserName="PC$"),
        windows(1102, SubjectUserName="al"),
        windows(4732, SubjectUserName="al", TargetUserName="Administrators"),
        windows(4732, SubjectUserName="al", TargetUserName="Users"),
        windows(4625, TargetUserName="nobody", SubStatus="0xC0000064", IpAddress="10.0.0.1"),
        windows(4999, SubjectUserName="al"),
    )
    assert scored(reading_of(tmp_path, log), "entity", "action", "sensitive") == [
        ("al", "audit log cleared", True),
        ("al", "privilege granted", True),
        ("al", "added to group", False),
        ("10.0.0.1", "failed logon", False),
        ("al", "event 4999", False),
    ]


def test_windows_placeholders_hide_no_status_and_are_no_address(tmp_path):
    log = json_lines(
        windows(4625, TargetUserName="nobody", Status="0xc0000064", SubStatus="0x0", IpAddress="10.0.0.1"),
        windows(4778, AccountName="al", ClientAddress="LOCAL"),
    )
    assert scored(reading_of(tmp_path, log), "entity", "f:address") == [("10.0.0.1", "10.0.0.1"), ("al", None)]


@pytest.mark.parametrize(("actor", "group", "sensitive"), [("al", "Schema Admins", True), ("admin", "Sales", False)])
def test_event_viewer_names_a_universal_group_as_an_account(tmp_path, actor, group, sensitive):
    parts = {"Subject": actor, "Member": "bo", "Group": group}
    prose = "".join(f"\n{part}:\n\tAccount Name:\t\t{name}\n" for part, name in parts.items())
    log = table({"TimeCreated": WHEN, "Id": 4756, "Message": "Added.\n" + prose})
    assert scored(reading_of(tmp_path, log), "entity", "sensitive") == [(actor, sensitive)]
