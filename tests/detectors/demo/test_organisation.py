import gzip
from ipaddress import ip_address

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from detectors.core.errors import InputError
from detectors.demo import generate, write_log
from detectors.demo.incidents import STORIES

HOUR = pl.col("time").dt.truncate("1h").alias("start")


@pytest.fixture(scope="module")
def organisation():
    return generate()


def test_a_seed_always_gives_the_same_log_and_another_seed_does_not():
    assert_frame_equal(generate(20, 5, seed=1).events, generate(20, 5, seed=1).events)
    assert not generate(20, 5, seed=1).events.equals(generate(20, 5, seed=2).events)


def test_events_are_in_time_order_at_six_or_seven_a_user_hour(organisation):
    events = organisation.events
    assert events["time"].is_sorted()
    assert events["time"].dt.date().n_unique() == 30
    assert 6 <= events.height / events.select("user", HOUR).n_unique() <= 7.5


def test_the_truth_names_exactly_the_hours_that_incidents_changed(organisation):
    clean = generate(incidents=False)
    with_them, without = (log.events.group_by(HOUR, entity="user").len() for log in (organisation, clean))
    changed = with_them.join(without, on=["entity", "start", "len"], how="anti")
    accounts = organisation.truth.filter(~pl.col("entity").str.contains(".", literal=True))
    assert set(changed.select("entity", "start").rows()) == set(accounts.select("entity", "start").rows())
    assert organisation.truth["incident"].n_unique() == len(STORIES)
    assert clean.truth.is_empty()


def test_people_rest_at_weekends_and_service_accounts_do_not(organisation):
    sunday, wednesday = (
        dict(
            organisation.events.filter(pl.col("time").dt.weekday() == day)["user"]
            .str.starts_with("svc")
            .value_counts()
            .rows()
        )
        for day in (7, 3)
    )
    assert sunday[False] < 0.1 * wednesday[False]
    assert sunday[True] > 0.8 * wednesday[True]


def test_no_address_belongs_to_anyone_real(organisation):
    assert not any(ip_address(address).is_global for address in organisation.events["address"].unique())


@pytest.mark.parametrize("name", ["log.csv", "log.csv.gz"])
def test_the_written_log_holds_the_same_events(tmp_path, name):
    events = generate(30, 8).events
    assert write_log(tmp_path / name, 30, 8) == events.height
    written = (tmp_path / name).read_bytes()
    text = gzip.decompress(written) if name.endswith(".gz") else written
    assert_frame_equal(pl.read_csv(text, schema=events.schema), events)


@pytest.mark.parametrize(("users", "days"), [(1, 1), (2, 7), (10, 2)])
def test_the_smallest_organisations_still_have_work_and_incidents(users, days):
    small = generate(users, days)
    assert small.events.height > small.hostile.height > 0


def test_an_organisation_of_nobody_is_refused():
    with pytest.raises(InputError, match="at least one user"):
        generate(users=0)
