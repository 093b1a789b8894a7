import pytest

from geoanomaly_web.jobs.models import Job
from tests.support.jobs import run_jobs
from tests.support.sources import fitted_candidate


def filled_in(client, source, changes=None, model="", **fields):
    """The form as the page sends it, with changes to its features given as {(part, feature): value}."""
    form = client.get(f"/tune/{source.pk}/trials/", {"model": model}).context["form"]
    values = {field.name: field.value() for field in form}
    rows = {row["name"]: row for row in form.rows}
    values |= {rows[feature][part].name: value for (part, feature), value in (changes or {}).items()} | fields
    return {name: value for name, value in values.items() if value not in (None, False)}


def fitted(client, url, fields):
    waiting = client.post(url, fields).url
    assert "<progress" in client.get(waiting).text
    run_jobs()
    return client.get(waiting, follow=True)


def test_a_trial_is_a_candidate_shown_beside_the_active_model(analyst, source):
    active = source.active_model
    changes = {("use", "print"): False, ("transform", "export"): "sqrt"}
    changes |= {("group", "read"): "files", ("group", "write"): "files"}
    fields = filled_in(analyst, source, changes, window="6h", map="standard", detector="multivariate", shrinkage=0.5)
    page = fitted(analyst, f"/tune/{source.pk}/trials/", fields)
    assert dict(page.context["choices"]) == {
        "Detector": ["gaussian", "multivariate"],
        "Parameters": ["–", "shrinkage = 0.5"],
        "Feature map": ["auto", "standard"],
        "Window": ["1h", "6h"],
        "Switched off": ["–", "print"],
        "Transforms": ["–", "export: sqrt"],
        "Groups": ["–", "files = read + write"],
    }
    assert [side["items"] for side in page.context["outcomes"]] == [1280, 320]
    assert source.active_model == active


def test_the_form_gives_back_the_recipe_that_it_started_from_and_can_undo_it(analyst, source):
    choices = {"off": ["print"], "transforms": {"export": "log"}, "groups": {"files": ["read", "write"]}}
    candidate = fitted_candidate(source, {"detector": "gaussian", **choices})
    undo = {("use", "print"): True, ("transform", "export"): "", ("group", "read"): "", ("group", "write"): ""}
    for changes, recipe in (({}, candidate.recipe), (undo, source.active_model.recipe)):
        analyst.post(
            f"/tune/{source.pk}/trials/?model={candidate.pk}", filled_in(analyst, source, changes, candidate.pk)
        )
        assert Job.objects.last().arguments["recipe"] == recipe


@pytest.mark.parametrize(
    ("fields", "cause"), [({"window": "7h"}, "must divide a day"), ({"detector": "knn", "k": 2.5}, "whole number")]
)
def test_a_bad_choice_is_named_beside_its_field_and_fits_nothing(analyst, source, fields, cause):
    assert cause in analyst.post(f"/tune/{source.pk}/trials/", filled_in(analyst, source, **fields)).text
    assert not Job.objects.filter(state="queued").exists()


def test_at_least_one_feature_stays_on(analyst, source):
    fields = {name: value for name, value in filled_in(analyst, source).items() if not name.startswith("use-")}
    assert "at least one feature" in analyst.post(f"/tune/{source.pk}/trials/", fields).text


@pytest.mark.parametrize(("detector", "field"), [("cluster", "width"), ("knn", "k"), ("svm", "nu")])
def test_a_detectors_fields_come_from_its_parameters(analyst, source, detector, field):
    assert f'name="{field}"' in analyst.get(f"/tune/{source.pk}/parameters/", {"detector": detector}).text


def test_a_refit_from_the_plots_leads_back_to_the_candidates_plots(analyst, source):
    page = fitted(analyst, f"/explore/{source.pk}/", {"detector": "cluster", "width": 1.5})
    assert page.context["trained"].recipe["settings"] == {"width": 1.5}
    assert "Clusters dense" in page.text


def test_a_candidate_that_misses_an_incident_is_adopted_only_with_consent(analyst, source, incident):
    candidate = fitted_candidate(source, {"detector": "gaussian", "off": ["export", "print"]})
    url = f"/tune/models/{candidate.pk}/"
    page = analyst.get(url)
    assert page.context["lost"] == [incident]
    assert incident.entity in page.context["outcomes"][0]["only_here"]
    assert "Not adopted" in analyst.post(url).text
    assert source.active_model != candidate
    analyst.post(url, {"accept_losses": "on"})
    assert source.active_model == candidate


def test_a_candidate_that_keeps_every_incident_says_so_and_is_adopted_at_once(analyst, source, incident):
    candidate = fitted_candidate(source, {"detector": "multivariate"})
    assert "None would be missed" in analyst.get(f"/tune/models/{candidate.pk}/").text
    analyst.post(f"/tune/models/{candidate.pk}/")
    assert source.active_model == candidate
