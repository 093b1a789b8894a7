"""How well the detectors rank the hostile items of the labelled sets, through `scan` and the sets' own grader."""

import json
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from benchmarks.harness import GEOANOMALY, SHARED, Row

SETS = SHARED / "benchmarks"
# Average precision: the best of the 14 PyOD set-ups of the sets' `peers.py`, chosen for each set, and our target.
SECURITY = {
    "backoffice": (0.207, 0.62),
    "commands": (0.178, 0.36),
    "kdd": (0.542, 0.65),
    "hdfs": (0.733, 0.85),
    "lpr": (0.562, 0.70),
}
TABLES = {"annthyroid": 0.297, "mammography": 0.436, "pendigits": 0.276, "letter": 0.473, "wilt": 0.095}
TABLES_PEER, TABLES_TARGET = 0.218, 0.27  # the mean over them; the peer is the best single set-up
GEOMETRIC_AUC = 0.95


def rows(quick: bool) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        scores = Path(folder) / "scores.csv"
        for name, (peer, target) in SECURITY.items():
            found = scan_and_grade(name, scores)["ap"]
            yield Row(f"auto on {name}, AP", f"{found:.3f}", f"{peer:.3f}", f"{target:.2f}", found >= target)
            if name == "backoffice":
                yield from by_incident(name, scores)

        precisions = {name: scan_and_grade(name, scores)["ap"] for name in TABLES}
        yield from (Row(f"auto on {name}, AP", f"{precisions[name]:.3f}", f"{TABLES[name]:.3f}") for name in TABLES)
        mean = statistics.mean(precisions.values())
        work = "auto, mean AP of those five"
        yield Row(work, f"{mean:.3f}", f"{TABLES_PEER:.3f}", f"{TABLES_TARGET:.2f}", mean >= TABLES_TARGET)

        for name in ("hdfs",) if quick else ("kdd", "hdfs"):
            for detector in ("cluster", "knn", "svm"):
                auc = scan_and_grade(name, scores, detector)["auc"]
                yield Row(f"{detector} on {name}, AUC", f"{auc:.3f}", "", f"{GEOMETRIC_AUC}", auc >= GEOMETRIC_AUC)


def scan_and_grade(name: str, scores: Path, detector: str = "auto") -> dict[str, float]:
    scan = [GEOANOMALY, "scan", SETS / name / "log.csv.gz", "--detector", detector, "--scores", scores]
    subprocess.run(scan, check=True, stdout=subprocess.DEVNULL)
    return grade(name, scores)


def grade(name: str, scores: Path) -> dict[str, float]:
    return json.loads(subprocess.check_output([sys.executable, SETS / "grade.py", SETS / name, scores]))


def by_incident(name: str, scores: Path) -> Iterator[Row]:
    """Each type of incident against the ordinary items alone, so that one easy type cannot hide the others."""
    from sklearn.metrics import average_precision_score

    key = pl.col("entity").str.to_lowercase(), pl.col("start").str.to_datetime(time_zone="UTC")
    truth = pl.read_csv(SETS / name / "truth.csv").with_columns(key)
    items = pl.read_csv(scores).with_columns(key).join(truth, ["entity", "start"], "left")
    for incident in truth["incident"].unique().sort():
        kept = items.filter(pl.col("incident").fill_null(incident) == incident)
        found = average_precision_score(kept["incident"].is_not_null(), kept["score"])
        yield Row(f"auto on {name}, {incident} incidents, AP", f"{found:.3f}")
