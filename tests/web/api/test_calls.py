import re

import pytest
from django.test import Client

from geoanomaly_web.accounts.models import Role
from geoanomaly_web.api.models import Scope, Token
from tests.support.jobs import run_jobs
from tests.support.sources import csv_file, fitted_source, small_organisation


def client_for(member, *scopes):
    page = member.post("/settings/tokens/", {"name": "script", "scopes": scopes or Scope.values}).text
    secret = re.search(r"geo_[\w-]+", page)[0]
    client = Client(headers={"Authorization": f"Bearer {secret}"}, enforce_csrf_checks=True)
    client.secret = secret
    return client


def post(client, path, **body):
    return client.post(f"/api/v1{path}", body, content_type="application/json")


def get(client, path):
    return client.get(f"/api/v1{path}").json()


@pytest.fixture
def api(analyst):
    return client_for(analyst)


@pytest.fixture
def case(api, workspace):
    fitted_source(workspace)
    return get(api, "/cases")["items"][0]


def test_a_log_goes_in_and_its_receipt_and_cases_come_out(api):
    events = small_organisation().events
    source = post(api, "/sources", name="Sign-ins", timezone="Europe/Berlin").json()["id"]
    [upload] = api.post(f"/api/v1/sources/{source}/uploads", {"file": csv_file(events)}).json()
    assert get(api, f"/jobs/{upload['job_id']}")["state"] == "queued"
    run_jobs()
    assert get(api, f"/jobs/{upload['job_id']}")["state"] == "done"
    assert get(api, f"/uploads/{upload['id']}")["receipt"]["accepted"] == events.height
    assert (
        get(api, f"/sources/{source}").items() >= {"model": 1, "kind": "activity", "timezone": "Europe/Berlin"}.items()
    )
    priorities = [case["priority"] for case in get(api, f"/cases?source_id={source}")["items"]]
    assert priorities
    assert priorities == sorted(priorities, reverse=True)


def test_a_case_gives_its_reasons_and_its_lines_page_by_page(api, case):
    assert get(api, f"/cases/{case['id']}")["reasons"][0]["text"] == case["headline"]
    lines = get(api, f"/cases/{case['id']}/lines")
    assert all(case["entity"] in line["raw"] for line in lines["items"])
    assert get(api, f"/cases/{case['id']}/lines?limit=1&offset=1") == {
        "items": lines["items"][1:2],
        "count": lines["count"],
    }


def test_a_verdict_goes_into_a_label_set_and_a_stale_one_is_refused(api, analyst, case):
    label_set = post(api, "/label-sets", name="Scripted", source_ids=[case["source_id"]]).json()["id"]
    path = f"/cases/{case['id']}/verdict"
    judged = post(api, path, verdict="malicious", version=case["version"], label_set_id=label_set).json()
    assert post(api, path, verdict="expected", version=case["version"]).status_code == 409
    [label] = get(api, f"/label-sets/{label_set}/labels")["items"]
    assert (label["verdict"], label["user"], label["case_id"]) == ("malicious", analyst.user.username, case["id"])
    assert api.delete(f"/api/v1{path}?version={judged['version']}").json()["status"] == "open"


def test_a_threshold_that_loses_a_confirmed_incident_must_be_accepted(api, case):
    weakest = get(api, "/cases")["items"][-1]
    post(api, f"/cases/{weakest['id']}/verdict", verdict="malicious", version=weakest["version"])
    path, score = f"/sources/{case['source_id']}/thresholds", weakest["score"] + 0.1
    refusal = post(api, path, score=score)
    assert (refusal.status_code, weakest["entity"] in refusal.json()["detail"]) == (409, True)
    assert post(api, path, score=score, reason="Too many", accept_losses=True).status_code == 201
    assert [(row["score"], row["reason"]) for row in get(api, path)["items"]] == [(score, "Too many")]


@pytest.mark.parametrize(
    ("body", "status"), [({"name": "a\0b"}, 422), ({"name": " "}, 422), ({"name": "a", "timezone": "Mars"}, 400)]
)
def test_bad_input_is_refused_with_its_cause(api, body, status):
    answer = post(api, "/sources", **body)
    assert (answer.status_code, bool(answer.json()["detail"])) == (status, True)


def test_a_token_does_only_what_its_scopes_allow(analyst):
    sender, reader = client_for(analyst, "upload"), client_for(analyst, "read")
    assert [post(each, "/sources", name="log").status_code for each in (reader, sender)] == [403, 201]
    assert [each.get("/api/v1/sources").status_code for each in (reader, sender)] == [200, 403]


def test_a_token_does_no_more_than_its_member_now_may(api, analyst):
    analyst.user.memberships.update(role=Role.VIEWER)
    assert (api.get("/api/v1/sources").status_code, post(api, "/sources", name="log").status_code) == (200, 403)
    analyst.user.memberships.all().delete()
    assert api.get("/api/v1/sources").status_code == 401


def test_a_token_is_stored_hashed_and_can_be_revoked_by_its_owner_or_an_administrator(api, viewer, administrator):
    assert api.secret not in str(list(Token.objects.values()))
    revoke = f"/settings/tokens/{Token.objects.get().pk}/revoke/"
    assert viewer.post(revoke).status_code == 404
    administrator.post(revoke)
    assert api.get("/api/v1/sources").status_code == 401


def test_the_reference_page_loads_nothing_from_elsewhere(viewer):
    addresses = re.findall(r'(?:src|href)="([^"]+)"', viewer.get("/api/v1/docs").text)
    assert addresses
    assert all(address.startswith("/static/") for address in addresses)
    assert "/api/v1/cases" in viewer.get("/api/v1/openapi.json").json()["paths"]
