"""Pages and verdicts at 50,000 cases, against a real `geoanomaly serve`, on SQLite and on PostgreSQL."""

import random
import re
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import numpy as np
import urllib3

from benchmarks.harness import SEED, Row
from benchmarks.upload import PATIENCE, to_queue
from detectors.demo import write_log
from tests.support.api import Api
from tests.support.server import Server, wait_for
from tests.support.services import team_stack

USERS, DAYS, CASES, ANALYSTS, REPEATS = 10_000, 27, 50_000, 20, 20
THINKING = 2.0  # the mean seconds between one analyst's verdicts
LOWER_THE_THRESHOLD = """
import numpy as np
from detectors.tuning.cases import case_curve
from geoanomaly_web.explore.thresholds import set_threshold
from geoanomaly_web.training.results import scan_items
source, grid = Source.objects.get(pk={source}), np.arange(0.5, 9, 0.002)
cases = case_curve(scan_items(source.active_model).select("entity", "start", "score").collect(), grid)
set_threshold(source, float(grid[cases >= min({cases}, cases.max())][-1]), None, "")
"""
SIGN_IN = """
from django.test import Client
result = []
for number in range({count}):
    user, client = User.objects.create_user(f"analyst{{number}}"), Client()
    Membership.objects.create(user=user, workspace=Source.objects.get(pk={source}).workspace, role=3)
    client.force_login(user, "django.contrib.auth.backends.ModelBackend")
    result.append(client.cookies["sessionid"].value)
"""


class Analyst:
    """Asks as the pages' scripts do, and keeps the time that each answer took."""

    def __init__(self, server: Server, session: str) -> None:
        token, self.url, self.connection = "t" * 32, server.url, urllib3.PoolManager(retries=2, timeout=120)
        self.headers = {"Cookie": f"sessionid={session}; csrftoken={token}", "X-CSRFToken": token}

    def ask(self, path: str, is_part: bool = False, **form: str) -> tuple[float, str]:
        headers = self.headers | ({"HX-Request": "true"} if is_part else {})
        started = time.perf_counter()
        answer = self.connection.request(
            "POST" if form else "GET", self.url + path, fields=form or None, headers=headers
        )
        assert answer.status == 200, (path, answer.status, answer.data[-600:])
        return time.perf_counter() - started, answer.data.decode()

    def judge(self, case: dict[str, Any], verdict: str) -> float:
        return self.ask("/queue/act/", True, do=verdict, case=f"{case['id']}:{case['version']}")[0]


