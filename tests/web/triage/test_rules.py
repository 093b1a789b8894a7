from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from detectors.core.recipe import Recipe
from geoanomaly_web.triage import verdicts
from geoanomaly_web.triage.incidents import lost_incidents
from geoanomaly_web.triage.models import Rule
from geoanomaly_web.triage.tasks import end_expired_rules
from tests.support.cases import burst, case_of, judged, move_threshold, office_with, open_entities
from tests.support.jobs import run_jobs
from tests.support.sources import fitted_candidate, fitted_source


def previewed(client, source, **fields):
    fields = {"reason": "The backup", "expires": timezone.now().date() + timedelta(7), **fields}
    return client.post(reverse("triage:rules", args=[source.pk]), fields)


def saved(client, source, **fields):
    answer = previewed(client, source, **fields, save=previewed(client, source, **fields).context["previewed"])
    run_jobs()
    return answer


def test_a_preview_names_what_would_be_hidden_and_changes_nothing(source, analyst):
    preview = previewed(analyst, source, entity="user1").context["preview"]
    assert (preview.items, preview.cases) == (1, [(case_of(source, "user1"), 1)])
    assert not Rule.objects.exists()


def test_a_rule_that_was_edited_after_its_preview_is_previewed_again(source, analyst):
    token = previewed(analyst, source, entity="user1").context["previewed"]
    assert previewed(analyst, source, entity="user2", save=token).context["preview"]
    assert not Rule.objects.exists()


def test_a_rule_hides_open_cases_worked_or_not_keeps_them_in_view_and_gives_them_back(source, analyst):
    verdicts.assign([case_of(source, "user2")], analyst.user, analyst.user)
    ids = set(source.cases.filter(status="open").values_list("pk", flat=True))
    saved(analyst, source, entity="user1"), saved(analyst, source, entity="user2")
    assert open_entities(source) == ["user3"]
    assert analyst.get("/?status=suppressed").text.count("The backup") == 2

    ended, expired = Rule.objects.order_by("pk")
    analyst.post(reverse("triage:end_rule", args=[ended.pk]))
    run_jobs()
    assert open_entities(source) == ["user1", "user3"]
    Rule.objects.filter(pk=expired.pk).update(expires=timezone.now())
    end_expired_rules()
    run_jobs()
    assert set(source.cases.filter(status="open").values_list("pk", flat=True)) == ids


@pytest.mark.parametrize(
    ("hours", "is_hidden"), [((16, 17), True), ((9, 16), False), ((15, 2), True), ((17, 16), False)]
)
def test_a_rules_hours_may_run_past_midnight(source, analyst, hours, is_hidden):
    preview = previewed(analyst, source, entity="user1", from_hour=hours[0], to_hour=hours[1]).context["preview"]
    assert preview.items == is_hidden


def test_a_rule_on_one_action_does_not_hide_another_in_the_same_case(workspace, analyst):
    own = {"host": "user1-pc", "times": 80}
    source = fitted_source(workspace, office_with(burst("user1", 8, 10, **own), burst("user1", 8, 16, "delete", **own)))
    assert case_of(source, "user1").items == 2
    saved(analyst, source, entity="user1", action="export")
    assert case_of(source, "user1", status="suppressed").start.hour == 10
    assert "delete" in case_of(source, "user1", status="open").headline


@pytest.mark.parametrize(
    "fields",
    [{}, {"entity": "a", "from_hour": 3}, {"entity": "a", "reason": ""}, {"entity": "a", "expires": "2001-01-01"}],
)
def test_a_rule_needs_a_subject_a_reason_and_a_day_to_come(source, analyst, fields):
    assert previewed(analyst, source, **fields).context["form"].errors


def test_a_rule_that_would_miss_a_confirmed_incident_names_it_and_waits_for_consent(source, analyst):
    case = judged(source, "user1", "malicious")
    assert f"(case {case.pk})" in saved(analyst, source, entity="user1").text
    assert not Rule.objects.exists()
    saved(analyst, source, entity="user1", accept_losses="on")
    assert Rule.objects.exists()


def test_an_incident_is_lost_only_when_it_is_caught_now_and_none_of_its_items_would_be(workspace):
    source = fitted_source(
        workspace, office_with(burst("user1", 8, 10, times=20), burst("user1", 8, 16, "delete", 300))
    )
    case, trained = judged(source, "user1", "malicious"), source.active_model
    assert case.items == 2
    assert lost_incidents(source, trained, case.score) == []
    assert lost_incidents(source, trained, case.score + 0.01) == [case.label]
    move_threshold(source, 90)
    assert lost_incidents(source, trained, 99) == []


def test_a_candidate_is_replayed_against_the_incidents(source):
    case = judged(source, "user2", "malicious")
    judged(source, "user1", "expected")
    candidate = fitted_candidate(source, Recipe(detector="gaussian", window="1d", off=["delete"]))
    assert lost_incidents(source, candidate, 3) == [case.label]
    assert lost_incidents(source, candidate, 1e-9) == []
