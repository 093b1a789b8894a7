"""What every benchmark shares: the table's row, and ways to time a call or a process."""

import os
import secrets
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

SHARED = Path(os.environ.get("GEOANOMALY_BENCHMARK_DATA", Path(__file__).parents[2] / "shared"))
GEOANOMALY = Path(sys.executable).with_name("geoanomaly")
# Fresh on every run, so that nothing can be tuned to one generated log. Set it to repeat a run.
SEED = int(os.environ.get("SEED", secrets.randbelow(10**6)))


@dataclass(frozen=True)
class Row:
    work: str
    ours: str
    peer: str = ""
    target: str = ""
    met: bool | None = None


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float


def seconds_of(call: Callable[[], object], repeats: int = 1) -> float:
    """The best wall time of a few calls."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        call()
        times.append(time.perf_counter() - started)
    return min(times)


def cost_of(*command: object, repeats: int = 1) -> Cost:
    """The wall time and peak memory of a process, from the quickest of a few runs."""
    # A child's peak starts from its parent's, so a small process in between does the starting and the reading.
    measure = (
        "import resource, subprocess, sys, time; started = time.perf_counter();"
        "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
        "print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)"
    )
    words = [sys.executable, "-S", "-c", measure, *map(str, command)]
    outputs = (subprocess.check_output(words) for _ in range(repeats))
    return Cost(*min(tuple(map(float, output.split())) for output in outputs))
