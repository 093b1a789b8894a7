import numpy as np
import polars as pl
import pytest

from detectors import pipeline
from detectors.core.recipe import Recipe
from detectors.core.words import DETECTOR_NAMES, MAP_NAMES, Kind
from detectors.features.traces import features
from detectors.model import Model
from tests.detectors.frames import events_of, hour

USUAL = ["open stat " + "read write " * (1 + number % 3) + "close exit" for number in range(120)]
SHELL = "open stat read write dup execve close exit"


def log(traces):
    entity, action = zip(*[(f"p{at}", call) for at, trace in enumerate(traces) for call in trace.split()], strict=True)
    return events_of(entity=entity, action=action)


def fit(events, **choices):
    return pipeline.fit(events, Recipe(Kind.TRACES, **choices))


def strangest(scored):
    item = scored.items.top_k(1, by="raw")
    return item["entity"].item(), pipeline.explain(scored.model, item)[0]


@pytest.mark.parametrize("map", ["auto", "standard"])
@pytest.mark.parametrize("detector", DETECTOR_NAMES)
def test_a_case_points_at_the_calls_that_made_it_strange(detector, map):
    events = log([*USUAL, SHELL])
    entity, reasons = strangest(fit(events, detector=detector, map=map))
    rare = next(reason for reason in reasons if reason.signal == "rare run")
    pointed_at = events.filter(rare.selector.expression(events.schema))
    assert {entity} == set(pointed_at["entity"]) == {"p120"}
    assert {"dup", "execve"} & set(pointed_at["action"])
    assert rare.text == f"Ran {rare.subject} once; it is in only 1 of 121 traces"
    assert " → ".join(pointed_at["action"]) in rare.subject


def test_a_call_first_seen_after_the_fit_is_flagged_and_named():
    model = fit(log(USUAL)).model
    scored = pipeline.score(model, log([*USUAL[:3], "open stat read write ptrace close exit"]))
    assert (scored.items["score"] > model.default_threshold).to_list() == [False, False, False, True]
    assert strangest(scored)[1][0].text == "Ran ptrace once; it is in none of 120 traces"


def test_usual_calls_in_another_order_are_found():
    entity, reasons = strangest(fit(log([*USUAL, "open stat close read write exit"])))
    assert (entity, reasons[0].signal) == ("p120", "rare run")
    assert "→" in reasons[0].subject


def test_a_trace_that_stops_early_is_told_what_it_lacks():
    entity, reasons = strangest(fit(log([*USUAL, "open stat read write"])))
    assert entity == "p120"
    assert "Never ran close or exit; each is in 120 of 121 traces" in [
        reason.text.replace("exit or close", "close or exit") for reason in reasons
    ]


def test_a_loop_is_set_against_the_usual_count():
    _, reasons = strangest(fit(log([*USUAL, "open " + "stat " * 60 + "read write close exit"]), settings={"length": 1}))
    assert "Ran stat 60 times; usual is once in a trace that has it" in [reason.text for reason in reasons]


def test_a_lone_trace_has_nothing_rare_in_it():
    assert [reason.text for reason in strangest(fit(log([SHELL])))[1]] == [
        "Nothing stands out: the model knows only one trace"
    ]


def test_calls_are_taken_in_time_order():
    events = events_of(entity=["a", "b", "a"], action=["exit", "open", "open"], time=[hour(2), hour(1), hour(0)])
    items = fit(events).items.select("entity", "calls", "start", "end")
    assert items.rows() == [("a", ["open", "exit"], hour(0), hour(2)), ("b", ["open"], hour(1), hour(1))]


@pytest.mark.parametrize("interleaved", [False, True])
def test_traces_are_the_same_however_their_events_are_cut(interleaved, monkeypatch):
    events = log([*USUAL[:20], SHELL]).with_columns(sensitive=pl.col("action") == "execve")
    events = events.sort(pl.int_range(pl.len()).over("entity"), maintain_order=True) if interleaved else events
    whole = fit(events).items
    monkeypatch.setattr(features, "PIECE", 13)
    assert fit(events).items.rows() == whole.rows()


def test_a_call_that_is_off_or_grouped_with_another_no_longer_counts():
    events = log([*USUAL, USUAL[0].replace("read", "pread"), USUAL[0] + " futex"])
    raw = fit(events, off=["futex"], groups={"read": ["pread"]}).items["raw"]
    assert raw[-2] == raw[-1] == raw[0]


@pytest.mark.parametrize("map", MAP_NAMES)
def test_a_saved_model_gives_the_same_scores_reasons_and_likeness(map, tmp_path):
    model = fit(log(USUAL), map=map).model
    model.save(tmp_path / "model")
    before, after = (pipeline.score(each, log([USUAL[0], SHELL])) for each in (model, Model.load(tmp_path / "model")))
    assert after.items["score"].equals(before.items["score"])
    assert strangest(after) == strangest(before)
    np.testing.assert_array_equal(after.model.features.likeness(after.items), model.features.likeness(before.items))
