from datetime import timedelta
from itertools import pairwise

import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st

from detectors.features.records.recent import COUNTS, counted_events, counts_possible, recent_counts
from tests.detectors.frames import MONDAY, events_of

connection = st.tuples(
    st.sampled_from([0, 1, 20, 59, 60, 500]),
    st.sampled_from(["a", "a", "b", None]),
    st.sampled_from([True, False, None]),
    st.sampled_from(["x", "y", "z", None]),
    st.sampled_from(["22", "80"]),
)
logs = st.lists(connection, min_size=1, max_size=25)
quick = settings(max_examples=30, deadline=None, derandomize=True)


def connections(rows):
    pauses, entity, failed, host, port = zip(*rows, strict=True)
    time = [MONDAY + timedelta(seconds=sum(pauses[: row + 1])) for row in range(len(rows))]
    return events_of(time=time, entity=entity, failed=failed, **{"f:host": pl.Series(host, dtype=str), "f:port": port})


def counts_of(events, state=None):
    counts, state = recent_counts(state or {}, events, list(COUNTS))
    return pl.DataFrame(counts).rows(), state


def plainly(events, entity, time):
    if entity is None:
        return (None,) * 4
    own = events.filter(pl.col("time").is_between(time - timedelta(minutes=1), time, "right"), entity=entity)
    return len(own), own["failed"].sum(), own["f:host"].drop_nulls().n_unique(), own["f:port"].n_unique()


@quick
@given(logs)
def test_counts_are_those_of_the_entitys_last_minute(rows):
    events = connections(rows)
    assert counts_of(events)[0] == [plainly(events, *key) for key in events.select("entity", "time").rows()]


@quick
@given(logs, st.sets(st.integers(1, 24), max_size=4))
def test_counts_are_the_same_in_pieces_as_in_one(rows, cuts):
    events, state, found = connections(rows), {}, []
    between_moments = sorted(cut for cut in cuts if cut < len(rows) and rows[cut][0])
    for start, stop in pairwise([0, *between_moments, len(rows)]):
        counts, state = counts_of(events[start:stop], state)
        found += counts
    assert found == counts_of(events)[0]


def test_a_count_leads_to_the_events_that_it_counted():
    events = connections([(20, entity, failed, "x", "22") for entity in "aab" for failed in (True, False)] * 2)
    for (entity, time), counts in zip(events.select("entity", "time").rows(), counts_of(events)[0], strict=True):
        selectors = [counted_events(name, entity, time) for name in ("records in a minute", "failures in a minute")]
        assert [events.filter(each.expression(events.schema)).height for each in selectors] == list(counts[:2])


def test_only_what_the_log_has_columns_for_is_counted():
    assert counts_possible(events_of(time=[MONDAY], entity=["a"])) == ["records in a minute"]
    assert counts_possible(events_of(entity=["a"], failed=[True])) == []