def rows(quick: bool) -> Iterator[Row]:
    scale = 10 if quick else 1
    with tempfile.TemporaryDirectory() as scratch:
        write_log(log := Path(scratch, "log.csv.gz"), USERS // scale, DAYS, SEED)
        for stack, services in (("SQLite", lambda: nullcontext({})), ("PostgreSQL", team_stack)):
            with services() as env, Server(Path(scratch, stack), env) as server:
                yield from on_stack(server, log, CASES // scale, stack)


def on_stack(server: Server, log: Path, count: int, stack: str) -> Iterator[Row]:
    api = Api(server)
    to_queue(api, source := api.new_source("large"), log)
    server.shell(LOWER_THE_THRESHOLD.format(source=source, cases=count))
    server.settle(PATIENCE)
    team = [Analyst(server, session) for session in server.shell(SIGN_IN.format(source=source, count=ANALYSTS))]
    setting = f"{api('GET', '/cases?status=open&limit=1')['count']:,} cases, {stack}"
    yield reranking(team[0], api, source, setting)
    server.settle(PATIENCE)
    for name, paths in pages(api, source).items():
        slowest = max(np.quantile([team[0].ask(*path)[0] for path in asked], 0.95) for asked in paths)
        yield Row(
            f"{name}, the slowest at the 95th percentile: {setting}",
            f"{slowest * 1000:.0f} ms",
            target="200 ms",
            met=bool(slowest < 0.2),
        )
    yield from during_a_fit(team, api, source, setting)


def pages(api: Api, source: int) -> dict[str, list[list[tuple[str, bool]]]]:
    """By group, each page's requests. Pages about one case, entity or value are never asked for the same one twice."""
    cases, at = random.Random(SEED).sample(api.cases(source), REPEATS), f"/sources/{source}"
    names = [urlencode({"name": case["entity"]}) for case in cases]
    values = [urlencode({"field": "entity", "value": case["entity"], "day": case["start"][:10]}) for case in cases]
    values[:3] = [
        f"{value}&day={cases[0]['start'][:10]}"
        for value in ("field=f:country&value=US", "field=action&value=download", "field=f:address&value=10.32.0.8")
    ]

    def same(*paths: str) -> list[list[tuple[str, bool]]]:
        return [[(path, False)] * REPEATS for path in paths]

    def parts(path: str, queries: list[str]) -> list[list[tuple[str, bool]]]:
        return [[(f"{path}?{query}&part={part}", bool(part)) for query in queries] for part in ("", "usual", "lines")]

    filters = (
        "page=9",
        "unfolded=on&page=90",
        "sort=newest",
        "sort=who",
        "q=download",
        "assignee=nobody",
        "status=all",
    )
    return {
        "the queue, with its filters": same("/", *(f"/?{query}" for query in filters)),
        "a case with its raw lines": [
            [(f"/cases/{case['id']}/{page}", False) for case in cases] for page in ("", "?reason=all", "peek/")
        ],
        "an entity and its parts": parts(f"{at}/entity/", names),
        "a pivot and its parts": parts(f"{at}/pivot/", values),
        "labels and rules": same("/labels/", "/labels/1/", f"/labels/learning/{source}/", f"{at}/rules/"),
        "sources and models": same(
            "/sources/", *(f"{at}/{tab}" for tab in ("", "daily/", "mapping/", "models/", "settings/"))
        ),
        "Explore and Tune": same(
            f"/explore/{source}/", *(f"/tune/{source}/{tab}" for tab in ("", "review/", "trials/", "compare/"))
        ),
        "settings": same(
            *(f"/settings/{tab}" for tab in ("", "people/", "audit/", "status/", "notifications/", "tokens/"))
        ),
    }


def reranking(analyst: Analyst, api: Api, source: int, setting: str) -> Row:
    """From the key until the list shows the re-rank, asking as often as the page does."""

    def revision() -> int:
        return int(re.findall(r"\d+", analyst.ask("/queue/pulse/")[1])[0])

    times = []
    for turn in range(REPEATS // 2):
        case, before, started = api.cases(source)[0], revision(), time.perf_counter()
        analyst.judge(case, "expected" if turn % 3 else "malicious")
        wait_for(lambda before=before: revision() > before + 1, pause=0.2)
        analyst.ask("/", True)
        times.append(time.perf_counter() - started)
        api.server.settle(PATIENCE)
    ours = f"{np.median(times):.1f} s; the slowest {max(times):.1f} s"
    return Row(f"a verdict to the re-ranked queue: {setting}", ours, target="2 s", met=max(times) < 2)


def during_a_fit(team: list[Analyst], api: Api, source: int, setting: str) -> Iterator[Row]:
    """Each verdict is followed by the list, as on the page."""
    cases, judged = api.cases(source), len(api.cases(source, "judged"))
    fit = api.server.shell(
        "from geoanomaly_web.training.tasks import fit_candidate\n"
        f"result = fit_candidate.enqueue(Source.objects.get(pk={source}), 'Fitting', recipe={{'window': '2h'}}).pk"
    )

    def work(number: int) -> list[float]:
        times, chance = [], random.Random(SEED + number)
        for case in cases[number :: len(team)]:
            time.sleep(chance.uniform(0, 2 * THINKING))
            if len(times) >= 3 and api("GET", f"/jobs/{fit}")["finished"]:
                break
            times.append(team[number].judge(case, chance.choice(["expected", "expected", "malicious"])))
            team[number].ask("/", True)
        return times

    with ThreadPoolExecutor(len(team)) as threads:
        times = np.concatenate(list(threads.map(work, range(len(team)))))
    api.server.settle(PATIENCE)
    saved = api.server.shell("result = [Label.objects.count(), Job.objects.filter(state='failed').count()]")
    lost, slow = judged + len(times) - saved[0], np.quantile(times, 0.95)
    ours = f"{slow * 1000:.0f} ms; {len(times)} verdicts, {lost} lost, {saved[1]} failed jobs"
    work_done = f"{len(team)} analysts' verdicts during a fit, 95th percentile: {setting}"
    yield Row(work_done, ours, target="500 ms", met=bool(slow < 0.5 and not lost and not saved[1]))
