import csv
import io

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from geoanomaly_web.sources.uploads import add_upload
from geoanomaly_web.triage import verdicts
from tests.support.cases import burst, case_of, judged, move_threshold, office_with, open_entities
from tests.support.sources import csv_file, drop, fitted_source, text_file, tiny_log


def listed(client, **query):
    return [case.entity for case, _ in client.get("/", query).context["rows"]]


def act(client, do, *cases, **fields):
    return client.post("/queue/act/", {"do": do, "case": [f"{case.pk}:{case.version}" for case in cases], **fields})


def make_alike(source, count):
    """Gives the fold's key."""
    original = case_of(source, "user3")
    for number in range(count):
        case = case_of(source, "user3")
        findings, case.pk, case.entity, case.priority = case.findings, None, f"twin{number}", 3
        case.save()
        findings.case = case
        findings.save()
    return original.fold


def test_an_empty_queue_offers_the_drop_zone_and_then_shows_the_jobs_progress(workspace, analyst):
    assert "Drop log files" in analyst.get("/").text
    stamp = analyst.get("/queue/pulse/").json()
    add_upload(workspace, csv_file(tiny_log()), analyst.user)
    assert "Waiting its turn" in analyst.get("/").text
    assert analyst.get("/queue/pulse/").json() != stamp


def test_the_url_filters_searches_and_sorts(source, analyst):
    by_priority = [case.entity for case in source.cases.filter(status="open").order_by("-priority")]
    assert listed(analyst) == by_priority
    assert listed(analyst, sort="newest") == ["user3", "user2", "user1"]
    assert listed(analyst, since="2026-03-10", until="2026-03-10") == ["user2"]
    verdicts.assign([case_of(source, "user2")], analyst.user, analyst.user)
    verdicts.comment(case_of(source, "user3"), "Ticket 4711", analyst.user)
    judged(source, "user1", "malicious")
    assert listed(analyst, assignee="me") == listed(analyst, q="USER2") == ["user2"]
    assert listed(analyst, q="ticket") == listed(analyst, q=f"user3 #{case_of(source, 'user3').pk}") == ["user3"]
    assert listed(analyst, verdict="malicious") == listed(analyst, status="judged") == ["user1"]
    assert listed(analyst, status="suppressed") == []


@pytest.mark.parametrize("query", [{"since": "soon"}, {"fold": "9" * 30}, {"source": "0"}, {"q": "a\0"}, {"sort": "x"}])
def test_a_filter_that_cannot_be_read_is_named_and_left_out(source, analyst, query):
    page = analyst.get("/", query)
    assert f"The filter “{next(iter(query))}” was left out" in page.text
    assert len(page.context["rows"]) == 3


def test_another_workspace_sees_and_changes_nothing(source, outsider, viewer):
    case = case_of(source, "user1")
    assert listed(outsider, source=source.pk) == []
    assert "user1" not in outsider.get("/queue/cases.csv", {"source": source.pk}).getvalue().decode()
    assert act(outsider, "expected", case).status_code == 404
    assert act(outsider, "expected", fold=f"{case.fold}:{case.pk}").status_code == 400
    assert act(viewer, "expected", case).status_code == 403
    assert "Malicious <kbd>" not in viewer.get("/").text
    assert len(open_entities(source)) == 3


def test_several_cases_take_one_verdict_which_only_its_giver_can_undo(source, analyst, administrator):
    answer = act(analyst, "bad data", case_of(source, "user1"), case_of(source, "user2"))
    assert "You judged 2 cases bad data." in answer.text and open_entities(source) == ["user3"]
    batch = {"batch": answer.context["outcome"]["batch"]}
    assert administrator.post("/queue/undo/", batch).status_code == 400
    analyst.post("/queue/undo/", batch)
    assert len(open_entities(source)) == 3


