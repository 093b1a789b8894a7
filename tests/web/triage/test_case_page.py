import csv
import io
import re
from itertools import pairwise
from urllib.parse import urlencode

import polars as pl
import pytest
from django.urls import reverse
from django.utils.html import strip_tags

from detectors.core.reasons import Selector
from geoanomaly_web.accounts.models import AuditEntry
from geoanomaly_web.triage.erasure import erase_entity
from geoanomaly_web.triage.evidence import Evidence, Lines
from geoanomaly_web.triage.labels import labels_for
from geoanomaly_web.triage.lines import lines_of
from tests.support.cases import burst, case_of, judged, office_with
from tests.support.sources import fitted_source, items_of

HOSTILE = '<script>alert(1)</script>"\u202e\x1b[2J'


def url(name, row):
    return reverse(f"triage:{name}", args=[row.pk])


def test_each_reason_leads_to_exactly_the_lines_that_it_counted(source, viewer):
    case = case_of(source, "user2")
    for number, finding in enumerate(Evidence.of(case).findings, 1):
        counted = source.store.select(finding.reason.selector, limit=10_000)["raw"].to_list()
        assert viewer.get(url("case", case), {"reason": number}).context["page"].paginator.count == len(counted) > 0
        text = viewer.get(url("lines_csv", case), {"reason": number}).getvalue().decode()
        assert [row["raw"] for row in csv.DictReader(io.StringIO(text))] == counted
    assert viewer.get(url("case", case), {"reason": "all"}).context["page"].paginator.count >= case.events > 60


def test_pages_of_lines_join_up_even_where_many_lines_share_a_moment(source):
    everyone = Selector(values={"action": ["read"]})
    lines, whole = Lines(source, [everyone]), source.store.select(everyone, limit=140)
    assert pl.concat(lines[start : start + 35] for start in range(0, 140, 35)).equals(whole)


def test_a_verdict_leads_to_the_next_case_of_the_same_list_and_the_last_one_to_the_queue(source, analyst):
    page = analyst.get(url("case", case_of(source, "user2")))
    for expected in ("user3", "user1", None):
        case = page.context["case"]
        page = analyst.post(f"{url('case', case)}?sort=oldest", {"do": "unsure", "version": case.version}, follow=True)
        assert f"You judged case {case.pk} unsure." in page.text
        assert page.context["case"].entity == expected if expected else "Nothing is waiting" in page.text


@pytest.mark.parametrize("sort", ["priority", "rarest", "newest", "oldest", "who"])
def test_next_and_previous_walk_the_list_in_its_order_even_where_cases_have_no_time(source, viewer, sort):
    source.cases.update(status="open")
    source.cases.filter(pk__in=source.cases.order_by("pk").values_list("pk")[4:7]).update(start=None, end=None)
    cases = [case for case, _ in viewer.get("/", {"sort": sort, "unfolded": "on"}).context["rows"]]
    for earlier, later in pairwise(cases):
        assert viewer.get(url("neighbour", earlier), {"sort": sort}).url == f"{url('case', later)}?sort={sort}"
        assert viewer.get(url("neighbour", later), {"sort": sort, "back": ""}).url.startswith(url("case", earlier))


def test_a_refused_verdict_shows_the_other_analysts_and_keeps_the_note(source, analyst, administrator):
    seen = case_of(source, "user1")
    judged(source, "user1", "malicious", administrator)
    page = analyst.post(url("case", seen), {"do": "expected", "version": seen.version, "note": "My long note"})
    assert page.status_code == 409
    assert f"{administrator.user} judged it malicious" in page.text and "My long note</textarea>" in page.text


def test_similar_past_cases_are_shown_with_their_verdicts_and_notes(workspace, viewer):
    source = fitted_source(workspace, office_with(burst("user1", 8), burst("user2", 8)))
    judged(source, "user1", "expected", note="The quarterly audit")
    assert "The quarterly audit" in viewer.get(url("case", case_of(source, "user2"))).text


def test_the_report_stands_alone_and_its_export_is_audited(source, viewer):
    case = judged(source, "user2", "malicious", note="Deleted the ledger")
    answer = viewer.get(url("report", case))
    report = answer.getvalue().decode()
    assert "attachment" in answer["Content-Disposition"] and not re.search(r"href=|src=|<script|url\(", report)
    assert "Deleted the ledger" in report and all(raw in report for raw in Evidence.of(case).lines()[:100]["raw"])
    assert AuditEntry.objects.get(topic="export").text == f"Exported the report of case {case.pk}"


