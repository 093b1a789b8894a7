import os

import pytest

from detectors.core.errors import InputError
from detectors.readers import Mapping, read
from detectors.readers.parsers import text
from tests.detectors.logs import at, reading_of, saved


def log_at(*times):
    return "time\tuser\taction\n" + "".join(f"{time}\talice\tlogin\n" for time in times)


def syslog_on(folder, written, *days):
    path = saved(
        folder, "".join(f"{day} 10:00:00 gate sshd[1]: Accepted password for al from ::1 port 1 ssh2\n" for day in days)
    )
    os.utime(path, (at(written).timestamp(),) * 2)
    return path


@pytest.mark.parametrize(
    "written",
    [
        *("2024-03-15T14:05:00Z", "2024-03-15 14:05", "2024-03-15T16:05:00+02:00", "2024-03-15 09:05:00 -0500"),
        *("2024-03-15T14:05:00.0000000Z", "2024-03-15 14:05:00,000", "2024/3/15 14:05:00 UTC", "15.03.2024 14:05"),
        *("15/03/2024 14:05:00", "3/15/2024 2:05:00 PM", "3/15/24 2:05 pm", "15-Mar-24 14:05", "15.3.2024 14.05.00"),
        *("Mar 15, 2024, 2:05:00 PM", "Friday, March 15th 2024 at 14:05", "Fri, 15 Mar 2024 14:05:00 GMT"),
        *("Fri Mar 15 07:05:00 PDT 2024", "15/Mar/2024:15:05:00 +0100", "20240315T140500Z", "20240315140500"),
        *("1710511500", "1710511500000", "1710511500000000000", "1.7105115e9", "/Date(1710511500000)/"),
        *(
            "45366.586805556",
            "Mar 15, 2024 @ 14:05:00.000",
            "Fri Mar 15 2024 15:05:00 GMT+0100 (Central European Time)",
        ),
    ],
)
def test_each_spelling_of_a_time_gives_the_same_moment(tmp_path, written):
    assert reading_of(tmp_path, log_at(written)).receipt.first == at("2024-03-15 14:05")


def test_spellings_may_be_mixed_and_a_bad_time_costs_only_its_row(tmp_path):
    reading = reading_of(
        tmp_path,
        log_at(
            "2024-03-15T14:05:00Z", "2024-02-30T00:00:00Z", "15 Mar 2024 14:05", "1710511500", "7", "2024-03-15 14:05"
        ),
    )
    assert reading.events["time"].to_list() == [at("2024-03-15 14:05")] * 4
    assert [(reject.line, reject.reason) for reject in reading.receipt.rejects] == [
        (3, "The time '2024-02-30T00:00:00Z' cannot be read"),
        (6, "The time '7' cannot be read"),
    ]


def test_a_time_without_a_zone_is_read_in_the_sources_and_the_receipt_says_so(tmp_path):
    reading = reading_of(
        tmp_path, log_at("2024-07-01 12:00", "2024-03-31 02:30", "2024-10-27 02:30"), timezone="Europe/Berlin"
    )
    assert reading.events["time"].to_list() == [at("2024-07-01 10:00"), at("2024-03-31 01:30"), at("2024-10-27 00:30")]
    assert "read as Europe/Berlin" in reading.receipt.assumptions[0]


def test_dates_whose_day_and_month_cannot_be_told_apart_are_a_question(tmp_path):
    with pytest.raises(InputError, match="'01/02/2024 10:00' are ambiguous"):
        reading_of(tmp_path, log_at("01/02/2024 10:00", "02/02/2024 10:00"))
    assert reading_of(tmp_path, log_at("01/02/2024 10:00"), day_first=False).receipt.first == at("2024-01-02 10:00")


@pytest.mark.parametrize(("last", "first"), [("01/13/2024", "2024-01-02"), ("13/02/2024", "2024-02-01")])
def test_a_date_far_down_the_file_settles_the_order_for_all(tmp_path, last, first):
    rows = text.BLOCK_BYTES // 20
    receipt = reading_of(tmp_path, log_at(*["01/02/2024 10:00"] * rows, f"{last} 10:00")).receipt
    assert (receipt.first, receipt.accepted) == (at(f"{first} 10:00"), rows + 1)
    assert receipt.mapping.day_first is last.startswith("13")


@pytest.mark.parametrize(("written", "year"), [("2025-01-20", 2024), ("2025-07-01", 2024), ("2025-01-02", 2023)])
def test_a_log_without_years_crosses_new_year_and_never_ends_in_the_future(tmp_path, written, year):
    reading = read(syslog_on(tmp_path, written, "Dec 31", "Jan  1", "Dec 31", "Jan 10"))
    assert reading.events["time"].dt.year().to_list() == [year, year + 1, year, year + 1]
    assert f"taken to be in {year}" in reading.receipt.assumptions[0]
    assert reading.receipt.mapping.year is None


def test_the_29th_of_february_picks_a_leap_year(tmp_path):
    assert read(syslog_on(tmp_path, "2026-06-01", "Feb 28", "Feb 29")).receipt.last == at("2024-02-29 10:00")


def test_the_year_can_be_corrected(tmp_path):
    receipt = read(syslog_on(tmp_path, "2026-06-01", "Dec 31", "Jan  1"), Mapping(year=2016)).receipt
    assert (receipt.first, receipt.last) == (at("2016-12-31 10:00"), at("2017-01-01 10:00"))
