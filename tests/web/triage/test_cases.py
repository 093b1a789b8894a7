from datetime import timedelta

import polars as pl
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from detectors.core.recipe import Recipe
from detectors.tuning.cases import case_curve
from geoanomaly_web.sources.uploads import withdraw
from geoanomaly_web.training.adoption import adopt
from geoanomaly_web.triage import tasks, verdicts
from geoanomaly_web.triage.cases import sync_cases, syncing
from geoanomaly_web.triage.evidence import Evidence
from geoanomaly_web.triage.labels import labels_for
from geoanomaly_web.triage.signals import cases_opened
from tests.support.cases import burst, case_of, judged, move_threshold, office, office_with, open_entities
from tests.support.jobs import run_jobs
from tests.support.sources import feed, fitted_candidate, fitted_source, items_of, tiny_log


@pytest.fixture
def announced():
    entities = []

    def listen(cases, **_):
        entities.extend(case.entity for case in cases)

    cases_opened.connect(listen)
    yield entities
    cases_opened.disconnect(listen)


def ids_of(source):
    return dict(source.cases.filter(status="open").values_list("entity", "pk"))


def refit(source, **choices):
    adopt(fitted_candidate(source, Recipe(**choices)), None)
    run_jobs()


def test_each_incident_opens_a_case_and_ten_more_are_listed_below_the_line(source):
    assert open_entities(source) == ["user1", "user2", "user3"]
    below = source.cases.filter(status="below")
    assert below.count() == 10
    assert max(case.score for case in below) < source.threshold_in_force


@pytest.mark.parametrize("threshold", [0.5, 1, 2])
def test_the_queue_has_as_many_cases_as_the_slider_promises(source, threshold):
    move_threshold(source, threshold)
    assert len(open_entities(source)) == case_curve(items_of(source), [threshold])[0]


def test_a_second_sync_writes_no_case(source):
    with CaptureQueriesContext(connection) as queries:
        sync_cases(source)
    writes = [query["sql"] for query in queries if "SELECT" not in query["sql"]]
    assert not [sql for sql in writes if "triage_case" in sql or "triage_findings" in sql]


def test_cases_keep_their_ids_through_a_refit_with_another_window(source):
    before = ids_of(source)
    refit(source, window="6h")
    assert before.items() <= ids_of(source).items()
    assert case_of(source, "user1").end - case_of(source, "user1").start == timedelta(hours=6)


def test_a_case_that_goes_and_comes_back_is_the_same_case_and_is_announced_once(announced, workspace):
    source = fitted_source(workspace, office_with(burst("user1", 7)))
    before = ids_of(source)
    move_threshold(source, 99)
    move_threshold(source, None)
    assert ids_of(source) == before
    assert announced == ["user1"]


def test_untouched_cases_merge_into_the_oldest_and_its_link_still_leads_there(workspace, analyst):
    source = fitted_source(workspace, office_with(burst("user1", 6), burst("user1", 9, action="delete")))
    first, second = source.cases.filter(entity="user1", status="open").order_by("pk")
    move_threshold(source, 1e-9)
    assert case_of(source, "user1").pk == first.pk
    assert analyst.get(second.get_absolute_url(), follow=True).context["case"] == first


def test_a_worked_case_keeps_its_score_and_reasons_and_is_not_opened_again(source):
    before = judged(source, "user1", "malicious")
    refit(source, window="15m", detector="gaussian")
    after = case_of(source, "user1", start__lt=before.end, end__gt=before.start)
    assert (after.pk, after.score, after.verdict) == (before.pk, before.score, "malicious")
    assert after.findings.model_number == 1


def test_a_later_item_joins_an_untouched_case_but_opens_a_linked_case_beside_a_worked_one(source):
    worked, untouched = judged(source, "user1", "unsure"), case_of(source, "user2")
    feed(source, pl.concat([burst("user1", 7, 20, "wipe", 80), burst("user2", 8, 20, "shred", 80)]))
    assert case_of(source, "user1", status="open").follows == worked
    assert case_of(source, "user1", status="judged").items == 1
    assert (case_of(source, "user2").pk, case_of(source, "user2").items) == (untouched.pk, 2)


def test_clearing_an_hour_does_not_hide_what_it_grows_into(source):
    cleared = judged(source, "user3", "expected")
    feed(source, burst("user3", 9, times=2_000)[100:])
    grown = case_of(source, "user3", status="open")
    assert (grown.start, grown.follows) == (cleared.start, cleared)


