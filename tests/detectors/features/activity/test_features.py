from functools import cache
from itertools import pairwise

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

from detectors import pipeline
from detectors.core.archive import load_tree, save_tree
from detectors.core.errors import InputError
from detectors.core.labels import NO_LABELS
from detectors.model import Model
from tests.detectors.features.activity.office import SYDNEY, Scan, at, does, office

STRANGER = "203.0.113.9"


@cache
def eventful():
    """A log in which every signal has something to find, much of it across midnights."""
    return Scan(
        *(does(f"u{n}", "login", 15, 20 + n, 9, failed=True, address=STRANGER) for n in range(8)),
        does("u3", "login", 16, 5, address=STRANGER, **SYDNEY),
        *(does("u0", "download", day, hour, 6, bytes=1e6) for day in range(17, 28) for hour in (10, 14)),
        *(does("u1", "build", 18, host=f"pc-{n}", resource=f"/docs/{n}") for n in range(9)),
        *(does(f"u{n}", "sync", day, address="192.0.2.1") for n in range(2, 11) for day in (21, 22)),
        does("u4", "read", 19, failed=True, resource="/.env", sensitive=True),
        base=office().filter((pl.col("entity") != "u11") | ~pl.col("time").is_between(at(5), at(24))),
    )


def test_the_eventful_log_gives_work_to_every_signal():
    signals = eventful().items["findings"].explode().drop_nulls().struct["signal"]
    assert set(signals) == set(signals.dtype.categories)


@settings(max_examples=6)
@given(st.sets(st.integers(1, 27), min_size=1, max_size=5) | st.just({16, 17, 22}))
def test_a_log_in_pieces_gets_the_same_items_as_in_one(tmp_path_factory, midnights):
    scan, state, pieces = eventful(), {}, []
    path = tmp_path_factory.mktemp("state") / "state.zip"
    for first, last in pairwise([0, *sorted(midnights), 28]):
        events = scan.events.filter(pl.col("time").is_between(at(first), at(last), "left"))
        scored = pipeline.score(scan.model, events, state)
        save_tree(path, scored.state)
        state = load_tree(path)
        pieces += [scored.items] * (scored.items.height > 0)
    assert_frame_equal(pl.concat(pieces), scan.items, rel_tol=1e-6)


def test_an_item_is_judged_only_by_what_came_before_it():
    scan = eventful()
    early = pipeline.score(scan.model, scan.events.filter(pl.col("time") < at(18, 11)), {}).items
    assert_frame_equal(early, scan.items.head(early.height), rel_tol=1e-6)


def test_a_step_leaves_the_state_that_it_was_given_as_it_was():
    model, more = eventful().model, does("u0", "grant", 29, 3, times=20)
    assert_frame_equal(pipeline.score(model, more).items, pipeline.score(model, more).items)


def test_a_log_can_be_scored_against_a_later_baseline():
    scan = eventful()
    items = pipeline.score(scan.model, scan.events.filter(pl.col("time") < at(17))).items
    assert items.top_k(1, by="score")["entity"].item() in ("u3", STRANGER)


@pytest.mark.parametrize("detector", ["auto", "gaussian"])
def test_a_saved_model_scores_and_explains_new_entities_actions_and_fields(tmp_path, detector):
    Scan(detector=detector).model.save(tmp_path / "model.zip")
    model = Model.load(tmp_path / "model.zip")
    events = does("new", "^wipe.*$", 29, times=70).drop("f:host").with_columns(pl.lit("x").alias("f:shell"))
    items = pipeline.score(model, events).items
    reason = pipeline.explain(model, items)[0][0]
    assert items["score"].item() > model.default_threshold
    assert "“^wipe.*$”" in reason.text
    assert events.filter(reason.selector.expression(events.schema)).height == 70


def test_every_item_has_a_reason_that_leads_to_lines():
    scan = eventful()
    items = scan.items.filter((pl.col("raw") > 2) | (pl.int_range(pl.len()) % 50 == 0))
    for reasons in pipeline.explain(scan.model, items):
        assert [reason.share for reason in reasons] == sorted((reason.share for reason in reasons), reverse=True)
        assert reasons
        assert all(scan.lines(reason).height for reason in reasons)


def test_a_sensitive_action_is_named():
    assert eventful().reasons("u4", 19)["sensitive"].text == "Sensitive: 1 “read” event"


def test_context_makes_no_items():
    context = does("u0", "cron", 29, weight=0)
    features = eventful().model.features
    items, _ = features.step({}, context, NO_LABELS)
    assert items.is_empty()
    assert items.schema == eventful().items.drop("raw", "score").schema
    with pytest.raises(InputError, match="Nothing to fit on"):
        Scan(base=context)


