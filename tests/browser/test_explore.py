import re

import polars as pl
import pytest
from playwright.sync_api import expect

from tests.support.browser import assert_accessible, drawn
from tests.support.plots import cases_shown, type_into, uploaded
from tests.support.server import wait_for
from tests.support.sources import small_organisation, tiny_log

HOSTILE = '<img src=x onerror=alert(1)><a href="/x">%{x}</a>&lt;'


@pytest.fixture
def explore(page):
    source = uploaded(page, small_organisation().events)
    page.goto(f"/explore/{source}/")
    drawn(page)
    return source


def figures(page, name):
    return [float(plot.get_attribute(f"data-{name}")) for plot in page.locator(f".plot[data-{name}]").all()]


def point_in(page, card):
    """Where on the page the first mark of a plot is, by the colour of its paint."""
    plot = page.locator(f"#{card} .plot")
    plot.scroll_into_view_if_needed()
    x, y = plot.locator("canvas.overlay").evaluate(
        """canvas => {
          const { data, width } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
          const isRed = (i) => data[4 * i] > 170 && data[4 * i + 1] < 70 && data[4 * i + 3] > 60;
          const near = [-1, 0, 1].flatMap((row) => [-1, 0, 1].map((column) => row * width + column));
          const isFilled = (i) => near.every((step) => isRed(i + step));
          const found = Array.from({ length: data.length / 4 }, (_, i) => i).find(isFilled);
          return [found % width, Math.floor(found / width)];
        }"""
    )
    box = plot.bounding_box()
    return box["x"] + x, box["y"] + y


def test_a_drag_moves_lines_ring_points_and_count_with_no_request_and_saving_moves_the_queue(page, server, explore):
    expect(page.locator("#bell")).to_contain_text("a Gaussian fitted to this feature")
    assert_accessible(page)
    reach, flagged, cases, requests = figures(page, "reach"), figures(page, "flagged"), cases_shown(page), []
    page.on("request", lambda request: requests.append(request.url))
    track = page.get_by_role("slider").bounding_box()
    page.mouse.move(track["x"] + track["width"] / 2, track["y"] + track["height"] / 2)
    page.mouse.down()
    page.mouse.move(track["x"] + 40, track["y"] + track["height"] / 2, steps=5)
    assert len(reach) == 2 and all(now < before for now, before in zip(figures(page, "reach"), reach, strict=True))
    assert len(flagged) == 4 and min(figures(page, "flagged")) > max(flagged)
    assert cases_shown(page) > cases
    assert requests == []
    page.mouse.up()

    cases = cases_shown(page)
    page.get_by_role("button", name="Save threshold").click()
    drawn(page)
    assert cases_shown(page) == cases
    # The queue makes one case of an account's and an address's in the same incident, so it may have a few less.
    opened = f"result = Case.objects.filter(source={explore}, status='open').count()"
    wait_for(lambda: server.shell(opened) >= 0.8 * cases, pause=1)


def test_each_reading_can_be_typed_and_moves_the_others(page, explore):
    card = page.locator("#threshold")
    type_into(page, "Flag from", "1 in 0.1k")
    expect(page.get_by_role("slider")).to_have_value("2")
    rate, density, cases = (
        *(card.get_by_label(name).input_value() for name in ("Cases a day", "density")),
        cases_shown(page),
    )

    type_into(page, "Flag from", "5,000")
    expect(page.get_by_role("slider")).to_have_attribute("aria-valuetext", "1 in 5,000")
    type_into(page, "Cases a day", rate)
    assert cases_shown(page) == cases
    type_into(page, "Flag from", "5,000")
    type_into(page, "density", density)
    assert float(page.get_by_role("slider").input_value()) == pytest.approx(2, abs=0.1)

    type_into(page, "Cases a day", "plenty")
    assert "Type a number" in card.get_by_label("Cases a day").evaluate("field => field.validationMessage")
    page.get_by_role("button", name="Reset").click()
    expect(page.get_by_role("button", name="Save threshold")).to_be_disabled()


def test_a_point_opens_its_item_by_mouse_and_by_keyboard_and_follows_the_hill_as_it_turns(page, explore):
    type_into(page, "Flag from", "300")
    before, box = point_in(page, "hill"), page.locator("#hill .plot").bounding_box()
    page.mouse.move(box["x"] + 30, box["y"] + 30)
    page.mouse.down()
    page.mouse.move(box["x"] + 130, box["y"] + 50, steps=4)
    page.mouse.up()
    wait_for(lambda: point_in(page, "hill") != before)

    page.locator("#scores .plot").press("ArrowRight")
    strangest = page.locator("#scores .tip div").first.inner_text()
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_contain_text(strangest)
    expect(page.locator(".item-curve .plot[aria-busy=true]")).to_have_count(0)

    page.goto(f"/explore/{explore}/?flat=on")
    drawn(page)
    type_into(page, "Flag from", "300")
    page.mouse.move(*(at := point_in(page, "map")))
    pointed = page.locator("#map .tip div").first.inner_text()
    page.mouse.click(*at)
    expect(page.get_by_role("heading", level=1)).to_contain_text(pointed)


def test_clusters_are_refitted_from_the_page_and_the_slider_reads_as_the_share_that_are_dense(page, explore):
    page.get_by_label("Detector").select_option("cluster")
    page.get_by_label("Width").fill("3")
    page.get_by_role("button", name="Refit as a candidate").click()
    expect(page.get_by_text("not the active one")).to_be_visible()
    drawn(page)
    expect(page.get_by_label("Width")).to_have_value("3")
    share = page.get_by_label("Clusters dense")
    type_into(page, "Flag from", "1 million")
    expect(share).to_have_value("100.0")
    type_into(page, "Clusters dense", "30")
    assert 30 <= float(share.input_value()) < 100
    assert cases_shown(page) > 0
    assert_accessible(page)


def test_a_logs_text_stays_text_in_every_plot(page):
    events = small_organisation().events.with_columns(
        pl.lit(HOSTILE).add(pl.col(name)).alias(name) for name in ("user", "action")
    )
    page.goto(f"/explore/{uploaded(page, events)}/?flat=on")
    drawn(page)
    type_into(page, "Flag from", "100")
    expect(page.locator("#bell .xtitle")).to_contain_text(HOSTILE)
    page.locator("#bell .plot").press("ArrowRight")
    expect(page.locator("#bell .tip")).to_contain_text(HOSTILE)
    expect(page.locator(".plot :is(img, a)")).to_have_count(0)


def test_a_tiny_log_is_drawn_on_plain_scores_and_says_why(page):
    page.goto(f"/explore/{uploaded(page, tiny_log(days=1))}/")
    drawn(page)
    expect(page.get_by_text("too few items")).to_be_visible()
    expect(page.get_by_role("slider")).to_have_attribute("aria-valuetext", re.compile(r"^score "))
    assert_accessible(page)
