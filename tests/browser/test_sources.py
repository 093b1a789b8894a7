import re

from playwright.sync_api import expect

from tests.support.api import Api
from tests.support.browser import assert_accessible, new_page, sign_in
from tests.support.sources import between, office_log, tiny_log

DROP = """([name, text]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([text], name));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""


def drop(page, name, text):
    page.wait_for_load_state()
    page.evaluate(DROP, [name, text])
    page.wait_for_url(re.compile("receipts"))


def open_the_queue(page):
    return page.get_by_role("link", name="Open the queue")


def test_a_folder_becomes_a_source_that_is_added_to_retrained_and_rolled_back(page, tmp_path):
    log = office_log(days=8)
    for day in range(7):
        between(log, day, day + 1).write_csv(tmp_path / f"office.csv.{day}")
    page.goto("/sources/")
    page.get_by_label("Choose a folder").set_input_files(tmp_path)
    expect(open_the_queue(page)).to_be_visible()
    expect(page.get_by_text("Accepted")).to_have_count(7)
    assert_accessible(page)

    page.get_by_role("link", name="office.csv", exact=True).click()
    expect(page.locator(".daily .point")).to_have_count(7)
    assert_accessible(page)
    drop(page, "today.csv", between(log, 7, 8).write_csv())
    expect(open_the_queue(page)).to_be_visible()

    page.get_by_role("link", name="office.csv", exact=True).click()
    page.get_by_role("link", name="Models and schedule").click()
    expect(page.get_by_label("Retrain", exact=False).first).to_have_value("30 3 * * *")
    page.get_by_role("button", name="Retrain now").click()
    page.get_by_role("button", name="Roll back to model 1").click()
    expect(page.get_by_role("button", name="Roll back to model 2")).to_be_visible()
    assert_accessible(page)
    page.get_by_role("navigation", name="Source").get_by_role("link", name="Settings").click()
    assert_accessible(page)


def test_a_pattern_and_a_role_are_previewed_as_they_are_chosen(page):
    lines = "".join(f"at {time:%Y-%m-%d %H:%M} {user} opened gate-{user}\n" for time, user, _ in tiny_log().rows())
    page.goto("/sources/")
    drop(page, "doors.log", lines)
    page.get_by_role("link", name="Tell it how to read this file").click()
    page.wait_for_url("**/mapping/**")
    page.get_by_label("Pattern").fill(r"at (?P<time>\S+ \S+) (?P<user>\w+) (?P<action>\w+) (?P<door>.+)")
    entity = page.locator(".sample tbody td").nth(1)
    expect(entity).to_have_text("ann")
    page.get_by_label("door", exact=True).select_option(label="entity")
    expect(entity).to_have_text("gate-ann")
    assert_accessible(page)
    page.get_by_role("button", name="Save and read again").click()
    expect(open_the_queue(page)).to_be_visible()
    expect(entity).to_have_text("gate-ann")


def test_ambiguous_dates_take_one_click(page):
    page.goto("/sources/")
    drop(page, "dates.csv", "time,user,action\n03/04/2026 10:00,ann,read\n03/04/2026 11:00,bob,read\n")
    page.get_by_role("button", name="Month first").click()
    expect(page.get_by_text("2026-03-04 10:00 UTC")).to_be_visible()


def test_an_upload_that_loses_its_connection_says_so(page):
    page.goto("/sources/")
    page.context.set_offline(True)
    page.evaluate(DROP, ["lost.csv", "time,user\n"])
    expect(page.get_by_text("The upload was cut off, so nothing was kept.")).to_be_visible()


def test_an_open_source_page_shows_what_a_feed_brings(browser, server, tmp_path):
    api, page = Api(server, "feeder"), new_page(browser, server)
    source = api.new_source("fed")
    sign_in(page, "feeder")
    page.get_by_role("link", name="Sources", exact=True).click()
    page.get_by_role("link", name="fed", exact=True).click()
    expect(page.get_by_text("This source holds no uploads")).to_be_visible()
    for day in range(2):
        between(tiny_log(), day, day + 1).write_csv(path := tmp_path / f"day{day}.csv")
        api.ended(api.upload(source, path)["job_id"])
        expect(page.get_by_role("link", name=path.name, exact=True)).to_be_visible()
    page.context.close()
    assert page.faults == []
