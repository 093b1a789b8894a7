import re
import uuid

import pytest
from playwright.sync_api import expect

from tests.support.api import Api
from tests.support.browser import assert_accessible, new_page, sign_in
from tests.support.cases import burst, office_with

HOSTILE = "<img src=x onerror=alert(1)>"
GUESSERS = [f"user{number}" for number in range(10, 15)]
LOG = office_with(
    burst("user1", 7, times=300),
    burst("user2", 8, action="delete", times=200, host=HOSTILE),
    burst("user3", 9, times=150),
    *(burst(user, 3 + day, 12, "unlock", 30, f"{user}-pc") for day, user in enumerate(GUESSERS)),
)


@pytest.fixture
def name():
    return f"analyst-{uuid.uuid4().hex[:6]}"


@pytest.fixture
def api(server, name):
    return Api(server, name)


@pytest.fixture
def open_page(browser, server, api, name):
    pages = []

    def signed_in():
        pages.append(page := new_page(browser, server))
        page.on("dialog", lambda dialog: page.faults.append(dialog.message))
        sign_in(page, name)
        return page

    yield signed_in
    for page in pages:
        page.context.close()
        assert page.faults == []


@pytest.fixture
def upload(api, tmp_path):
    LOG.write_csv(path := tmp_path / "office.csv")
    return lambda: api.upload(api.new_source("office"), path)


@pytest.fixture
def page(api, upload, open_page):
    """On the queue of a workspace of its own."""
    api.ended(upload()["job_id"])
    return open_page()


def row_of(page, name):
    return page.locator("[data-above] [data-peek]").filter(has=page.get_by_role("link", name=name, exact=True))


def point_at(page, name):
    row_of(page, name).locator("[data-open]").focus()


def open_case(page, name):
    point_at(page, name)
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name=name, exact=True)).to_be_visible()
    page.wait_for_load_state()


def expect_tab(page, name, count):
    expect(page.get_by_role("link", name=f"{name} {count}", exact=True)).to_be_visible()


def test_the_empty_queue_fills_itself_when_a_log_has_been_fitted(open_page, upload):
    page = open_page()
    expect(page.get_by_text("Drop log files")).to_be_visible()
    assert_accessible(page)
    upload()
    expect(row_of(page, "user1")).to_be_visible()
    expect(page.get_by_role("button", name="Malicious")).to_be_visible()
    assert_accessible(page)


def test_the_keyboard_works_the_queue_and_the_rerank_leaves_the_cursor_on_its_case(page):
    point_at(page, "user1")
    page.keyboard.press(" ")
    expect(page.locator(".peek .lines")).to_contain_text("export")
    assert_accessible(page)
    page.keyboard.press("j")
    following = page.locator(".cursor").get_attribute("id")
    page.keyboard.press("k")
    page.keyboard.press("n")
    page.keyboard.type("must be theft\n")
    page.keyboard.press("m")
    expect(row_of(page, "user3")).to_contain_text(re.compile(r"raised by case \d+ \(user1\)"))
    expect(page.locator(".cursor")).to_have_id(following)
    expect_tab(page, "Judged", 1)
    page.keyboard.press("z")
    expect(page.locator(".cursor")).to_contain_text("user1")
    expect(row_of(page, "user3")).not_to_contain_text("raised")
    page.keyboard.press("Enter")
    expect(page.locator(".history")).to_contain_text("must be theft")


def test_cases_are_searched_assigned_judged_together_and_reopened(page):
    page.keyboard.press("/")
    page.keyboard.type("user2\n")
    expect(page.locator("[data-peek]")).to_have_count(1)
    page.keyboard.press("a")
    expect(page.locator("#outcome")).to_contain_text("You took case")
    page.reload()
    expect(page.locator("[data-peek]")).to_have_count(1)
    page.goto("/?assignee=nobody&sort=who")
    for name in ("user1", "user3"):
        point_at(page, name)
        page.keyboard.press("x")
    page.keyboard.press("b")
    expect(page.locator("#outcome")).to_contain_text("You judged 2 cases bad data")
    page.get_by_role("link", name="Judged 2").click()
    page.wait_for_url("**status=judged**")
    with page.expect_download() as download:
        page.get_by_role("link", name="Export CSV").click()
    assert download.value.path().read_text().count("bad data") == 2
    page.keyboard.press("r")
    expect_tab(page, "Judged", 1)


def test_a_folded_row_takes_one_verdict(page, api):
    (source,) = api("GET", "/sources")["items"]
    api.server.shell(f"Case.objects.filter(source={source['id']}, entity__in={GUESSERS}, status='open').update(fold=1)")
    page.reload()
    page.locator("[id=fold-1] [data-open]").focus()
    expect(page.locator(".cursor")).to_contain_text("and 4 alike")
    page.keyboard.press("e")
    expect_tab(page, "Judged", 5)


