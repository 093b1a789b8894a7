import re

from playwright.sync_api import expect

from detectors.demo import generate
from tests.support.browser import new_page
from tests.support.members import PASSWORD
from tests.support.server import Server


def test_a_newcomer_goes_from_a_log_to_a_verdict_that_survives_a_restart(browser, tmp_path):
    organisation = generate(users=40, days=14, seed=2)
    organisation.write(log := tmp_path / "activity.csv.gz")
    with Server(tmp_path) as server:
        page = new_page(browser, server)
        page.goto(server.setup_link)
        page.get_by_label("Username").fill("newcomer")
        for field in page.locator("[type=password]").all():
            field.fill(PASSWORD)
        page.get_by_role("button", name="Create the first account").click()

        page.get_by_label("Choose files").set_input_files(log)
        expect(page.get_by_role("link", name="Open the queue")).to_be_visible()
        expect(page.locator("main")).to_contain_text(f"{organisation.events.height:,}")

        page.get_by_role("link", name="Explore", exact=True).click()
        count = page.locator("[data-part=cases]")
        expect(count).to_contain_text(re.compile(r"\d"))
        before, slider = count.inner_text(), page.get_by_role("slider").bounding_box()
        page.mouse.move(slider["x"] + slider["width"] / 2, height := slider["y"] + slider["height"] / 2)
        page.mouse.down()
        page.mouse.move(slider["x"] + slider["width"] / 20, height, steps=3)
        expect(count).not_to_have_text(before)
        page.mouse.up()

        page.get_by_role("link", name="Queue", exact=True).click()
        page.locator("a[data-open]").first.click()
        page.wait_for_url("**/cases/**")
        case = page.url
        assert any(entity in page.locator("h1").inner_text() for entity in organisation.truth["entity"])
        page.keyboard.press("m")
        page.wait_for_url(lambda url: url != case)

        assert server.stop() == 0
        server.start()
        page.goto(case)
        expect(page.locator("[data-status]")).to_contain_text("malicious")
        assert page.faults == []