def test_alike_cases_fold_into_a_row_whose_verdict_leaves_out_those_that_came_later(source, analyst):
    key = make_alike(source, 4)
    (lead, fold), *_ = [row for row in analyst.get("/").context["rows"] if row[1]]
    assert fold.size == len(listed(analyst, fold=key)) >= 5
    assert lead.priority == max(case.priority for case in source.cases.filter(fold=key))
    assert len(listed(analyst, unfolded="on")) == len(listed(analyst)) + fold.size - 1 == 7
    make_alike(source, 1)
    act(analyst, "expected", fold=str(fold))
    assert source.cases.filter(verdict="expected").count() == fold.size
    assert source.cases.filter(status="open", fold=key).count() == 1


def test_a_case_that_only_a_verdict_raised_keeps_its_own_row_and_takes_no_folds_verdict(source, analyst):
    key = make_alike(source, 5)
    source.cases.filter(entity="twin0").update(cause="feedback", priority=99)
    rows = analyst.get("/").context["rows"]
    (fold,) = [fold for _, fold in rows if fold]
    assert rows[0] == (case_of(source, "twin0"), None) and fold.size == len(listed(analyst, fold=key))
    act(analyst, "malicious", fold=str(fold))
    assert list(source.cases.filter(status="open", fold=key)) == [case_of(source, "twin0")]


def test_one_sources_queue_keeps_to_that_source_and_all_of_them_put_their_notes_away(source, workspace, analyst):
    fitted_source(workspace, tiny_log())
    drop(analyst, text_file("", "empty.log"), may_fail=True)
    everything, own = analyst.get("/").text, analyst.get("/", {"source": source.pk}).text
    assert "See the receipt" in everything and "Notes on 2 sources" in everything
    assert "See the receipt" not in own and "Notes on" not in own and "History is short" in own
    for page in (own, analyst.get(case_of(source, "user1").get_absolute_url()).text):
        assert f'href="/tune/?source={source.pk}"' in page and f'href="/explore/?source={source.pk}"' in page


def test_a_far_larger_case_is_not_folded_in_with_small_ones(workspace):
    source = fitted_source(
        workspace, office_with(burst("user1", 8, times=40), burst("user2", 8, times=41), burst("user3", 8, times=4_000))
    )
    folds = {case.entity: case.fold for case in source.cases.all()}
    assert folds["user1"] == folds["user2"] != folds["user3"]


def test_the_export_holds_the_filtered_list_and_runs_nothing_in_a_spreadsheet(source, viewer):
    source.cases.filter(entity="user1").update(entity="=cmd|'/c calc'!A1")
    text = viewer.get("/queue/cases.csv", {"q": "calc"}).getvalue().decode()
    (row,) = csv.DictReader(io.StringIO(text))
    assert (row["entity"], row["status"]) == ("'=cmd|'/c calc'!A1", "open")
    assert row["link"].endswith(f"/cases/{row['case']}/")


def test_no_page_asks_more_queries_as_cases_verdicts_and_comments_grow(source, analyst):
    case = judged(source, "user1", "malicious", analyst)
    urls = ["/", "/?status=all", case.get_absolute_url(), "/labels/", source.default_label_set.get_absolute_url()]
    urls += [
        reverse(f"triage:{name}", args=[source.pk]) + "?name=user1&field=action&value=read"
        for name in ("entity", "pivot", "rules", "learning")
    ]

    def queries():
        counts = {}
        for url in urls:
            with CaptureQueriesContext(connection) as asked:
                assert analyst.get(url).status_code == 200
            counts[url] = len(asked)
        return counts

    few = queries()
    move_threshold(source, 0.01)
    many = list(source.cases.filter(status="open"))
    assert len(many) > 15
    for other in many[:10]:
        verdicts.assign([other], analyst.user, analyst.user)
        verdicts.comment(case, "Another", analyst.user)
    verdicts.judge(many[10:], "expected", analyst.user)
    assert {url: count for url, count in queries().items() if count > few[url]} == {}
