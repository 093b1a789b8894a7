"""Keep a data folder as this release writes it: python -m tests.serving.keep_format VERSION

It holds generated logs of each kind, a model of each detector, and people's work, with the API's answers about them.
"""

import json
import sys
import tarfile
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

from detectors.demo import generate
from tests.support.api import Api
from tests.support.server import Server

FORMATS = Path(__file__).with_name("formats")
WORK = """
from detectors.core.words import DETECTOR_NAMES
from geoanomaly_web.training.tasks import fit_candidate
for source in Source.objects.all():
    source.rules.create(entity="nobody", reason="Known", expires="2999-01-01T00:00Z")
    for detector in set(DETECTOR_NAMES) - {"auto"}:
        fit_candidate.enqueue(source, "Trial", recipe={"kind": source.kind, "detector": detector})
"""


def logs():
    random = np.random.default_rng(0)
    sizes = {"bytes": [*random.integers(100, 900, 119), 10**7], "duration": random.integers(1, 9, 120)}
    calls = [*random.choice(["open", "read", "close"], 590), *["execve"] * 10]
    return {
        "activity": generate(users=6, days=14, seed=1).events,
        "records": pl.DataFrame({**sizes, "protocol": random.choice(["tcp", "udp"], 120)}),
        "traces": pl.DataFrame({"trace": [f"p{place // 15}" for place in range(600)], "call": calls}),
    }


def fill(api, folder):
    """Gives the paths of the calls that show what was stored."""
    paths = ["/sources", "/label-sets", "/cases?status=judged"]
    for kind, log in logs().items():
        log.write_csv(path := folder / f"{kind}.csv")
        api.ended(api.upload(source := api.new_source(kind), path)["job_id"])
        assert api("GET", f"/sources/{source}")["kind"] == kind
        api("POST", f"/sources/{source}/thresholds", json={"score": 1.2, "reason": "A small log"})
        api.server.settle()
        case = api.judge(api.cases(source)[0], "malicious")["id"]
        paths += [f"/cases/{case}", f"/cases/{case}/lines", f"/sources/{source}/uploads"]
        paths += [f"/sources/{source}/thresholds", f"/label-sets/{source}/labels"]
    api.server.shell(WORK)
    api.server.settle()
    assert not api.server.shell("result = list(Job.objects.exclude(state='done').values('error'))")
    return paths


def keep(version, folder):
    with Server(folder) as server:
        api = Api(server)
        answers = {path: api("GET", path) for path in fill(api, folder)}
    (folder / "answers.json").write_text(json.dumps({"token": api.token, "answers": answers}))
    server.shell(
        "from django.db import connection; Process.objects.all().delete(); connection.cursor().execute('VACUUM')"
    )
    with tarfile.open(FORMATS / f"{version}.tar.xz", "w:xz") as archive:
        for path in [folder / "answers.json", *folder.glob("data/geoanomaly.sqlite3*"), server.data / "sources"]:
            archive.add(path, path.relative_to(folder))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        keep(int(sys.argv[1]), Path(scratch))
