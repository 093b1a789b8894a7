import numpy as np
import polars as pl
import pytest

from detectors import pipeline
from detectors.core.recipe import Recipe
from detectors.core.words import Kind
from tests.detectors.frames import events_of, hour, labels_of, office


def deeds(user, day, action, times, at=14):
    moments = [hour(24 * day + at + step / times) for step in range(times)]
    return events_of(time=moments, entity=[user] * times, action=[action] * times)


class Office:
    def __init__(self, *extra, users=20):
        events = pl.concat([office(users, days=30), *extra]).with_columns(id=pl.int_range(pl.len(), dtype=pl.UInt64))
        self.scored = pipeline.fit(events.sort("time"), Recipe(Kind.ACTIVITY))

    def after(self, *verdicts):
        """The items, ranked after verdicts given as (user, day, verdict)."""
        labels = labels_of(*({"entity": u, "start": hour(24 * day + 14), "verdict": v} for u, day, v in verdicts))
        items = self.scored.items
        ranks = pipeline.prioritise(self.scored.model, items, labels)
        return items.hstack(ranks).with_columns(
            shift=pl.col("priority") - pl.col("score"), place=pl.col("priority").rank("ordinal", descending=True)
        )


def at(items, user, day):
    return items.filter(entity=user, start=hour(24 * day + 14)).row(0, named=True)


@pytest.fixture(scope="module")
def bursts():
    return Office(
        deeds("user1", 22, "delete", 25),
        deeds("user2", 23, "delete", 25),
        deeds("user1", 24, "login", 25),
        deeds("user1", 25, "delete", 400),
    )


def test_a_malicious_verdict_raises_its_like_more_than_anything_else_and_lowers_nothing(bursts):
    items = bursts.after(("user1", 22, "malicious"))
    twin = at(items, "user2", 23)
    assert twin["shift"] > 0.5 and twin["moved_by"] == 0
    assert twin["shift"] == items.filter(pl.col("entity") != "user1")["shift"].max()
    assert items["shift"].min() >= 0 and items["shift"].median() < 0.1


def test_an_expected_verdict_sinks_its_like_and_raises_nothing(bursts):
    items = bursts.after(("user1", 22, "expected"))
    assert at(items, "user2", 23)["shift"] < -1 and at(items, "user2", 23)["moved_by"] == 0
    assert items["shift"].max() <= 0


@pytest.mark.parametrize("day", [24, 25], ids=["a different burst", "a far larger burst"])
def test_clearing_one_behaviour_leaves_the_users_other_behaviour_alone(bursts, day):
    other = at(bursts.after(("user1", 22, "expected"), ("user2", 23, "expected")), "user1", day)
    assert other["shift"] > -0.1 and other["moved_by"] is None


@pytest.mark.parametrize("verdict", ["unsure", "bad data"])
def test_other_verdicts_teach_nothing(bursts, verdict):
    items = bursts.after(("user1", 22, verdict))
    assert (items["shift"] == 0).all() and items["moved_by"].count() == 0


def test_the_verdict_that_is_named_is_one_that_pulls_that_way(bursts):
    items = bursts.after(("user3", 5, "unsure"), ("user1", 24, "malicious"), ("user1", 22, "expected"))
    named = items.group_by(pl.col("shift") > 0).agg(pl.col("moved_by").drop_nulls().unique())
    assert dict(named.rows()) == {True: [1], False: [2]}


def test_a_later_verdict_on_an_item_replaces_the_earlier(bursts):
    changed = bursts.after(("user1", 22, "malicious"), ("user1", 22, "expected"))
    assert np.allclose(changed["priority"], bursts.after(("user1", 22, "expected"))["priority"])


def test_one_confirmed_hour_brings_the_rest_of_a_slow_incident_to_the_head_of_the_queue():
    days = range(22, 28)
    slow = Office(*(deeds("user7", day, "delete", 4) for day in days), users=100)
    before, after = slow.after(), slow.after(("user7", 24, "malicious"))
    was, now = (np.array([at(items, "user7", day)["place"] for day in days if day != 24]) for items in (before, after))
    assert (now <= was).all() and now.mean() < was.mean() / 2 and np.median(now) <= 10
