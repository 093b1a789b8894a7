import numpy as np
import polars as pl
import pytest

from detectors import pipeline
from detectors.algorithms.auto_activity import AutoActivity
from detectors.core.recipe import Recipe
from detectors.features.activity.signals import SIGNALS
from detectors.readers import read
from detectors.tuning.evaluation import evaluate


def points(*rows):
    return np.array([[row.get(name, 0) for name in SIGNALS] for row in rows], np.float32)


def test_a_signal_that_fires_all_the_time_is_turned_down():
    detector = AutoActivity().fit(points(*[{"burst": 4}] * 200, *[{}] * 800))
    noisy, quiet = detector.raw(points({"burst": 4}, {"travel": 4}))
    assert (noisy, quiet) == pytest.approx((1.5, 4))


def test_signals_that_always_come_together_add_less_than_unrelated_ones():
    detector = AutoActivity().fit(points(*[{"burst": 1.2, "variety": 1.2}] * 200, *[{}] * 800))
    alone, related, unrelated = detector.raw(
        points({"burst": 3}, {"burst": 3, "variety": 3}, {"burst": 3, "travel": 3})
    )
    assert alone < related < unrelated


def scanned(path):
    scored = pipeline.fit(read([path]).events, Recipe())
    return scored.model, scored.items.sort("score", descending=True)


@pytest.mark.parametrize(("name", "target"), [("backoffice", 0.62), ("commands", 0.36)])
def test_the_labelled_sets_reach_their_average_precision(shared, name, target):
    folder = shared / "benchmarks" / name
    truth = pl.read_csv(folder / "truth.csv", try_parse_dates=True).with_columns(hostile=True)
    items = scanned(folder / "log.csv.gz")[1].join(truth, on=["entity", "start"], how="left")
    assert evaluate(items["score"].to_numpy(), items["hostile"].is_not_null().to_numpy()).average_precision >= target


def test_the_break_in_and_the_guesses_at_root_lead_a_real_auth_log(shared):
    model, items = scanned(shared / "formats" / "authlog" / "auth.log")
    top = items.unique("entity", keep="first", maintain_order=True).head(5)
    told = dict(zip(top["entity"], (reasons[0].text for reasons in pipeline.explain(model, top)), strict=True))
    assert top["entity"][0] == "elastic_user_0"
    assert "on March 30 at 16:01:36 UTC after 147 failed attempts" in told["elastic_user_0"]
    assert told["root"].startswith("120 failed passwords from 49.4.143.105 in an hour")
    assert "49.4.143.105" not in told


def test_probes_outrank_googlebot_in_a_real_access_log(shared):
    path = shared / "formats" / "access" / "apache_logs"
    lines = path.read_text().lower().splitlines()
    best = dict(scanned(path)[1].group_by("entity").agg(pl.max("score")).iter_rows())
    probers = [best[line.split()[0]] for line in lines if "wp-login" in line or "fckeditor" in line]
    assert min(probers) > max(best[line.split()[0]] for line in lines if "googlebot" in line)
