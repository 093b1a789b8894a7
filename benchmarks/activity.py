"""`scan` of a large activity log, from file to scores, beside what an analyst would script with pandas and PyOD."""

import json
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import GEOANOMALY, SEED, SHARED, Row, cost_of
from detectors.demo import write_log

PEERS = SHARED / "benchmarks" / "peers.py"
TIMES_AS_FAST = {"KNN": 5, "IForest": 2}
REPEATS = 3


def rows(quick: bool) -> Iterator[Row]:
    for users in (900,) if quick else (900, 4500):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            events = write_log(log := folder / "log.csv.gz", users, 31, SEED)
            (folder / "set.json").write_text(json.dumps({"kind": "activity"}))
            ours = cost_of(GEOANOMALY, "scan", log, "--scores", folder / "ours.csv", repeats=REPEATS)
            for detector, target in TIMES_AS_FAST.items():
                peer = cost_of(
                    sys.executable, PEERS, folder, "per-user", detector, folder / "peer.csv", repeats=REPEATS
                )
                ratio = peer.seconds / ours.seconds
                yield Row(
                    f"scan of {events:,} generated events, beside per-user {detector}",
                    f"{ours.seconds:.1f} s, {ours.megabytes:,.0f} MB ({ratio:.1f} times as fast)",
                    f"{peer.seconds:.1f} s, {peer.megabytes:,.0f} MB",
                    f"{target} times",
                    ratio >= target,
                )
