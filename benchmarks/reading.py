"""From a file to stored events, beside scripts that parse, sort and write the same Parquet."""

import gzip
import re
import sys
import tempfile
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl

from benchmarks.harness import SEED, SHARED, Cost, Row, cost_of, seconds_of
from benchmarks.sample_logs import WRITERS
from detectors.core.reasons import Selector
from detectors.demo import generate, write_log
from detectors.readers import FORMATS
from detectors.store import EventStore

REAL_SAMPLES = (
    *("argus/argus-M57-10k-pkts.csv.gz", "cloudtrail/aws_cloudtrail.jsonl", "ecs/kibana-audit-711.log"),
    *("entra/signinlogs.log", "eventviewer_csv/security_logs.csv", "evtx/Security.evtx", "github/git-001.json"),
    *("gworkspace/login-test.json.log", "journald/journald.json", "k8s/demo.log", "m365/15-azuread-sts-logon.log"),
    *("splunk_csv/timeorder.csv", "suricata/eve.json.gz", "vpcflow/accept-reject-traffic.log"),
)
REPEATS = 3
SYSLOG = re.compile(r"(\w{3} [ \d]\d [\d:]{8}) (\S+) [^:]+: (.*)")
SIGN_IN = re.compile(r"(Accepted|Failed) password for (\S+) from (\S+)")
ACCESS = re.compile(r'(\S+) \S+ \S+ \[([^\]]+)\] "(\S+) (\S+) [^"]*" (\d+) (\d+) "[^"]*" "([^"]*)"')


def table_script(parse: Callable[[Path], pd.DataFrame], path: Path) -> pd.DataFrame:
    events = parse(path)
    return events.assign(
        time=pd.to_datetime(events["time"], utc=True), raw=path.read_text().splitlines()[-len(events) :]
    )


def auth_script(path: Path) -> pd.DataFrame:
    rows = []
    for line in path.read_text().splitlines():
        time, host, message = SYSLOG.match(line).groups()
        action, user, address = found.groups() if (found := SIGN_IN.match(message)) else (None, None, None)
        rows.append((datetime.strptime(f"2026 {time}", "%Y %b %d %H:%M:%S"), user, action, address, host, line))  # noqa: DTZ007
    return pd.DataFrame(rows, columns=["time", "user", "action", "address", "host", "raw"])


def access_script(path: Path) -> pd.DataFrame:
    rows = []
    for line in path.read_text().splitlines():
        address, time, method, resource, status, size, agent = ACCESS.match(line).groups()
        rows.append(
            (
                datetime.strptime(time, "%d/%b/%Y:%H:%M:%S %z"),
                address,
                f"{method} {status}",
                resource,
                int(size),
                agent,
                line,
            )
        )
    return pd.DataFrame(rows, columns=["time", "user", "action", "resource", "bytes", "agent", "raw"])


PEERS = {
    "CSV": ("pandas", 2, partial(table_script, pd.read_csv)),
    "CSV of three columns": ("pandas", 2, partial(table_script, pd.read_csv)),
    "JSON Lines": ("pandas", 5, partial(table_script, partial(pd.read_json, lines=True, convert_dates=False))),
    "auth log": ("re and strptime", 5, auth_script),
    "access log": ("re and strptime", 5, access_script),
}


def store_by_script(parse: Callable[[Path], pd.DataFrame], path: Path) -> None:
    events = parse(path)
    events = events.assign(
        id=pd.util.hash_pandas_object(events["raw"], index=False, categorize=False), day=events["time"].dt.floor("D")
    )
    events.sort_values(["day", "user"], kind="stable").to_parquet(path.with_name("peer.parquet"), compression="lz4")


def store(path: Path) -> int:
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        return EventStore(Path(folder)).add("upload", path).read


def cost_to_store(path: Path, folder: Path) -> Cost:
    add = "import sys; from detectors.store import EventStore; EventStore(sys.argv[1]).add('upload', sys.argv[2])"
    return cost_of(sys.executable, "-c", add, folder, path)


def timed(name: str, path: Path) -> tuple[Row, float]:
    counts: list[int] = []
    seconds = seconds_of(lambda: counts.append(store(path)), REPEATS)
    figure = f"{seconds:.2f} s, {counts[0] / seconds:,.0f} a second"
    return Row(f"{name}, {counts[0]:,} records to stored events", figure), seconds


def generated_logs(folder: Path, users: int) -> Iterator[Row]:
    events, path = generate(users=users, days=30, seed=SEED).events, folder / "log"
    for name, write in WRITERS.items():
        write(events if name in PEERS else events.head(len(events) // 5), path)
        row, ours = timed(name, path)
        if name in PEERS:
            peer, ratio, parse = PEERS[name]
            theirs = seconds_of(partial(store_by_script, parse, path), REPEATS)
            figure = f"{row.ours}, {cost_to_store(path, folder / name).megabytes:,.0f} MB"
            row = Row(
                row.work, figure, f"{peer}: {theirs:.2f} s ({theirs / ours:.2f}×)", f"{ratio}×", theirs / ours >= ratio
            )
        yield row


def real_logs(folder: Path, size: int) -> Iterator[Row]:
    """The formats that are not generated, each from a real sample over and over."""
    for sample in filter(Path.exists, (SHARED / "formats" / name for name in REAL_SAMPLES)):
        data = gzip.decompress(sample.read_bytes()) if sample.suffix == ".gz" else sample.read_bytes()
        (copies := folder / sample.parent.name).mkdir()
        if sample.suffix == ".evtx":
            for number in range(size // len(data)):
                (copies / str(number)).write_bytes(data)
        else:
            (copies / "log").write_bytes((data.rstrip() + b"\n") * (size // len(data)))
        yield timed(f"{FORMATS[sample.parent.name].title}, a real sample repeated", copies)[0]


def large_store(folder: Path, users: int) -> Iterator[Row]:
    count = write_log(path := folder / "large.csv", users, 27, SEED)
    cost = cost_to_store(path, folder / "store")
    work = f"CSV, {count:,} records ({path.stat().st_size / 1e9:.1f} GB) to stored events"
    yield Row(work, f"{cost.seconds:.1f} s, {cost.megabytes:,.0f} MB", target="1,000 MB", met=cost.megabytes < 1000)

    events = EventStore(folder / "store")
    hours = pl.concat(chunk.sample(10, seed=SEED) for chunk in events.chunks()).select(
        "entity", pl.col("time").dt.truncate("1h")
    )
    selectors = [Selector(start, start + timedelta(hours=1), {"entity": [entity]}) for entity, start in hours.rows()]
    slow = np.quantile([seconds_of(partial(events.select, selector)) for selector in selectors], 0.95)
    yield Row("One user's raw lines for an hour, from that store, 95th percentile", f"{slow * 1000:.0f} ms")


def rows(quick: bool) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        yield from generated_logs(Path(folder), 100 if quick else 1_000)
        yield from real_logs(Path(folder), (3 if quick else 30) << 20)
        yield from large_store(Path(folder), 300 if quick else 20_000)
