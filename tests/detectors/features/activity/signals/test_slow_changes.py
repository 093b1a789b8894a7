from tests.detectors.features.activity.office import Scan, at, does, office

WEEKDAYS = [day for day in range(56) if day % 7 < 5]


def test_a_colleagues_kind_of_work_is_unusual_work():
    scan = Scan(does("u0", "build", 22, 17, times=3), does("u0", "deploy", 22, 17, times=2))
    reason = scan.reasons("u0", 22, 17)["unusual work"]
    assert scan.is_flagged("u0", 22, 17)
    assert reason.text == "Unusual work: 5 of 5 events are “build” or “deploy”; usually 2%"
    assert scan.lines(reason).height == 5


def test_an_action_that_creeps_up_over_weeks_is_flagged_though_no_hour_stands_out():
    before = [does("u0", "connect drive", day) for day in WEEKDAYS[:28:2]]
    after = [does("u0", "connect drive", day, hour) for day in WEEKDAYS[28:] for hour in (10, 12, 14)]
    scan = Scan(*before, *after, base=office(8, 56))
    reason = scan.reasons("u0", 53, 14)["rising use"]
    assert scan.is_flagged("u0", 53, 14)
    assert not scan.is_flagged("u0", 53, 9)
    assert reason.text.startswith(f"{scan.lines(reason).height} “connect drive” events in the last 1")
    assert reason.text.endswith("a working day")


def test_different_small_oddities_add_up_over_days():
    oddities = [{"host": "pc-u2"}, {"bytes": 40_000.0}, {"address": "10.0.0.9"}, {"times": 12}, {"host": "pc-u4"}]
    oddities += [{"bytes": 50_000.0}, {"address": "10.0.0.8"}, {"host": "pc-u6"}]
    days = [does("u0", "read", day, **oddity) for day, oddity in zip(WEEKDAYS[-8:], oddities, strict=True)]
    run, alone = Scan(*days, base=office(8, 56)), Scan(days[-2], base=office(8, 56))
    assert run.is_flagged("u0", 52)
    assert run.raw("u0", 52) > alone.raw("u0", 52) + 0.5
    assert run.reasons("u0", 52)["day after day"].selector.start <= at(44)


def test_a_rise_over_weeks_is_found_in_windows_of_a_day():
    days = [does("u0", "connect drive", day, hour) for day in WEEKDAYS for hour in range(10, 12 if day < 35 else 16)]
    scan = Scan(*days, base=office(8, 56), window="1d")
    assert "rising use" in scan.reasons("u0", 53, 0)
    assert scan.is_flagged("u0", 53, 0)
