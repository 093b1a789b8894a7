"""What the tests of the Explore and Tune pages share."""

import re

import numpy as np
import polars as pl

from tests.support.sources import exports, office_log


def log_with_bursts(days=8):
    """An office that reads and writes, where user3 exports thirty times in one hour and user7 prints five."""
    log = pl.concat([office_log(days)] * 3).sort("time", maintain_order=True)
    log = log.with_columns(action=np.random.default_rng(0).choice(["read", "write", "search"], log.height))
    prints = exports(log, days - 2, ["user7"]).head(5).with_columns(action=pl.lit("print"))
    return pl.concat([log, exports(log, days - 1, ["user3"]), prints]).sort("time")


def uploaded(page, events, name="office.csv"):
    """Upload a log as a new source, wait for its fit, and give the source's id."""
    page.goto("/sources/")
    file = {"name": name, "mimeType": "text/csv", "buffer": events.write_csv().encode()}
    page.get_by_label("Choose files").set_input_files(file)
    link = page.get_by_role("link", name="Open the queue")
    return re.search(r"source=(\d+)", link.get_attribute("href"))[1]


def type_into(page, label, text):
    field = page.locator("#threshold").get_by_label(label)
    field.fill(text)
    field.press("Enter")


def cases_shown(page):
    return int(page.locator("[data-part=cases]").inner_text().replace(",", ""))
