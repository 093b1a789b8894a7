import polars as pl
import pytest
from django.urls import reverse

from geoanomaly_web.triage.label_sets import create_label_set
from geoanomaly_web.triage.labels import labels_for
from geoanomaly_web.triage.models import Label, LabelSet
from tests.support.cases import case_of, judged, open_entities
from tests.support.jobs import run_jobs
from tests.support.sources import fitted_source, items_of, text_file


@pytest.fixture
def label_set(workspace):
    return create_label_set(workspace, "From the red team", None)


def imported(client, label_set, source, text):
    fields = {"file": text_file(text, "labels.csv"), "source": source.pk}
    page = client.post(reverse("triage:import_labels", args=[label_set.pk]), fields, follow=True)
    run_jobs()
    return page.text


def test_a_set_needs_a_name_of_its_own(analyst, label_set):
    assert "already" in analyst.post("/labels/", {"name": "from the RED team "}).text
    assert analyst.post("/labels/", {"name": "Audit"}).url == LabelSet.objects.get(name="Audit").get_absolute_url()


def test_an_export_imports_as_the_same_labels_and_only_once(source, analyst, label_set):
    judged(source, "user1", "malicious"), judged(source, "user2", "bad data")
    before = labels_for(source)
    text = analyst.get(reverse("triage:export_labels", args=[source.default_label_set.pk])).getvalue()
    assert text.startswith(b"entity,start,end,record,row,verdict\n")
    assert "Imported 2 labels." in imported(analyst, label_set, source, text)
    assert "2 were in the set already" in imported(analyst, label_set, source, text)
    analyst.post(reverse("triage:learning", args=[source.pk]), {"sets": [label_set.pk], "feedback": "on"})
    assert labels_for(source).equals(before)


def test_an_imported_label_judges_its_case_until_it_is_removed(source, analyst, label_set):
    case = case_of(source, "user1")
    imported(analyst, label_set, source, "User;Start;Verdict\nCORP\\User1;2026-03-09 16:30;Expected\n")
    assert (case_of(source, "user1").pk, case_of(source, "user1").verdict) == (case.pk, "expected")
    analyst.post(reverse("triage:remove_label", args=[Label.objects.get().pk]))
    run_jobs()
    assert case_of(source, "user1", status="open").pk == case.pk


def test_a_label_on_a_whole_entity_closes_none_of_its_cases(source, analyst, label_set):
    imported(analyst, label_set, source, "entity,verdict\nuser1,expected\n")
    assert labels_for(source).height == 1 and "user1" in open_entities(source)


def test_an_imported_row_number_is_tied_to_its_record(workspace, analyst, label_set):
    source = fitted_source(workspace, pl.DataFrame({"size": range(100, 200), "kind": ["a", "b"] * 50}))
    imported(analyst, label_set, source, "row,verdict\n7,malicious\n")
    assert labels_for(source)["record"].to_list() == items_of(source).filter(row=7)["record"].to_list()


def test_a_bad_file_is_refused_with_its_cause(source, analyst, label_set):
    assert "is not one of malicious" in imported(
        analyst, label_set, source, "entity,verdict\nuser1,malicious\nuser2,evil\n"
    )
    assert not Label.objects.exists()


def test_a_source_cannot_learn_from_or_be_named_by_another_workspace(source, analyst, outsider):
    theirs = create_label_set(outsider.user.memberships.get().workspace, "Theirs", None)
    analyst.post(reverse("triage:learning", args=[source.pk]), {"sets": [theirs.pk]})
    assert "Select a valid choice" in imported(outsider, theirs, source, "entity,verdict\nuser1,expected\n")
    assert not source.label_sets.exists()


def test_deleting_a_set_takes_its_lessons_and_leaves_the_cases_their_verdicts(source, administrator):
    judged(source, "user1", "malicious")
    administrator.post(reverse("triage:delete_label_set", args=[source.default_label_set.pk]))
    run_jobs()
    assert case_of(source, "user1", status="judged").verdict == "malicious"
    assert labels_for(source).is_empty() and not source.cases.exclude(moved_by=None)