def test_a_second_analyst_sees_the_firsts_verdict_and_cannot_overwrite_it(page, open_page):
    other = open_page()
    point_at(other, "user1"), point_at(page, "user1")
    page.keyboard.press("m")
    expect(other.locator(".cursor.left")).to_contain_text("user1")
    other.keyboard.press("e")
    expect(other.locator("#outcome")).to_contain_text("judged it malicious. Nothing of yours was saved")
    other.goto("/?verdict=malicious")
    expect(row_of(other, "user1")).to_be_visible()


def test_a_case_leads_to_its_lines_a_value_its_entity_and_its_report(page):
    open_case(page, "user2")
    expect(page.locator("#raw-lines h2")).to_contain_text("that reason 1 counted")
    expect(page.locator(".item-curve .main-svg").first).to_be_visible()
    page.keyboard.press("0")
    expect(page.locator("#raw-lines h2")).to_contain_text("in all")
    page.locator("#raw-lines").get_by_role("link", name="Next").click()
    expect(page.locator("#raw-lines .pager")).to_contain_text("51 to 100")
    assert_accessible(page)
    page.get_by_label("Note").fill("Asking her manager")
    page.get_by_role("button", name="Comment").click()
    expect(page.locator(".history")).to_contain_text("Asking her manager")
    with page.expect_download() as download:
        page.get_by_role("link", name="Report").click()
    page.locator("#raw-lines code").get_by_role("link", name=HOSTILE).first.click()
    expect(page.get_by_role("heading", name=HOSTILE)).to_be_visible()
    expect(page.locator(".tallies")).to_contain_text("delete")
    assert_accessible(page)
    page.get_by_role("table").get_by_role("link", name="user2").click()
    expect(page.get_by_role("img", name="Active hours")).to_be_visible()
    expect(page.locator(".tallies")).to_contain_text("user2-pc")
    expect(page.locator(".lines")).to_be_visible()
    assert_accessible(page)
    page.locator(".bars .ordinary").first.click()
    expect(page.get_by_role("heading", name="user2", exact=True)).to_be_visible()
    page.set_content(download.value.path().read_text())
    expect(page.locator("pre").first).to_contain_text(HOSTILE)


def test_a_verdict_on_a_case_leads_to_the_next_and_can_be_undone_from_there(page):
    first, second = page.locator("[data-open]").all_inner_texts()[:2]
    open_case(page, first)
    page.keyboard.press("u")
    expect(page.get_by_role("heading", name=second, exact=True)).to_be_visible()
    page.wait_for_load_state()
    page.keyboard.press("z")
    expect(page.get_by_role("heading", name=first, exact=True)).to_be_visible()
    expect(page.locator("[data-status]")).to_have_text("open")


def test_a_label_set_is_made_filled_measured_and_switched_off(page, tmp_path):
    (path := tmp_path / "truth.csv").write_text(
        "entity,start,verdict\nuser1,2026-03-09 16:00,malicious\nuser2,2026-03-10 16:00,malicious\n"
        "user5,2026-03-09 10:00,expected\nuser6,2026-03-09 11:00,expected\n"
    )
    page.goto("/labels/")
    page.get_by_label("Name of a new set").fill("Red team")
    page.get_by_role("button", name="Create").click()
    page.get_by_label("File").set_input_files(path)
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_text("Imported 4 labels")).to_be_visible()
    assert_accessible(page)
    page.goto("/")
    expect(row_of(page, "user3")).to_contain_text("raised by a label")
    page.goto("/labels/")
    assert_accessible(page)
    page.get_by_role("link", name="Have the labels helped?").click()
    expect(page.locator("[data-gain]")).to_contain_text("on 4 judged items")
    assert_accessible(page)
    page.get_by_label("Let verdicts re-rank the queue").uncheck()
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Saved.")).to_be_visible()
    page.goto("/")
    expect(row_of(page, "user3")).not_to_contain_text("raised")


def test_a_rule_is_previewed_warns_of_the_incident_it_would_miss_and_keeps_what_it_hides_in_view(page):
    point_at(page, "user1")
    page.keyboard.press("m")
    expect_tab(page, "Judged", 1)
    open_case(page, "user3")
    page.get_by_role("link", name="Suppress…").click()
    page.get_by_label("Reason").fill("The nightly export")
    page.get_by_label("User", exact=True).fill("user1")
    page.get_by_label("Action").fill("")
    page.get_by_role("button", name="Preview").click()
    expect(page.locator("[data-preview]")).to_contain_text("It would miss 1 confirmed incident")
    assert_accessible(page)
    page.get_by_label("User", exact=True).fill("user3")
    page.get_by_role("button", name="Preview").click()
    expect(page.locator("[data-preview]")).to_contain_text("in 1 open case")
    page.get_by_role("button", name="Save the rule").click()
    expect(page.get_by_text("The rule is in force")).to_be_visible()
    page.goto("/?status=suppressed")
    expect(row_of(page, "user3")).to_contain_text("The nightly export")
