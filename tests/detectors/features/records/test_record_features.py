from datetime import timedelta
from uuid import UUID

import numpy as np
import polars as pl
import pytest

from detectors import pipeline, scan
from detectors.core.errors import InputError
from detectors.core.words import DETECTOR_NAMES, MAP_NAMES
from detectors.model import Model
from tests.detectors.features.records.tables import between_hosts, changed, connections
from tests.detectors.frames import MONDAY

TABLE = connections()


def raw(result):
    return result.scores["raw"].to_numpy()


def texts(result, row):
    return [reason.text for reason in pipeline.explain(result.model, result.items.filter(row=row))[0]]


def test_ids_timestamps_and_free_text_are_not_features():
    rng, row = np.random.default_rng(0), pl.int_range(pl.len())
    cluttered = TABLE.with_columns(
        id=row + 1000,
        token=pl.Series([str(UUID(bytes=rng.bytes(16))) for _ in range(len(TABLE))]),
        time=pl.lit(MONDAY) + row * timedelta(seconds=7),
        closed_at=1_741_000_000 + row * 9,
        comment=pl.format("seen by the sensor in rack {} of the hall", row),
    )
    result = scan(cluttered, kind="records")
    assert set(result.model.features.switches()) == set(TABLE.columns)
    np.testing.assert_array_equal(raw(result), raw(scan(TABLE)))


@pytest.mark.parametrize("detector", DETECTOR_NAMES)
def test_a_missing_value_is_not_strange_in_itself(detector):
    new = changed(connections(100, seed=1), [3], duration=None)
    assert scan(new, baseline=TABLE, detector=detector).scores["score"][3] < 2


def test_a_column_that_a_later_log_lacks_is_blank_and_a_new_one_is_left_out():
    model, new = scan(TABLE).model, connections(100, seed=1)
    blank = scan(new.with_columns(duration=None), baseline=model)
    np.testing.assert_array_equal(raw(scan(new.rename({"duration": "other"}), baseline=model)), raw(blank))


@pytest.mark.parametrize("detector", DETECTOR_NAMES)
def test_a_value_first_seen_after_the_fit_leads_and_is_named(detector):
    result = scan(changed(connections(100, seed=1), [3], service="irc"), baseline=TABLE, detector=detector)
    assert 3 in result.scores.top_k(5, by="raw")["row"]
    assert texts(result, 3)[0].startswith("service was “irc”, never seen before; the commonest is")


@pytest.mark.parametrize("owner", ["src_ip", "user", "host"])
def test_flagged_records_of_one_owner_make_one_case(owner):
    baseline = between_hosts(TABLE).drop("dst_ip").rename({"src_ip": owner})
    later = between_hosts(connections(100, seed=1), MONDAY + timedelta(days=1)).drop("dst_ip").rename({"src_ip": owner})
    cases = scan(changed(later, [3, 13, 53, 4], sent=1e9), baseline=baseline, kind="records").cases()
    assert {case.entity: case.items for case in cases if case.score > 4} == {"10.0.0.3": 3, "10.0.0.4": 1}


def test_a_sweep_of_ordinary_connections_is_found_by_its_counts():
    sweep = between_hosts(connections(25, seed=1)).with_columns(
        time=pl.lit(MONDAY + timedelta(hours=1)) + pl.int_range(pl.len()) * timedelta(seconds=1),
        src_ip=pl.lit("10.0.0.66"),
    )
    case = scan(pl.concat([between_hosts(TABLE), sweep])).cases(1)[0]
    assert (case.entity, case.reasons[0].signal, case.reasons[0].subject) == (
        "10.0.0.66",
        "burst",
        "records in a minute",
    )


def test_a_number_is_set_against_the_usual_range_and_leads_to_its_own_row():
    result = scan(changed(TABLE, [7], sent=123_456_789))
    reason, usual = result.cases(1)[0].reasons[0], result.model.features.fitted["usual"]["x:sent"]["range"]
    assert reason.text == f"sent was 123,456,789; usual is {usual[0]:.0f} to {usual[1]:,.0f}"
    assert reason.selector.values == {"id": result.items.filter(row=7)["record"].to_list()}


def test_a_value_that_is_usual_overall_is_set_against_similar_records():
    result = scan(changed(TABLE, [7], protocol="tcp", service="dns", sent=60))
    assert result.cases(1)[0].row == 7
    assert texts(result, 7)[0] == "protocol was “tcp”; the records most like it have “udp”"
    result = scan(changed(TABLE, [7], protocol="udp", service="dns", sent=5000))
    assert texts(result, 7)[0].startswith("sent was 5,000; the records most like it have ")


def test_a_number_that_is_odd_only_with_all_the_others_is_set_against_their_prediction():
    parts = np.random.default_rng(0).normal(100, 10, (2000, 6))
    parts[7] = 100
    table = pl.DataFrame(parts).with_columns(total=parts.sum(axis=1) + 22 * (np.arange(2000) == 7))
    result = scan(table, kind="records")
    assert result.cases(1)[0].row == 7
    assert texts(result, 7) == ["total was 622; the other columns suggest 600"]


def test_in_a_tiny_log_an_extreme_is_not_part_of_its_own_usual_range():
    table = pl.DataFrame({"sent": [10.0, 12, 11, 900], "duration": [1.0, 1, 1, 1]})
    assert texts(scan(table), 3) == ["sent was 900; usual is 11 to 12"]
    assert texts(scan(table), 2)[0].startswith("No single value stands out")
    assert texts(scan(table.head(1), kind="records"), 0) == ["Nothing stands out: the model knows only one record"]


def test_a_feature_that_is_off_plays_no_part_and_one_must_be_left():
    np.testing.assert_array_equal(raw(scan(TABLE, off=["sent"])), raw(scan(TABLE.drop("sent"), kind="records")))
    with pytest.raises(InputError, match="no number or category"):
        scan(TABLE, off=TABLE.columns)


@pytest.mark.parametrize("map", MAP_NAMES)
def test_a_saved_model_gives_the_same_scores_and_reasons(map, tmp_path):
    model = scan(between_hosts(TABLE), map=map).model
    model.save(tmp_path / "model")
    new = changed(between_hosts(connections(50, seed=1), model.facts.last), [3], service="irc")
    before, after = scan(new, baseline=model), scan(new, baseline=Model.load(tmp_path / "model"))
    assert after.scores.equals(before.scores)
    assert after.cases() == before.cases()
