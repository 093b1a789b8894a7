import shutil

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.support.server import PASSWORD

LAPTOP = {"width": 1366, "height": 800}
# Software WebGL for the 3-D hill, and no calls home.
FLAGS = ["--enable-unsafe-swiftshader", "--disable-background-networking", "--disable-component-update"]


def launch(playwright):
    """The system's Chromium if there is one, or else Playwright's own."""
    return playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)


def new_page(browser, server):
    """A page at laptop width, which gathers script errors and refused resources in `.faults`."""
    page = browser.new_context(base_url=server.url, viewport=LAPTOP).new_page()
    page.set_default_timeout(120_000)
    page.faults = []
    page.on("pageerror", lambda error: page.faults.append(str(error)))
    page.on("console", lambda line: "Content Security Policy" in line.text and page.faults.append(line.text))
    page.on("response", lambda answer: answer.status >= 500 and page.faults.append(f"{answer.status} {answer.url}"))
    return page


def sign_in(page, name):
    page.goto("/login/")
    page.get_by_label("Username").fill(name)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    page.wait_for_url("/")


def drawn(page):
    """Wait until every plot on the page is drawn."""
    expect(page.get_by_role("slider")).to_be_enabled()
    expect(page.locator("[aria-busy=true]")).to_have_count(0)
    assert not any(page.locator(".plot .status").all_text_contents())


def assert_accessible(page):
    """Run axe on the page as it stands, in dark and in light."""
    for _ in range(2):
        page.locator("[data-switch-theme]").dispatch_event("click")
        results = Axe().run(page)
        assert not results.violations_count, results.generate_report()