def test_without_a_map_the_points_are_the_counts_of_actions():
    hours = [does("a", "x", 0, 1, 2), does("a", "y", 0, 1), does("a", "x", 0, 2, 3), does("b", "y", 0, 2, weight=3)]
    scan = Scan(base=pl.concat(hours), detector="gaussian", map="none")
    assert scan.model.features.points(scan.items).tolist() == [[2, 1], [3, 0], [0, 3]]


def test_grouped_actions_count_as_one_and_lead_to_all_their_lines():
    burst = does("u0", "build", 22, 17, times=30), does("u0", "deploy", 22, 17, times=30)
    scan = Scan(*burst, groups={"release": ["build", "deploy"]}, detector="gaussian")
    reason = scan.reasons("u0", 22, 17)["count"]
    assert reason.text.startswith("60 “release” events in an hour; usually 0 to ")
    assert scan.lines(reason).height == 60


@pytest.mark.parametrize("off", ["new value", "country"])
def test_a_signal_or_a_field_can_be_switched_off_and_is_still_listed(off):
    scan = Scan(does("u0", "read", 22, country="KP"), off=[off])
    assert not scan.alarms()
    assert off in scan.model.features.switches()


@pytest.mark.parametrize("window", ["15m", "6h", "1d"])
def test_a_burst_is_found_whatever_the_window(window):
    scan = Scan(does("u0", "download", 22, 12, times=120), window=window)
    assert scan.items.top_k(1, by="raw").select("entity", pl.col("start").dt.date()).row(0) == ("u0", at(22).date())


def test_one_day_of_ten_users_flags_a_plain_attack_and_says_that_history_is_short():
    scan = Scan(does("u0", "login", 0, 12, times=40, failed=True), base=office(10, 1))
    assert scan.items.top_k(1, by="raw")["entity"].item() == "u0"
    assert scan.is_flagged("u0", 0, 12)
    assert any("History is short (8 hours)" in note for note in scan.model.notes)


def test_peers_are_those_who_do_the_same_work():
    features = Scan().model.features
    assert set(features.peers_of("u0")) == {"u2", "u4", "u6", "u8", "u10"}
    assert features.peers_of("nobody") == []


def test_like_incidents_of_different_users_are_nearer_than_unlike_ones_of_one_user():
    scan = Scan(does("u0", "download", 22, times=60), does("u1", "download", 23, times=70), does("u0", "read", 23, 3))
    items = pl.concat([scan.item("u0", 22), scan.item("u1", 23), scan.item("u0", 23, 3)])
    burst, like, unlike = scan.model.features.likeness(items)
    assert np.linalg.norm(burst - like) < np.linalg.norm(burst - unlike) / 2


def test_thousands_of_actions_keep_items_narrow():
    scan = Scan(base=office().with_columns(action=(pl.int_range(pl.len()) % 3000).cast(pl.String)))
    counts = scan.items.select(pl.selectors.starts_with("x:"))
    assert counts.width <= 65
    assert counts.sum_horizontal().equals(scan.items["events"], check_names=False)


def test_a_cleared_log_heads_its_reasons_whatever_else_happened():
    deeds = does("u0", "grant", 22, times=90, sensitive=True), does("u0", "audit log cleared", 22, sensitive=True)
    scan = Scan(*deeds)
    first, *rest = pipeline.explain(scan.model, scan.item("u0", 22))[0]
    assert first.text == "Sensitive: 1 “audit log cleared” event"
    assert "burst" in [reason.signal for reason in rest]


DEEDS = st.builds(
    does,
    st.sampled_from(["a", "b", STRANGER]),
    st.sampled_from(["login", "read", None]),
    st.sampled_from([0, 1, 9, 400]),
    st.sampled_from([0, 23.9]),
    failed=st.sampled_from([True, False, None]),
    weight=st.sampled_from([1, 2**31]),
    address=st.sampled_from([STRANGER, None]),
    resource=st.sampled_from(["/", "/.env", None]),
    bytes=st.sampled_from([0, -1, 1e300, float("nan"), None]),
)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@settings(max_examples=25)
@given(st.lists(DEEDS, min_size=1, max_size=5), st.sampled_from(["1h", "1d"]))
def test_any_tiny_log_gets_finite_scores_and_reasons_that_lead_to_lines(deeds, window):
    scan = Scan(base=pl.concat(deeds), window=window)
    assert scan.items["score"].is_finite().all()
    assert all(scan.lines(reason).height for reasons in pipeline.explain(scan.model, scan.items) for reason in reasons)
