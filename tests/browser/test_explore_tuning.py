import pytest
from playwright.sync_api import expect

from tests.support.browser import assert_accessible, drawn
from tests.support.plots import cases_shown, log_with_bursts, type_into, uploaded


@pytest.fixture
def source(page):
    return uploaded(page, log_with_bursts())


@pytest.fixture
def incident(server, source):
    """The name of user3's burst of exports, judged malicious."""
    return server.shell(
        "from geoanomaly_web.triage.verdicts import judge\n"
        f"judge([Case.objects.filter(source={source}, entity='user3').latest('score')], 'malicious', None)\n"
        f"result = str(Label.objects.get(source={source}))"
    )


def test_the_slider_names_who_enters_and_what_is_lost_and_a_saved_threshold_can_be_restored(page, source, incident):
    page.goto(f"/tune/{source}/")
    drawn(page)
    expect(page.locator("#recall")).to_have_text("100% (1 of 1)")
    page.get_by_label("We can work").fill("3")
    page.get_by_label("We can work").press("Enter")
    page.get_by_role("button", name="Try it: for that budget").click()
    assert 1 < cases_shown(page) <= 5 * 8
    type_into(page, "Flag from", "10")
    expect(page.locator("#change")).to_contain_text("users would enter the queue")
    assert_accessible(page)

    type_into(page, "Flag from", "1e100")
    expect(page.locator("#moved")).to_contain_text("user3")
    expect(page.locator("#lost")).to_contain_text(incident)
    expect(page.locator("#recall")).to_have_text("0% (0 of 1)")
    page.get_by_label("Reason for the change").fill("Too noisy")
    page.get_by_role("button", name="Save threshold").click()
    expect(page.get_by_role("link", name=incident)).to_be_visible()
    assert_accessible(page)
    page.get_by_role("button", name="Save it anyway").click()
    expect(page.get_by_role("row", name="Too noisy")).to_contain_text("in force")

    page.get_by_role("button", name="Restore").click()
    expect(page.get_by_role("row", name="Restored the default")).to_contain_text("in force")
    expect(page.locator("#recall")).to_have_text("100% (1 of 1)")


def test_a_held_out_slice_is_judged_around_the_threshold_and_a_fresh_one_follows(page, source):
    page.goto(f"/tune/{source}/review/")
    assert_accessible(page)
    page.get_by_role("button", name="Draw a slice").click()
    expect(page.get_by_role("heading", name="Slice 1")).to_be_visible()
    drawn(page)
    last = page.locator("#slice tbody tr").last
    last.get_by_role("button", name="Malicious").click()
    expect(last.get_by_role("button", name="Malicious")).to_have_attribute("aria-pressed", "true")
    below = page.locator("dt:text('Malicious below') + dd")
    expect(below).to_have_text("1")
    page.locator("#slice tbody tr").first.get_by_role("button", name="Expected").click()
    expect(page.locator("#slice [aria-pressed=true]")).to_have_count(2)
    type_into(page, "Flag from", "10")
    expect(page.locator("dt:text('Expected above') + dd")).to_have_text("1")
    assert_accessible(page)

    page.get_by_role("button", name="Save threshold").click()
    page.get_by_role("button", name="Draw a fresh slice").click()
    expect(page.get_by_role("heading", name="Slice 2")).to_be_visible()
    page.goto("/labels/")
    expect(page.get_by_role("link", name="Hold-out review of").first).to_be_visible()


def test_a_trial_is_shown_beside_the_active_model_and_its_losses_must_be_accepted(page, source, incident):
    page.goto(f"/tune/{source}/trials/")
    page.get_by_label("Detector").select_option("multivariate")
    page.get_by_label("Shrinkage").fill("0.5")
    page.get_by_label("Use export", exact=True).uncheck()
    page.get_by_label("Transform print").select_option("sqrt")
    for action in ("read", "write"):
        page.get_by_label(f"Group for {action}").fill("files")
    assert_accessible(page)
    page.get_by_role("button", name="Fit a candidate").first.click()
    expect(page.get_by_role("row", name="Groups")).to_contain_text("files = read + write")
    expect(page.get_by_role("link", name=incident)).to_be_visible()
    assert_accessible(page)
    page.get_by_label("I accept missing this incident").check()
    page.get_by_role("button", name="Adopt model 2").click()
    expect(page.get_by_role("row", name="Model 2")).to_contain_text("active")


def test_detectors_are_compared_on_a_truth_file(page, source):
    page.goto(f"/tune/{source}/compare/")
    truth = {"name": "truth.csv", "mimeType": "text/csv", "buffer": b"entity,start\nuser3,2026-03-09 16:00\n"}
    page.get_by_label("Truth file", exact=True).set_input_files(truth)
    page.get_by_role("button", name="Compare", exact=True).click()
    expect(page.locator("#detectors tbody tr")).to_have_count(6)
    expect(page.get_by_role("row", name="gaussian")).to_contain_text("100%")
    for plot in ("#roc", "#precision_recall"):
        expect(page.locator(f"{plot} .scatterlayer .trace")).to_have_count(6)
    assert_accessible(page)
    page.get_by_role("button", name="Fit knn as a candidate").click()
    expect(page.get_by_text("Model 2: knn")).to_be_visible()
