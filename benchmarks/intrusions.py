"""Records and traces of several shapes, each with a few generated attacks."""

from collections.abc import Callable

import numpy as np
import polars as pl

from benchmarks.harness import SHARED
from detectors.core.schema import FIELD
from detectors.readers import read

HOSTILE_SHARE = 0.015
RECORDS, TRACES = 6000, 2000
Random = np.random.Generator
Sets = tuple[pl.DataFrame, pl.DataFrame]  # the log, and the keys of its hostile items


def zipf(count: int, power: float = 1.0) -> np.ndarray:
    weights = np.arange(1, count + 1.0) ** -power
    return weights / weights.sum()


def records(ordinary: pl.DataFrame, hostile: pl.DataFrame, rng: Random) -> Sets:
    order = rng.permutation(len(ordinary) + len(hostile))
    log = pl.concat([ordinary, hostile], how="vertical_relaxed")[order]
    return log, pl.DataFrame({"row": np.flatnonzero(order >= len(ordinary))})


def attacked_capture(rng: Random) -> Sets:
    """A real day of connections, with a scan, password guessing, uploads, a DNS tunnel and a flood added."""
    names = ["protocol", "service", "status", "duration", "bytes sent", "bytes received", "packets sent"]
    events = read([SHARED / "formats/zeek/conn.log.gz"]).events
    ordinary = events.select(pl.col(FIELD + name).alias(name) for name in names).fill_null("none")
    attacks = [
        ("tcp", "none", "REJ", 0.001, 0, 0, 1),
        ("tcp", "ssh", "SF", 3, 1100, 1800, 14),
        ("tcp", "ssl", "SF", 90, 3e6, 4000, 2200),
        ("udp", "dns", "SF", 20, 9000, 11_000, 50),
        ("tcp", "http", "RSTO", 200, 250, 0, 25),
    ]
    hostile = pl.DataFrame(attacks * 25, names, orient="row", strict=False)
    noise = {name: pl.col(name) * rng.lognormal(0, 0.2, len(hostile)) for name in names[3:]}
    return records(ordinary, hostile.with_columns(**noise).with_columns(pl.col(names[4:]).round()), rng)


def flow_statistics(rng: Random) -> Sets:
    """Many services, described by forty columns that all derive from a few heavy-tailed quantities."""
    mixing = rng.normal(size=(6, 36)) * (rng.random((6, 36)) < 0.35)
    floors = rng.choice([-9, -1, 1, 4], 36)

    def flows(count: int, sorts: int, offset: float, spread: float, hops: list[int]) -> pl.DataFrame:
        sort = rng.choice(sorts, count, p=zipf(sorts, 1.3))
        centres = rng.normal(0, offset, (sorts, 6))
        hidden = centres[sort] + rng.standard_t(6, (count, 6)) * rng.uniform(0.2, 1, (sorts, 6))[sort] * spread
        logs = hidden @ mixing + rng.normal(0, 0.1, (count, 36))
        table = pl.DataFrame((np.exp(logs + 3) * (logs > floors)).round(2))
        protocol = rng.choice(["tcp", "tcp", "udp"], sorts)[sort]
        return table.with_columns(protocol=protocol, hops=rng.choice(hops, sorts)[sort])

    hostile = flows(int(HOSTILE_SHARE * RECORDS), 6, 1.6, 0.4, [31, 62, 254])
    return records(flows(RECORDS, 20, 1, 1, [31, 31, 31, 62]), hostile, rng)


def process_events(rng: Random) -> Sets:
    """Mostly categories. An intruder runs rare programs, or common ones in combinations that nobody uses."""
    habits = {"program": 60, "parent": 12, "operation": 20, "folder": 30, "result": 4}
    routines = {name: rng.choice(size, 150, p=zipf(size, 1.3)) for name, size in habits.items()}
    routine, count = rng.choice(150, RECORDS, p=zipf(150, 1.2)), int(HOSTILE_SHARE * RECORDS)

    def events(codes: dict[str, np.ndarray], size: int) -> pl.DataFrame:
        named = {name: [f"{name}{code}" for code in values] for name, values in codes.items()}
        return pl.DataFrame(named).with_columns(size=rng.lognormal(5, 1.5, size).round())

    step = rng.integers(0, 25, count)
    hostile = events({name: rng.choice(size, 25, p=zipf(size, 0.7))[step] for name, size in habits.items()}, count)
    return records(events({name: codes[routine] for name, codes in routines.items()}, RECORDS), hostile, rng)


