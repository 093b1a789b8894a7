"""Walk every URL as a stranger, as each role, and as a member of another workspace."""

import re
from datetime import timedelta

import pytest
from django.apps import apps
from django.db import connection, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import URLResolver, get_resolver
from django.utils import timezone

from geoanomaly_web.accounts import people
from geoanomaly_web.accounts.models import Role
from geoanomaly_web.api.models import Scope, Token
from geoanomaly_web.api.root import api
from geoanomaly_web.explore.thresholds import set_threshold
from geoanomaly_web.triage.label_sets import create_label_set
from geoanomaly_web.triage.verdicts import judge
from tests.support.jobs import run_jobs
from tests.support.members import member
from tests.support.sources import feed, fitted_source, small_organisation, tiny_log

OPEN_TO_STRANGERS = {"healthz", "login/", "reset/", "reset/<uidb64>/<token>/", "setup/<token>/", "join/<token>/"}
OPEN_TO_ANY_ACCOUNT = {"logout/", "api/v1/", "api/v1/docs", "api/v1/openapi.json"}
VIEWERS_MAY_POST = {
    "settings/",
    "settings/tokens/",
    "settings/tokens/<int:token_id>/revoke/",
    "settings/workspace/new/",
}
ANY_CALLS_BODY = ('{"verdict": "expected", "version": 0, "score": 4, "name": "New"}', "application/json")
SECRET_NAME = "Payroll of Ours"


def routes(patterns=None, prefix=""):
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        if isinstance(pattern, URLResolver):
            yield from routes(pattern.url_patterns, prefix + str(pattern.pattern))
        else:
            yield prefix + str(pattern.pattern), pattern.callback


def pages():
    """Deletions come last, since a rollback does not bring files back."""
    others = OPEN_TO_STRANGERS | OPEN_TO_ANY_ACCOUNT
    found = [(route, view) for route, view in routes() if route not in others and not route.startswith("api/")]
    return sorted(found, key=lambda page: page[0].endswith("delete/"))


def add_one_of_everything(source, user):
    workspace = source.workspace
    judge([source.cases.filter(status="open").latest("priority")], "expected", user)
    create_label_set(workspace, f"By {user}", user, [source])
    set_threshold(source, 2.2, user, "Trying")
    source.rules.create(entity="nobody", reason="Known", expires=timezone.now() + timedelta(days=1))
    workspace.destinations.create(target=f"{user}@example.com")
    people.invite(workspace, f"friend-of-{user}@example.com", Role.VIEWER, user)
    Token(membership=user.memberships.get(), name="script", scopes=["read"]).issue()
    run_jobs()


@pytest.fixture
def url_of(workspace, administrator):
    """Fills a route with rows of a workspace that has one of everything."""
    source = fitted_source(workspace)
    source.name = SECRET_NAME
    source.save()
    add_one_of_everything(source, administrator.user)
    models = {model._meta.model_name: model for model in apps.get_models() if hasattr(model, "workspace_path")}

    def row_id(match):
        model = models[match[1].replace("_", "")]
        return str(model.objects.filter(**{model.workspace_path: workspace}).earliest("pk").pk)

    return lambda route: "/" + re.sub(r"<[^>]*>", "0", re.sub(r"[<{](?:int:)?(\w+)_id[>}]", row_id, route))


def attempt(client, method, url):
    """A request that leaves the database as it was."""
    with transaction.atomic():
        answer = client.generic(method, url + "?version=0", *(ANY_CALLS_BODY if url.startswith("/api/") else ()))
        transaction.set_rollback(True)
    return answer


def text_of(answer):
    return answer.getvalue().decode(errors="replace")


def test_every_page_admits_exactly_the_roles_that_it_names_and_only_in_their_workspace(url_of, workspace, outsider):
    members = {role: member(workspace, role, role.label) for role in Role}
    for route, view in pages():
        url = url_of(route)
        for method in ("GET", "POST", "DELETE"):
            where, needed = f"{method} {route}", view.roles.get(method)
            assert attempt(Client(), method, url).url.startswith("/login/"), where
            foreign = attempt(outsider, method, url)
            assert SECRET_NAME not in text_of(foreign), where
            if not needed:
                own = attempt(members[Role.ADMINISTRATOR], method, url)
                assert foreign.status_code == own.status_code == 405, where
                continue
            assert foreign.status_code == 404 or "_id>" not in route, where
            assert method == "GET" or needed > Role.VIEWER or route in VIEWERS_MAY_POST, where
            for role, client in members.items():
                answer = attempt(client, method, url)
                assert ("This needs the" in text_of(answer)) == (role < needed), (where, role)
                assert answer.status_code == 403 or role >= needed, (where, role)
                assert "default-src 'self'" in answer["Content-Security-Policy"], where


def test_every_call_needs_a_token_with_the_role_and_of_the_workspace(url_of, workspace, administrator, outsider):
    def bearer(client):
        secret = Token(membership=client.user.memberships.get(), name="walk", scopes=Scope.values).issue()
        return Client(headers={"Authorization": f"Bearer {secret}"})

    members, foreigner = {role: bearer(member(workspace, role, role.label)) for role in Role}, bearer(outsider)
    calls = [
        (method.upper(), path) for path, methods in api.get_openapi_schema()["paths"].items() for method in methods
    ]
    assert len({path for _, path in calls}) == len(
        {route for route, _ in routes() if "api/" in route} - OPEN_TO_ANY_ACCOUNT
    )
    for method, path in calls:
        url, where = url_of(path[1:]), f"{method} {path}"
        for tokenless in (Client(), administrator):
            assert attempt(tokenless, method, url).status_code == 401, where
        for role, client in members.items():
            refused = attempt(client, method, url).status_code in (401, 403, 404)
            assert refused == (method != "GET" and role == Role.VIEWER), (where, role)
        if method == "GET" and "_id}" not in path:
            assert attempt(foreigner, method, url).json() == {"items": [], "count": 0}, where
        elif "_id}" in path:
            assert attempt(foreigner, method, url).status_code == 404, where


def test_no_page_or_call_asks_more_of_the_database_as_rows_are_added(url_of, workspace, administrator):
    token = Token(membership=administrator.user.memberships.get(), name="walk", scopes=Scope.values).issue()
    administrator.defaults["HTTP_AUTHORIZATION"] = f"Bearer {token}"
    urls = [url_of(route) for route, _ in routes() if "<" not in route or "_id>" in route]
    first = workspace.sources.get()

    def queries(url):
        attempt(administrator, "GET", url)  # what is worked out once is kept
        with CaptureQueriesContext(connection) as asked:
            attempt(administrator, "GET", url)
        return len(asked)

    def queries_with_more(name):
        add_one_of_everything(first, member(workspace, Role.ADMINISTRATOR, name).user)
        feed(first, small_organisation().events.head(5))
        fitted_source(workspace, tiny_log())
        return {url: queries(url) for url in urls}

    before, after = queries_with_more("ann"), queries_with_more("bob")
    assert {url: (before[url], after[url]) for url in urls if after[url] > before[url]} == {}


def test_only_the_doors_are_open_to_strangers(client):
    assert {
        route for route, view in routes() if not getattr(view, "login_required", True) and "api/" not in route
    } == OPEN_TO_STRANGERS
    assert all(client.get(f"/{route}").url.startswith("/login/") for route in OPEN_TO_ANY_ACCOUNT)
