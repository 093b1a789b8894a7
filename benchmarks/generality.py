"""`auto` beside the best of the 14 PyOD set-ups, on generated records and traces that are unlike the labelled sets."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.harness import GEOANOMALY, SEED, Row
from benchmarks.intrusions import SHAPES
from benchmarks.quality import SETS, grade


def rows(quick: bool) -> Iterator[Row]:
    for kind, shapes in SHAPES.items():
        for shape in shapes[:1] if quick else shapes:
            with tempfile.TemporaryDirectory() as name:
                folder, scores = Path(name), Path(name, "scores.csv")
                log, truth = shape(np.random.default_rng(SEED))
                log.write_csv(folder / "log.csv.gz", compression="gzip")
                truth.write_csv(folder / "truth.csv")
                (folder / "set.json").write_text(json.dumps({"kind": kind}))
                scan = [GEOANOMALY, "scan", folder / "log.csv.gz", "--scores", scores]
                subprocess.run(scan, check=True, stdout=subprocess.DEVNULL)
                ours = grade(name, scores)["ap"]
                peers = subprocess.check_output([sys.executable, SETS / "peers.py", folder]).splitlines()
            best = max(map(json.loads, peers), key=lambda peer: peer["ap"])
            work = f"auto on generated {kind}: {shape.__name__.replace('_', ' ')}, AP"
            yield Row(work, f"{ours:.3f}", f"{best['ap']:.3f} ({best['view']} {best['detector']})")