def noisy_columns(rng: Random) -> Sets:
    """Thirty columns of counts and sizes. An attack raises three of them, and the rest are noise."""
    count = int(HOSTILE_SHARE * RECORDS)
    logs = rng.normal(size=(RECORDS + count, 30))
    raised = rng.integers(0, 30, (4, 3))[rng.integers(0, 4, count)]
    logs[RECORDS + np.arange(count)[:, None], raised] += 3
    table = pl.DataFrame(np.exp(logs * rng.uniform(0.3, 1.5, 30) + rng.uniform(-2, 5, 30)).round())
    return records(table[:RECORDS], table[RECORDS:], rng)


class Program:
    """Routines of a few calls each, which follow one another by chance and sometimes loop."""

    def __init__(self, rng: Random, calls: int = 60, routines: int = 25, power: float = 1.2) -> None:
        self.rng = rng
        self.routines = [rng.choice(calls, rng.integers(2, 8), p=zipf(calls, power)).tolist() for _ in range(routines)]
        self.next = rng.choice(routines, (routines, 5), p=zipf(routines, 0.7))

    def run(self, steps: float) -> list[int]:
        calls, routine = [], 0
        for turn in self.rng.choice(5, int(steps) + 1, p=zipf(5, 3)):
            calls += self.routines[routine] * (int(self.rng.lognormal(1, 1)) + 1 if routine % 7 == 3 else 1)
            routine = self.next[routine, turn]
        return calls


def traces(ordinary: Callable[[], list[int]], hostile: Callable[[], list[int]], rng: Random) -> Sets:
    is_hostile = rng.permutation(TRACES) < HOSTILE_SHARE * TRACES
    names = pl.Series("trace", [f"t{number}" for number in range(TRACES)])
    log = pl.DataFrame({"trace": names, "call": [hostile() if each else ordinary() for each in is_hostile]})
    log = log.explode("call").with_columns(call="c" + pl.col("call").cast(pl.String))
    return log, names.filter(is_hostile).to_frame("entity")


def spliced(calls: list[int], payload: list[int], rng: Random) -> list[int]:
    at = rng.integers(len(calls))
    return calls[:at] + payload + calls[at:]


def exploited_service(rng: Random) -> Sets:
    """One program, in runs of very unequal length. An exploit adds a short stretch of foreign code."""
    service, payloads = Program(rng), [Program(rng).run(2)[:20] for _ in range(4)]

    def run() -> list[int]:
        return service.run(rng.lognormal(3, 1))

    return traces(run, lambda: spliced(run(), payloads[rng.integers(4)], rng), rng)


def busy_host(rng: Random) -> Sets:
    """Thirty programs, some of them seldom run. An intruder takes one over halfway, and goes on with his own."""
    programs, shells = [Program(rng, 120, 12) for _ in range(30)], [Program(rng, 120, 12) for _ in range(3)]

    def run() -> list[int]:
        return programs[rng.choice(30, p=zipf(30, 1.4))].run(rng.lognormal(3, 0.8))

    return traces(run, lambda: run() + shells[rng.integers(3)].run(rng.lognormal(2.5, 0.8)), rng)


def interleaved_messages(rng: Random) -> Sets:
    """Stretches of a log that many tasks write at once. A fault adds some rare messages of its own."""
    tasks = [rng.choice(150, 6, p=zipf(150)) for _ in range(25)]

    def run() -> list[int]:
        running = np.concatenate([tasks[task] for task in rng.choice(25, rng.integers(1, 4), p=zipf(25, 1.5))])
        return rng.choice(running, int(rng.lognormal(3.5, 1)) + 2).tolist()

    def fault() -> list[int]:
        return rng.permutation(run() + [150 + int(rng.choice(5, p=zipf(5)))] * rng.geometric(0.2)).tolist()

    return traces(run, fault, rng)


def broken_workflow(rng: Random) -> Sets:
    """Jobs of three sorts, whose steps may swap places. A broken one stops early, skips a stage or keeps retrying."""
    jobs = [rng.choice(30, length).tolist() for length in (12, 20, 32)]

    def run() -> list[int]:
        job = jobs[rng.choice(3, p=zipf(3))]
        return [job[step] for step in np.argsort(np.arange(len(job)) + rng.normal(0, 0.5, len(job)))]

    def broken() -> list[int]:
        job, at = run(), rng.integers(3, 9)
        return [job[:at], job[:at] + job[at + 4 :], job[:at] + job[at : at + 2] * 6 + job[at:]][rng.integers(3)]

    return traces(run, broken, rng)


SHAPES = {
    "records": [attacked_capture, flow_statistics, process_events, noisy_columns],
    "traces": [exploited_service, busy_host, interleaved_messages, broken_workflow],
}
