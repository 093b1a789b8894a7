import polars as pl
import pytest

from tests.detectors.features.activity.office import Scan, does, label, office

ATTACKS = {
    "burst": (10, {"action": "download", "times": 60}),
    "night": (3, {"action": "read"}),
    "country": (10, {"action": "read", "country": "KP"}),
}


def attack(name, day):
    hour, how = ATTACKS[name]
    return does("u0", day=day, hour=hour, **how)


@pytest.mark.parametrize("name", ATTACKS)
def test_repeating_an_attack_does_not_make_it_normal(name):
    scan = Scan(*(attack(name, day) for day in range(14, 26)))
    assert scan.is_flagged("u0", 25, ATTACKS[name][0])


@pytest.mark.parametrize("name", ATTACKS)
def test_expected_behaviour_enters_the_baseline(name):
    hour, twice = ATTACKS[name][0], [attack(name, 15), attack(name, 22)]
    assert Scan(*twice).is_flagged("u0", 22, hour)
    assert Scan(*twice, labels=label("u0", 15, hour, "expected")).raw("u0", 22, hour) < 0.7 * Scan(*twice).raw(
        "u0", 22, hour
    )


def test_an_expected_burst_does_not_hide_a_far_larger_one():
    scan = Scan(attack("burst", 15), does("u0", "download", 22, weight=5000), labels=label("u0", 15, 10, "expected"))
    assert scan.is_flagged("u0", 22)


@pytest.mark.parametrize("verdict", ["malicious", "bad data"])
def test_malicious_items_and_bad_data_stay_out_of_the_baseline(verdict):
    attacks = [attack("country", day) for day in (0, 1, 2, 22)]
    labels = pl.concat(label("u0", day, 10, verdict) for day in (0, 1, 2))
    assert not Scan(*attacks).is_flagged("u0", 22)
    assert Scan(*attacks, labels=labels).is_flagged("u0", 22)


def test_a_change_that_nobody_objects_to_becomes_usual_after_months():
    scan = Scan(*(attack("night", day) for day in range(21, 140) if day % 7 < 5), base=office(4, 140))
    assert scan.raw("u0", 77, 3) > 5
    assert scan.raw("u0", 137, 3) < 2
