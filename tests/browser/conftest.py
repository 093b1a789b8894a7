import uuid

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.browser import launch, new_page, sign_in
from tests.support.members import PASSWORD
from tests.support.server import Server

expect.set_options(timeout=120_000)


# Playwright keeps an event loop running, in which Django refuses queries: so it lives for one module at a time.
@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("server")) as server:
        yield server


@pytest.fixture(scope="module")
def account(server):
    """The name of an administrator of a new workspace, which has that name too. A module's tests share it."""
    name = f"user-{uuid.uuid4().hex[:6]}"
    server.shell(
        f"user = User.objects.create_user({name!r}, password={PASSWORD!r})\n"
        f"Membership.objects.create(user=user, workspace=Workspace.objects.create(name={name!r}), role=3)"
    )
    return name


@pytest.fixture
def page(browser, server, account):
    page = new_page(browser, server)
    sign_in(page, account)
    yield page
    page.context.close()
    assert page.faults == []
