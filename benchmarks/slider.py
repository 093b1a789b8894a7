"""The Explore and Tune pages at a million items, in Chromium against a real `geoanomaly serve`."""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import numpy as np
from playwright.sync_api import Page, sync_playwright

from benchmarks.harness import SEED, Row
from benchmarks.upload import to_queue
from detectors.demo import write_log
from tests.support.api import Api
from tests.support.browser import drawn, launch, new_page, sign_in
from tests.support.server import Server

OWNER = "owner"
USERS, DAYS, VERDICTS, REPEATS = 5_500, 30, 100, 20
# Steps along the whole slider. The counts are timed until they are laid out, which is after every plot's script has
# run; the plots, until the frame after the one that shows them begins.
STEPS = """async () => {
  const range = document.querySelector("[type=range]");
  const frame = () => new Promise(requestAnimationFrame);
  const times = [];
  for (let step = 100; step >= 0; step--) {
    await frame();
    const started = performance.now();
    range.value = +range.min + (step / 100) * (range.max - range.min);
    range.dispatchEvent(new Event("input"));
    document.querySelector("[data-part=cases]").offsetWidth;
    const counted = performance.now();
    await frame();
    await frame();
    times.push([counted - started, performance.now() - started]);
  }
  return times;
}"""
FETCH = """async (url) => {
  const started = performance.now();
  const answer = await fetch(url);
  if (!answer.ok) throw new Error(`${answer.status} from ${url}`);
  const { size } = await answer.blob();
  return [performance.now() - started, size];
}"""


def rows(quick: bool) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as scratch, Server(scratch) as server:
        api = Api(server, OWNER)
        write_log(path := Path(scratch, "log.csv.gz"), USERS // (20 if quick else 1), DAYS, SEED)
        to_queue(api, source := api.new_source("large"), path)
        items = judge_some(server, source)
        with sync_playwright() as playwright:
            page = new_page(launch(playwright), server)
            sign_in(page, OWNER)
            yield from measured(page, source, f"{items:,} items")


def judge_some(server: Server, source: int) -> int:
    """Gives the number of items."""
    items = server.shell(
        "from geoanomaly_web.triage.verdicts import judge\n"
        f"cases = list(Case.objects.filter(source={source}).order_by('-priority')[:{VERDICTS}])\n"
        "judge(cases[::2], 'malicious', None), judge(cases[1::2], 'expected', None)\n"
        f"result = Source.objects.get(pk={source}).active_model.facts['items']"
    )
    server.settle()
    return items


def measured(page: Page, source: int, size: str) -> Iterator[Row]:
    explore, tune = f"/explore/{source}/", f"/tune/{source}/"
    for occasion in ("the first time after a fit", "again"):
        started = time.perf_counter()
        page.goto(explore)
        drawn(page)
        yield Row(
            f"Explore at {size}, until all four plots are drawn, {occasion}", f"{time.perf_counter() - started:.1f} s"
        )
    features: Any = page.locator("[name=x] option").evaluate_all("all => all.map((option) => option.value)")
    for name, url in (("Explore", explore), ("Tune", tune)):
        page.goto(url)
        drawn(page)
        counts, plots = np.quantile(page.evaluate(STEPS), 0.95, axis=0)
        yield within(f"a slider step on {name}: counts, 95th percentile", counts, 16)
        yield within(f"a slider step on {name}: plots, 95th percentile", plots, 50)

    bells = [f"{explore}bell/?{urlencode({'feature': name})}" for name in features[:8]]
    hills = [f"{explore}hill/?{urlencode({'x': name, 'y': features[-1]})}" for name in features[:8]]
    for name, urls in (("bell curve", bells), ("hill", hills)):
        yield within(
            f"the data of a {name} not seen before, median",
            np.median([page.evaluate(FETCH, url)[0] for url in urls]),
            200,
        )
    data = [*bells, *hills, *(f"{explore}{plot}/" for plot in ("ladder", "map", "labelled", "judged"))]
    pages = [explore, *(tune + tab for tab in ("", "suggestions/?budget=5", "review/", "trials/", "compare/"))]
    answers = {url: np.array([page.evaluate(FETCH, url) for _ in range(REPEATS)]) for url in data + pages}
    slowest = max(np.quantile(answer[:, 0], 0.95) for answer in answers.values())
    largest = max(answers[url][0, 1] for url in data) / 1e6
    yield within("the slowest page or plot's data once it is kept, 95th percentile", slowest, 200)
    yield Row("the largest plot's data", f"{largest:.2f} MB", target="1 MB", met=largest < 1)


def within(work: str, milliseconds: float, target: int) -> Row:
    return Row(work, f"{milliseconds:.0f} ms", target=f"{target} ms", met=bool(milliseconds < target))