def test_a_point_opens_its_case_or_else_the_item_which_takes_a_verdict(source, analyst):
    case, item = case_of(source, "user1"), items_of(source).sort("score").row(0, named=True)
    assert analyst.get(f"{url('item', source)}?{case.item_query}").url == url("case", case)
    keys = {"entity": item["entity"], "start": item["start"].isoformat()}
    assert "In no case" in analyst.get(url("item", source), keys).text
    page = analyst.post(f"{url('item', source)}?{urlencode(keys)}", {"do": "bad data"}, follow=True)
    assert page.context["label"].verdict == "bad data"
    assert labels_for(source).select("entity", "start").rows() == [(item["entity"], item["start"])]
    assert analyst.get(url("item", source), {"entity": "nobody"}).status_code == 404


def test_the_entity_page_shows_history_hours_values_and_cases(source, viewer):
    page = viewer.get(url("entity", source), {"name": "user1"})
    assert page.context["events"] == items_of(source).filter(entity="user1")["events"].sum()
    assert [bar.sort for bar in page.context["timeline"].bars].count("flagged") == 1
    assert [hour for hour, (days, _) in enumerate(dict(page.context["hours"])["Mon"]) if days] == list(range(9, 17))
    assert list(page.context["cases"]) == [case_of(source, "user1")]
    tallies = viewer.get(url("entity", source), {"name": "user1", "part": "usual"}).context["tallies"]
    assert ("export", 90) in [value[:2] for value in tallies[0].values]
    lines = viewer.get(url("entity", source), {"name": "user1", "part": "lines"}).context["lines"]
    assert f"{lines[0].time:%d %H}" == "11 16" and lines[-1].time < lines[0].time


def test_a_value_shows_what_else_it_touched_across_entities(source, viewer):
    rows = viewer.get(url("pivot", source), {"field": "f:host", "value": "shared-pc"}).context["rows"]
    assert [(row["entity"], row["events"], row["open"]) for row in rows] == [
        ("user1", 90, 1),
        ("user2", 60, 1),
        ("user3", 40, 1),
    ]
    assert viewer.get(url("pivot", source), {"field": "raw", "value": "x"}).status_code == 400


def test_in_a_large_log_a_pivot_starts_with_the_days_around_its_event(source, viewer, monkeypatch):
    monkeypatch.setattr("geoanomaly_web.triage.pivots.SEARCHED_AT_FIRST", 500)
    page = viewer.get(url("pivot", source), {"field": "f:host", "value": "shared-pc", "day": "2026-03-10"})
    assert [row["entity"] for row in page.context["rows"]] == ["user2"] and "Search the whole log" in page.text


def test_a_value_is_linked_where_it_stands_as_a_word_and_the_text_is_unchanged():
    event = {
        "time": None,
        "entity": "al",
        "action": "a&b",
        "f:host": "pc al",
        "raw": "alto pc al <al> a&b",
        "weight": 1,
        "failed": None,
    }
    (line,) = lines_of(pl.DataFrame([event]), 1)
    assert re.sub("<a [^>]*>(.*?)</a>", r"[\1]", line.raw) == "alto [pc al] &lt;[al]&gt; [a&amp;b]"


def test_a_logs_text_stays_text_on_every_page(workspace, analyst):
    source = fitted_source(workspace, office_with(burst(HOSTILE, 8, action=HOSTILE, host=HOSTILE)))
    case = judged(source, source.cases.get(status="open").entity, "malicious", note="<script>alert(2)</script>")
    query = {"name": case.entity, "field": "entity", "value": case.entity, "status": "all"}
    urls = ["/", url("label_set", case.label.label_set), *(url(name, case) for name in ("case", "peek", "report"))]
    pages = [analyst.get(address, query) for address in urls]
    pages += [
        analyst.get(url(name, source), query | {"part": part})
        for name in ("entity", "pivot")
        for part in ("", "usual", "lines")
    ]
    for text in (page.getvalue().decode() for page in pages):
        assert "&lt;script&gt;alert(1)" in text
        assert "<script>alert" not in text and not re.search("\u202e|\x1b", strip_tags(text))


def test_erasing_an_entity_leaves_its_name_in_no_case_label_note_or_copy(workspace):
    source = fitted_source(workspace, office_with(burst("user1", 7, host="user2"), burst("user2", 8, action="delete")))
    judged(source, "user2", "malicious")
    other = judged(source, "user1", "malicious", note="From the desk of User2, not user20")
    erase_entity(source, "user2")
    assert labels_for(source)["entity"].to_list() == ["user1"] and not source.cases.filter(entity="user2")
    other = case_of(source, "user1", pk=other.pk)
    assert other.label.note == other.changes.get().note == "From the desk of [erased], not user20"
    assert "user2" not in other.findings.reasons + other.headline
    assert [path.name for path in (source.folder / "evidence").iterdir()] == [other.lines_file.name]
    assert not pl.read_parquet(other.lines_file)["raw"].str.contains("user2").any()


def test_an_entitys_page_lists_its_case_below_the_line(source, viewer):
    below = source.cases.filter(status="below").first()
    page = viewer.get(f"/sources/{source.pk}/entity/", {"name": below.entity})
    assert below in page.context["cases"] and "below the line" in page.text
