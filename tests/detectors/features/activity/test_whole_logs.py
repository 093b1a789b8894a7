"""What an analyst gets from `scan` under the defaults."""

import polars as pl
import pytest

from benchmarks.calibration import MOST_CLEAN_CASES, clean_cases, kept_promises
from benchmarks.labelled import Labelled
from detectors import scan
from detectors.tuning.evaluation import evaluate


def opened(result):
    return [case for case in result.cases(10) if case.opened]


def texts(case):
    return " ".join(reason.text for reason in case.reasons)


def test_the_break_in_and_the_guesses_at_root_lead_a_real_auth_log(shared):
    cases = opened(scan(shared / "formats/authlog/auth.log"))
    assert cases[0].entity == "elastic_user_0"
    assert "on March 30 at 16:01:36 UTC after 147 failed attempts" in cases[0].reasons[0].text
    assert any("120 failed passwords from 49.4.143.105 in an hour" in texts(case) for case in cases[:5])
    assert not any(case.entity == "49.4.143.105" or case.entity.startswith("ip-") for case in cases)
    assert not any("cron" in f"{case.entity} {texts(case)}".lower() for case in cases)


def test_probes_open_cases_and_outrank_googlebot_in_a_real_access_log(shared):
    result = scan(path := shared / "formats/access/apache_logs")
    lines = path.read_text().lower().splitlines()
    fckeditor, wordpress, googlebot = (
        {line.split()[0] for line in lines if word in line} for word in ("fckeditor", "wp-login", "googlebot")
    )
    best = dict(result.items.group_by("entity").agg(pl.max("score")).iter_rows())
    assert min(best[client] for client in fckeditor | wordpress) > max(best[client] for client in googlebot)
    entities = {case.entity for case in opened(result)}
    assert fckeditor <= entities
    assert wordpress & entities
    assert not googlebot & entities


def test_the_cleared_audit_log_heads_the_first_case_of_a_real_windows_log(shared):
    first = scan(shared / "formats/evtx/Security.evtx").cases(1)[0]
    assert first.reasons[0].text == "Sensitive: 1 “audit log cleared” event"


def test_a_scanner_opens_a_case_in_a_real_log_of_a_few_clients(shared):
    assert [case.entity for case in opened(scan(shared / "formats/iis/w3c_big.log"))] == ["183.60.244.30"]


@pytest.mark.parametrize(("name", "target"), [("backoffice", 0.62), ("commands", 0.36)])
def test_the_labelled_sets_reach_their_average_precision(shared, name, target):
    folder = shared / "benchmarks" / name
    truth = pl.read_csv(folder / "truth.csv", try_parse_dates=True).with_columns(hostile=True)
    items = scan(folder / "log.csv.gz").scores.join(truth, on=["entity", "start"], how="left")
    assert evaluate(items["score"].to_numpy(), items["hostile"].is_not_null().to_numpy()).average_precision >= target


@pytest.mark.parametrize("spoilt", [False, True])
def test_scores_mean_what_they_say_on_real_activity(shared, spoilt):
    assert kept_promises(Labelled.shared("backoffice"), "auto", spoilt).met


def test_scores_mean_what_they_say_on_generated_activity():
    assert kept_promises(Labelled.generated(150, 60, seed=7), "auto", spoilt=False).met


def test_a_generated_month_without_incidents_opens_few_cases():
    assert clean_cases(1000, seed=7) <= MOST_CLEAN_CASES