def test_a_case_that_is_taken_up_during_a_sync_is_left_alone(source, monkeypatch):
    case, store = case_of(source, "user1"), syncing.store_cases

    def judge_first(rows):
        if not case_of(source, "user1", pk=case.pk).worked:
            verdicts.judge([case], "malicious", None)
        store(rows)

    monkeypatch.setattr(syncing, "store_cases", judge_first)
    move_threshold(source, 1e-9)
    case.refresh_from_db()
    assert (case.status, case.verdict, case.items) == ("judged", "malicious", 1)


def test_a_long_sync_hands_the_rest_of_its_work_to_a_waiting_rerank(source, monkeypatch):
    monkeypatch.setattr(syncing, "EXPLAINED_AT_ONCE", 4)
    tasks.rerank(source, None)
    move_threshold(source, 1e-9)
    assert len(open_entities(source)) < 20
    run_jobs()
    assert len(open_entities(source)) == 20


def test_withdrawing_the_log_removes_untouched_cases_and_a_worked_one_keeps_its_lines(source, administrator):
    case = case_of(source, "user1")
    lines = Evidence.of(case).lines(0)[:1000]["raw"].to_list()
    verdicts.comment(case, "Asking her manager", administrator.user)
    withdraw(source.uploads.get(), administrator.user)
    run_jobs()
    assert list(source.cases.all()) == [case]
    assert Evidence.of(source.cases.get()).lines(0)[:1000]["raw"].to_list() == lines != []
    assert administrator.get(case.get_absolute_url()).status_code == 200


def test_a_log_too_small_to_calibrate_lists_cases_without_a_rarity_and_says_why(workspace, viewer):
    source = fitted_source(workspace, tiny_log(days=1))
    page = viewer.get("/").text
    assert "Too few items" in page and "ann" in page and "1 in " not in page
    assert "1 in " not in viewer.get(source.cases.first().get_absolute_url()).text


def test_a_sensitive_action_opens_a_case_that_its_score_would_not(workspace, tmp_path):
    sign_in = "{time:%FT%T+00:00} gate sshd[1]: Accepted publickey for {user} from 10.0.0.1 port 22 ssh2\n"
    lines = [sign_in.format(**event) for event in office(3).iter_rows(named=True)]
    lines.append("2026-03-04T16:30:00+00:00 gate useradd[2]: new user: name=eve, UID=0, GID=0, home=/, shell=/bin/sh\n")
    (log := tmp_path / "auth.log").write_text("".join(lines))
    source = fitted_source(workspace, log)
    item = items_of(source).filter("sensitive").row(0, named=True)
    move_threshold(source, item["score"] + 1)
    assert case_of(source, item["entity"], status="open").cause == "sensitive"


def test_a_record_without_an_owner_is_a_case_of_its_own_and_its_verdict_names_the_record(workspace, analyst):
    sizes = [100 + row % 17 for row in range(2_000)] + [10**9]
    source = fitted_source(workspace, pl.DataFrame({"size": sizes, "kind": ["a", "b"] * 1_000 + ["z"]}))
    case = judged(source, "", "malicious", analyst)
    assert (case.who, labels_for(source)["record"].to_list()) == ("row 2,000", [int(case.record)])
    assert Evidence.of(case).lines()[:10]["raw"].to_list() == ["1000000000,z"]
    assert open_entities(source) == []


def test_a_trace_makes_a_case_whose_reason_leads_to_its_strange_calls(workspace, analyst):
    calls = {f"p{number}": ["open", "read", "read", "write", "close"] * (2 + number % 3) for number in range(300)}
    calls["p7"] += ["socket", "connect", "exec"]
    log = pl.DataFrame({"pid": list(calls), "syscall": list(calls.values())}).explode("syscall")
    source = fitted_source(workspace, log)
    case = source.cases.order_by("-priority")[0]
    assert (source.kind, case.entity) == ("traces", "p7")
    assert {"socket", "connect", "exec"} & set(Evidence.of(case).lines(0)[:100]["action"])
    verdicts.judge([case], "malicious", analyst.user)
    run_jobs()
    assert case_of(source, "p7").verdict == "malicious"
    assert analyst.get(case.get_absolute_url()).status_code == 200
