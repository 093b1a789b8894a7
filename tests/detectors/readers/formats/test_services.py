"""What the values in the logs of cloud services mean."""

import json

import pytest

from tests.detectors.logs import json_lines, reading_of, scored
from tests.detectors.readers.formats.samples import M365, REQUEST, TRAIL, WHEN, table


def workspace(name, actor=None, **parameters):
    event = {"name": name, "parameters": [{"name": key, "value": value} for key, value in parameters.items()]}
    return json_lines(
        {"id": {"time": WHEN, "applicationName": "login"}, "actor": actor or {"email": "al"}}
        | {"ipAddress": "10.0.0.1", "events": [event]}
    )


def test_a_kubernetes_request_with_bad_credentials_counts_at_its_only_stage(tmp_path):
    log = json_lines(
        REQUEST | {"stage": "ResponseStarted", "user": {}, "responseStatus": {"code": 401}},
        REQUEST | {"auditID": "2", "stage": "ResponseStarted", "responseStatus": {"code": 200}},
        REQUEST | {"auditID": "2", "stage": "ResponseComplete", "responseStatus": {"code": 200}},
    )
    assert scored(reading_of(tmp_path, log), "entity", "failed") == [("10.0.0.1", True), ("al", False)]


def test_an_anonymous_kubernetes_request_belongs_to_its_address(tmp_path):
    log = json_lines(REQUEST | {"user": {"username": "system:anonymous"}})
    assert scored(reading_of(tmp_path, log), "entity") == [("10.0.0.1",)]


def test_a_failed_console_sign_in_in_athenas_csv_has_no_error_code_and_no_arn(tmp_path):
    row = {key.lower(): value for key, value in TRAIL.items()} | {
        "useridentity": "{type=IAMUser, arn=null, username=al, sessioncontext=null}",
        "errorcode": "",
        "errormessage": "Failed authentication",
        "responseelements": json.dumps(TRAIL["responseElements"]),
    }
    assert scored(reading_of(tmp_path, table(row)), "entity", "failed", "f:account") == [("al", True, "al")]


@pytest.mark.parametrize("verdict", ["Success", "Failure"])
@pytest.mark.parametrize("in_one_cell", [False, True])
def test_identity_center_gives_its_verdict_in_the_details(tmp_path, verdict, in_one_cell):
    details = {"CredentialVerification": verdict}
    record = {"eventTime": WHEN, "eventSource": "signin", "eventName": "CredentialVerification", "userName": "al"}
    record["serviceEventDetails"] = json.dumps(details) if in_one_cell else details
    log = table(record) if in_one_cell else json_lines(record)
    assert scored(reading_of(tmp_path, log), "failed") == [(verdict == "Failure",)]


@pytest.mark.parametrize(
    ("fields", "meaning"),
    [
        ({"ErrorNumber": "50074"}, ("al", "interrupted sign-in", None)),
        ({"LogonError": "UserStrongAuthClientAuthNRequiredInterrupt"}, ("al", "interrupted sign-in", None)),
        ({"ErrorNumber": "50126"}, ("al", "failed sign-in", True)),
        ({"ErrorCode": "50034"}, ("10.0.0.1", "failed sign-in", True)),
        ({"Operation": "UserLoggedIn", "LogonError": "BlockedByConditionalAccess"}, ("al", "failed sign-in", True)),
        ({"Operation": "UserLoggedIn", "LogonError": "None"}, ("al", "sign-in", False)),
        ({"Operation": "UserLoggedIn", "ErrorNumber": "50140"}, ("al", "sign-in", False)),
    ],
)
def test_a_microsoft_365_sign_in_is_judged_by_its_error(tmp_path, fields, meaning):
    assert scored(reading_of(tmp_path, json_lines(M365 | fields)), "entity", "action", "failed") == [meaning]


@pytest.mark.parametrize("in_one_cell", [False, True])
def test_log_analytics_gives_a_sign_ins_coordinates(tmp_path, in_one_cell):
    place = {"geoCoordinates": {"latitude": 12.5, "longitude": -3.25}}
    row = {"TimeGenerated": WHEN, "ResultType": "0", "UserPrincipalName": "al", "IPAddress": "10.0.0.1"}
    row["LocationDetails"] = json.dumps(place) if in_one_cell else place
    log = table(row) if in_one_cell else json_lines(row)
    assert scored(reading_of(tmp_path, log), "f:latitude", "f:longitude") == [(12.5, -3.25)]


def test_a_workspace_activity_without_an_actor_belongs_to_the_account_it_warns_of_or_its_address(tmp_path):
    log = workspace("suspicious_login", {"key": "Google"}, affected_email_address="al")
    log += workspace("view", {"profileId": "105250506097979753968"})
    assert scored(reading_of(tmp_path, log), "entity") == [("al",), ("10.0.0.1",)]


def test_a_workspace_challenge_can_fail(tmp_path):
    log = workspace("login_challenge", login_challenge_status="Challenge Failed.")
    log += workspace("login_challenge", login_challenge_status="Challenge Passed.")
    assert scored(reading_of(tmp_path, log), "action", "failed") == [
        ("failed login challenge", True),
        ("login challenge", None),
    ]


def test_a_workspace_admin_who_removes_a_second_factor_is_sensitive(tmp_path):
    assert scored(reading_of(tmp_path, workspace("TURN_OFF_2_STEP_VERIFICATION")), "sensitive") == [(True,)]


def test_githubs_sign_in_rules_are_sensitive_for_an_enterprise_too(tmp_path):
    actions = ("org.disable_saml", "business.disable_saml", "business.disable_two_factor_requirement", "org.create")
    log = json_lines(*({"action": each, "actor": "al", "business": "b", "created_at": WHEN} for each in actions))
    assert scored(reading_of(tmp_path, log), "sensitive") == [(True,), (True,), (True,), (False,)]
