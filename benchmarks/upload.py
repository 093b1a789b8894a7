"""From a file to its queue, through a real `geoanomaly serve` and its API. Needs Linux, to read memory."""

import os
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from itertools import chain
from pathlib import Path
from typing import Any

import polars as pl
import urllib3

from benchmarks.harness import SEED, Row
from detectors.demo import generate, write_log
from tests.support.api import Api
from tests.support.server import Server, wait_for
from tests.support.services import team_stack

BOUNDARY = "0f6c1d0e9b7a4c58"
PATIENCE = 3600
IDLE_SECONDS = 5  # a person takes longer than this to sign in and find their file


def rows(quick: bool) -> Iterator[Row]:
    scale = 20 if quick else 1
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        yield from starting(folder)
        with Server(folder) as server:
            api = Api(server)
            time.sleep(IDLE_SECONDS)
            yield small(api, folder, "the first since `serve` started")
            yield small(api, folder, "a later one")
            yield user_hours(api, folder, 2_800 // scale)
        yield from large(folder, 10_000 // scale, (27,) if quick or os.environ.get("NO_100_MILLION") else (27, 330))
        yield from workers(folder, 1_000 // scale)


def starting(folder: Path) -> Iterator[Row]:
    for occasion in ("the first time", "again"):
        server, started = Server(folder), time.perf_counter()
        server.process = server.spawn("serve", "--port", server.port)
        try:
            wait_for(lambda url=f"{server.url}/login/": answers(url), pause=0.02)
            seconds = time.perf_counter() - started
        finally:
            server.stop()
        yield Row(f"`serve` to a usable page, {occasion}", f"{seconds:.1f} s", target="6 s", met=seconds < 6)


def answers(url: str) -> bool:
    with suppress(urllib3.exceptions.HTTPError):
        return urllib3.request("GET", url, retries=False, timeout=60).status == 200
    return False


def small(api: Api, folder: Path, which: str) -> Row:
    generate(40, 10, SEED).events.head(10_000).write_csv(path := folder / "small.csv")
    seconds = sum(to_queue(api, api.new_source(which), path))
    return Row(f"10,000 lines, upload to queue, {which}", f"{seconds:.1f} s", target="3 s", met=seconds < 3)


def user_hours(api: Api, folder: Path, users: int) -> Row:
    organisation = generate(users, 30, SEED)
    events = organisation.write(path := folder / "hours.csv.gz")
    hours = sum(day.select("user", pl.col("time").dt.hour()).n_unique() for day in organisation.days())
    _, seconds = to_queue(api, api.new_source("hours"), path)
    work = f"{hours:,} user-hours of {events:,} events, finished upload to queue"
    return Row(work, f"{seconds:.1f} s", target="15 s", met=seconds < 15)


def large(folder: Path, users: int, lengths: tuple[int, ...]) -> Iterator[Row]:
    most_seconds, most_gigabytes = 60.0, 2
    for days in lengths:
        events = write_log(path := folder / "large.csv.gz", users, days, SEED)
        with tempfile.TemporaryDirectory(dir=folder) as own, Server(own) as server:
            api = Api(server)
            source = api.new_source("large")
            with peak_memory(server) as peak:
                seconds = sum(to_queue(api, source, path))
            yield Row(
                f"{events:,} events of {users:,} users, upload to queue",
                f"{seconds:.0f} s, {peak['worker']:.2f} GB (all processes: {peak['all']:.2f} GB)",
                target=f"{most_seconds:.0f} s, {most_gigabytes} GB",
                met=seconds < most_seconds and peak["worker"] < most_gigabytes,
            )
            yield one_more_hour(api, source, folder, users, days)
        most_seconds, most_gigabytes = 12 * seconds, 4


def one_more_hour(api: Api, source: int, folder: Path, users: int, days: int) -> Row:
    """A busy hour late in the day, when most has to be scored again since midnight."""
    monday = next(generate(users, days, SEED).days())
    day = monday.with_columns(pl.col("time") + timedelta(weeks=days // 7 + 1))
    hour, path = pl.col("time").dt.hour(), folder / "hour.csv"
    for piece in (day.filter(hour < 15), day.filter(hour == 15)):
        piece.write_csv(path)
        seconds = sum(to_queue(api, source, path))
    work = f"one more hour ({piece.height:,} events) on top of those"
    return Row(work, f"{seconds:.1f} s", target="5 s", met=seconds < 5)


def workers(folder: Path, users: int) -> Iterator[Row]:
    events = write_log(path := folder / "each.csv.gz", users, 27, SEED)
    with team_stack() as env, Server(folder / "team", env) as server:
        api = Api(server)

        def four_sources(how: str, together: bool = True) -> Row:
            started, jobs = time.perf_counter(), []
            for number in range(4):
                jobs.append(send(api, api.new_source(f"{how} {number}"), path))
                if not together:
                    finish(api, jobs[-1])
            for job in jobs:
                finish(api, job)
            work = f"four sources of {events:,} events on PostgreSQL and Redis, {how}"
            return Row(work, f"{time.perf_counter() - started:.1f} s")

        yield four_sources("one after another", together=False)
        yield four_sources("one worker (two jobs at once)")
        second = server.spawn("worker")
        try:
            wait_for(lambda: server.shell("result = Process.objects.filter(serves='work').count()") == 2)
            time.sleep(IDLE_SECONDS)
            yield four_sources("two workers (four jobs at once)")
        finally:
            second.terminate()
            second.wait()


def to_queue(api: Api, source: int, path: Path) -> tuple[float, float]:
    """The seconds to send the file, and from then until its cases are listed."""
    started = time.perf_counter()
    job = send(api, source, path)
    sent = time.perf_counter()
    finish(api, job)
    api("GET", f"/cases?source_id={source}&limit=50")
    return sent - started, time.perf_counter() - sent


def send(api: Api, source: int, path: Path) -> int:
    """Streams the file, which may be larger than memory. Gives its job."""
    head = f'--{BOUNDARY}\r\nContent-Disposition: form-data; name="file"; filename="{path.name}"\r\n\r\n'.encode()
    tail = f"\r\n--{BOUNDARY}--\r\n".encode()
    headers = api.headers | {
        "Content-Type": f"multipart/form-data; boundary={BOUNDARY}",
        "Content-Length": str(len(head) + path.stat().st_size + len(tail)),
    }
    with path.open("rb") as file:
        body = chain([head], iter(lambda: file.read(2**20), b""), [tail])
        url = f"{api.server.url}/api/v1/sources/{source}/uploads"
        answer = urllib3.request("POST", url, body=body, headers=headers, retries=False, timeout=PATIENCE)
    assert answer.status == 202, answer.data
    return answer.json()[0]["job_id"]


def finish(api: Api, job: int) -> None:
    ended: Any = wait_for(lambda: (row := api("GET", f"/jobs/{job}"))["finished"] and row, PATIENCE, pause=0.2)
    assert ended["state"] == "done", ended["error"]


@contextmanager
def peak_memory(server: Server) -> Iterator[dict[str, float]]:
    """Gigabytes: the true peak of the largest process, and the highest sampled sum over all of the server's."""
    peak, done = {"worker": 0.0, "all": 0.0}, threading.Event()

    def sample() -> None:
        while not done.wait(1):
            pids = family_of(server.process.pid)
            peak["worker"] = max(peak["worker"], *(gigabytes(pid, "VmHWM") for pid in pids))
            peak["all"] = max(peak["all"], sum(gigabytes(pid, "VmRSS") for pid in pids))

    (sampler := threading.Thread(target=sample)).start()
    try:
        yield peak
    finally:
        done.set()
        sampler.join()


def family_of(root: int) -> list[int]:
    listing = subprocess.check_output(["ps", "-A", "-o", "pid=,ppid="], text=True)
    parents, family = dict(map(int, line.split()) for line in listing.splitlines()), [root]
    for member in family:
        family += [pid for pid, parent in parents.items() if parent == member]
    return family


def gigabytes(pid: int, measure: str) -> float:
    with suppress(OSError, IndexError):
        return int(Path(f"/proc/{pid}/status").read_text().partition(f"{measure}:")[2].split()[0]) / 2**20
    return 0
