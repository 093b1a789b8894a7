import polars as pl

from tests.detectors.features.activity.office import Scan, does, office

STRANGER = "203.0.113.9"


def guesses(user, times, day=22, hour=10.0, **fields):
    return does(user, "login", day, hour, times, failed=True, address=STRANGER, **fields)


def test_failures_and_then_a_success_are_told_across_midnight():
    scan = Scan(guesses("u0", 12, 21, 23.9), does("u0", "login", 22, 0.1, address=STRANGER))
    reason = scan.reasons("u0", 22, 0)["break-in"]
    assert scan.is_flagged("u0", 22, 0)
    assert (
        reason.text == f"Signed in from {STRANGER} on March 24 at 00:06:00 UTC after 12 failed attempts in 12 minutes"
    )
    assert scan.lines(reason)["failed"].to_list() == [True] * 12 + [False]


def test_the_owners_sign_in_is_no_break_in_while_a_stranger_guesses():
    assert "break-in" not in Scan(guesses("u0", 40), does("u0", "login", 22, 10.5)).reasons("u0", 22)


def test_a_break_in_is_found_in_a_table_without_accounts_or_addresses():
    events = pl.concat([office(), guesses("u0", 30), does("u0", "login", 22, 10.5)]).drop("f:account", "f:address")
    assert "after 30 failed attempts" in Scan(base=events).reasons("u0", 22)["break-in"].text


def test_guessing_at_one_account_is_that_accounts_case_alone():
    scan = Scan(guesses("u0", 80))
    assert scan.alarms() == {"u0"}
    assert not scan.is_flagged(STRANGER, 22)
    assert scan.item(STRANGER, 22)["events"].item() == 80


def test_guessing_at_many_accounts_is_the_addresss_case_alone():
    scan = Scan(*(guesses(f"u{number}", 20) for number in range(4)), guesses(STRANGER, 5, account="admin"))
    assert scan.alarms() == {STRANGER}
    assert not any(scan.is_flagged(f"u{number}", 22) for number in range(4))
    reason = scan.reasons(STRANGER, 22)["many accounts"]
    assert reason.text.startswith("Failed to sign in to 5 different accounts in an hour")
    assert scan.lines(reason).height == 85


def test_a_slow_spray_adds_up_and_the_account_that_it_opens_is_named():
    spray = [guesses(f"u{number}", 1, 21, 10 + 2 * number) for number in range(12)]
    scan = Scan(*spray, does("u3", "login", 22, 10, address=STRANGER))
    assert scan.is_flagged(STRANGER, 22, 8)
    assert f"{STRANGER}, which failed on 12 different accounts" in scan.reasons("u3", 22)["many accounts"].text


def test_typing_mistakes_behind_one_office_address_are_quiet():
    assert not Scan(base=office(40, 10).with_columns(pl.lit("192.0.2.1").alias("f:address"))).alarms()
