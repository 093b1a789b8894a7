"""Verdicts that cross a re-rank: on a case that it has dropped, or while it runs."""

import polars as pl
import pytest

from geoanomaly_web.triage import verdicts
from geoanomaly_web.triage.cases import syncing
from geoanomaly_web.triage.cases.groups import groups_of
from geoanomaly_web.triage.cases.storing import let_go
from geoanomaly_web.triage.models import Findings
from tests.support.cases import burst, case_of, office_with, open_entities
from tests.support.jobs import run_jobs
from tests.support.sources import fitted_source

RECORDS = pl.DataFrame({"size": [*range(200), 90_000], "kind": ["a", "b"] * 100 + ["c"]})
TRACES = pl.DataFrame({"trace": [f"t{n // 8}" for n in range(400)], "call": ["open", "read"] * 199 + ["exec", "kill"]})


def dropped(case):
    let_go(pl.Series("id", [case.pk]))
    return case


def judge_in_queue(client, case):
    return client.post("/queue/act/", {"do": "malicious", "case": f"{case.pk}:{case.version}"})


@pytest.mark.parametrize("log", [office_with(burst("user1", 7), burst("user1", 7, hour=18)), RECORDS, TRACES])
def test_the_verdict_brings_the_case_back_as_it_was(workspace, analyst, log):
    case = fitted_source(workspace, log).cases.latest("score")
    seen = Findings.objects.get(case=case)
    assert judge_in_queue(analyst, dropped(case)).status_code == 200
    run_jobs()
    now = case.source.cases.get(pk=case.pk)
    assert (now.status, now.verdict, now.headline, now.went) == ("judged", "malicious", case.headline, None)
    assert (now.label.members, now.findings.reasons) == (seen.members, seen.reasons)


def test_the_cases_own_page_keeps_the_verdict_and_its_note(source, analyst):
    case = dropped(case_of(source, "user1"))
    analyst.post(case.get_absolute_url(), {"do": "expected", "version": case.version, "note": "Asked her"})
    assert source.labels.values_list("case", "verdict", "note").get() == (case.pk, "expected", "Asked her")


def test_a_case_whose_items_are_in_another_case_stays_gone(source, analyst):
    case, heir = case_of(source, "user1"), case_of(source, "user1")
    findings, heir.pk = heir.findings, None
    heir.save()
    findings.case = heir
    findings.save()
    assert "has left the queue" in judge_in_queue(analyst, dropped(case)).text
    page = analyst.post(case.get_absolute_url(), {"do": "expected", "version": case.version}, follow=True)
    assert "Nothing was changed" in page.text and page.context["case"] == heir
    assert not source.labels.exists()


def test_a_case_that_is_judged_during_a_rerank_does_not_open_again(source, monkeypatch):
    def judging_meanwhile(*given):
        verdicts.judge([case_of(source, "user1")], "expected", None)
        return groups_of(*given)

    monkeypatch.setattr(syncing, "groups_of", judging_meanwhile)
    syncing.sync_cases(source)
    assert open_entities(source) == ["user2", "user3"]
