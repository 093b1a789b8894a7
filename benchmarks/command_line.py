"""How soon the command line and the Python API answer on a small log, and whether they agree."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.harness import GEOANOMALY, SEED, Row, cost_of, seconds_of
from detectors import Model, scan
from detectors.core.words import DETECTOR_NAMES
from detectors.demo import generate

LINES, REPEATS = 10_000, 3
HELP_SECONDS, SCAN_SECONDS, FIRST_SECONDS = 0.3, 2, 20


def rows(quick: bool) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as scratch:
        logs = write_logs(folder := Path(scratch))
        yield timed("`geoanomaly --help`", HELP_SECONDS, GEOANOMALY, "--help")
        for kind, log in logs.items():
            yield timed(f"`scan` of {LINES:,} generated lines of {kind}", SCAN_SECONDS, GEOANOMALY, "scan", log)
        for kind, log in logs.items():
            yield first_scan(kind, log, "auto")
        for detector in () if quick else sorted(set(DETECTOR_NAMES) - {"auto"}):
            yield first_scan("records", logs["records"], detector)
        yield from from_python(logs["activity"], folder)


def write_logs(folder: Path) -> dict[str, Path]:
    random = np.random.default_rng(SEED)
    calls = random.choice(["open", "read", "write", "close", "stat", "mmap"], LINES)
    frames = {
        "activity": generate(40, 10, SEED).events.head(LINES),
        "records": pl.DataFrame(random.lognormal(size=(LINES, 10))),
        "traces": pl.DataFrame({"trace": np.arange(LINES) // 50, "call": calls}),
    }
    for kind, frame in frames.items():
        frame.write_csv(folder / f"{kind}.csv")
    return {kind: folder / f"{kind}.csv" for kind in frames}


def timed(work: str, most: float, *command: object) -> Row:
    seconds = cost_of(*command, repeats=REPEATS).seconds
    return Row(work, f"{seconds:.2f} s", target=f"{most} s", met=seconds <= most)


def first_scan(kind: str, log: Path, detector: str) -> Row:
    """With no kernel and no module compiled yet. A wait for kernels has to be announced."""
    with tempfile.TemporaryDirectory() as cache:
        fresh = os.environ | {"NUMBA_CACHE_DIR": cache, "PYTHONPYCACHEPREFIX": cache}
        command, started = [str(GEOANOMALY), "scan", str(log), "--detector", detector], time.perf_counter()
        said = "Compiling" in subprocess.run(command, env=fresh, check=True, capture_output=True, text=True).stderr
        seconds, compiled = time.perf_counter() - started, any(Path(cache).rglob("*.nbi"))
    ours = f"{seconds:.1f} s" + (", and says that it compiles" if said else "")
    work = f"the first `scan` after installing: {kind}, {detector}"
    return Row(work, ours, target=f"{FIRST_SECONDS} s", met=seconds <= FIRST_SECONDS and said == compiled)


def from_python(log: Path, folder: Path) -> Iterator[Row]:
    program = "import sys, detectors; detectors.scan(sys.argv[1]).cases()"
    yield timed("a Python program that scans the activity log", SCAN_SECONDS, sys.executable, "-c", program, log)
    frame = pl.read_csv(log)
    seconds, result = seconds_of(lambda: scan(frame), REPEATS), scan(frame)
    cost_of(GEOANOMALY, "scan", log, "--scores", written := folder / "scores.csv")
    same = result.scores["score"].equals(pl.read_csv(written)["score"])
    yield Row("`detectors.scan` of it as a frame", f"{seconds:.2f} s", target="the command's scores", met=same)
    result.model.save(saved := folder / "model")
    seconds = seconds_of(lambda: scan(frame, baseline=Model.load(saved)), REPEATS)
    yield Row("loading a saved model and scoring that frame", f"{seconds:.2f} s")
