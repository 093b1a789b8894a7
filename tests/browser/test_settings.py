from playwright.sync_api import expect

from tests.support.browser import assert_accessible, new_page
from tests.support.members import PASSWORD


def test_every_settings_tab_is_accessible(page):
    page.goto("/settings/")
    for tab in page.get_by_role("navigation", name="Settings").get_by_role("link").all_inner_texts():
        page.get_by_role("link", name=tab, exact=True).click()
        expect(page).to_have_title(f"{tab} · geoanomaly")
        assert_accessible(page)


def test_an_invited_viewer_joins_and_is_offered_no_administration(page, browser, server):
    page.goto("/settings/people/")
    page.get_by_label("Mail address").fill("new@example.com")
    page.get_by_label("Role", exact=True).select_option("viewer")
    page.get_by_role("button", name="Invite").click()
    guest = new_page(browser, server)
    guest.goto(page.locator("#invitation-link").inner_text())
    guest.get_by_label("Username").fill("invited")
    for field in guest.locator("[type=password]").all():
        field.fill(PASSWORD)
    guest.get_by_role("button", name="Join").click()
    guest.get_by_role("link", name="Settings").click()
    expect(guest.get_by_role("navigation", name="Settings").get_by_role("link")).to_have_text(["Account", "API tokens"])


def test_the_api_reference_works_offline(page, server):
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto("/api/v1/docs")
    expect(page.get_by_text("Give Verdict")).to_be_visible()
    assert all(url.startswith((server.url, "data:")) for url in asked)
