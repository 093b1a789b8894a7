import os
import shutil
import subprocess
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest

from detectors.demo import generate
from tests.support.api import Api
from tests.support.server import Server, wait_for
from tests.support.services import Postgres, Redis

SABOTAGE = {
    "DJANGO_SETTINGS_MODULE": "tests.faults.settings",
    "PYTHONPATH": str(Path(__file__).parents[2]),
    "GEOANOMALY_JOB_SILENCE": "5",
}


@dataclass
class Installation:
    server: Server
    api: Api
    redis: Redis | None
    log: Path
    expected: dict = None

    @contextmanager
    def trap(self, stage):
        """Hold jobs at the stage. Gives a function that waits for the next one, and returns its process id."""
        folder = self.server.folder / "traps" / stage
        folder.mkdir(parents=True)

        def caught():
            (mark := wait_for(lambda: next(folder.iterdir(), None))).unlink()
            return int(mark.name)

        try:
            yield caught
        finally:
            shutil.rmtree(folder)

    def send_log(self, name):
        return self.api.upload(self.api.new_source(name), self.log)

    def outcome(self, upload):
        """All that an upload should come to, whatever happened on the way."""
        source = upload["source_id"]
        assert self.api.ended(upload["job_id"])["state"] == "done"
        uploads = self.api("GET", f"/sources/{source}/uploads")["items"]
        cases = self.api.cases(source)
        return {
            "receipts": [(each["receipt"]["accepted"], each["receipt"]["duplicates"]) for each in uploads],
            "model": self.api("GET", f"/sources/{source}")["model"],
            "cases": [(case["entity"], case["start"], case["score"]) for case in cases],
            "lines": self.api("GET", f"/cases/{cases[0]['id']}/lines")["count"],
        }


@contextmanager
def small_disk(folder):
    if os.geteuid():
        yield
        return
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=256m", "tmpfs", folder], check=True)
    try:
        yield
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


@pytest.fixture(scope="module", params=["SQLite and the embedded broker", "PostgreSQL and Redis"])
def installation(request, tmp_path_factory):
    """A real server that has read the log once undisturbed, which gives the `expected` outcome."""
    folder, env, redis = tmp_path_factory.mktemp("faults"), dict(SABOTAGE), None
    generate(users=30, days=14, seed=3).write(log := folder / "log.csv")
    (folder / "data").mkdir()
    with ExitStack() as stack:
        stack.enter_context(small_disk(folder / "data"))
        if "Redis" in request.param:
            redis = stack.enter_context(Redis())
            env |= {"DATABASE_URL": stack.enter_context(Postgres()).new_database(), "REDIS_URL": redis.url}
        server = stack.enter_context(Server(folder, env))
        installation = Installation(server, Api(server), redis, log)
        installation.expected = installation.outcome(installation.send_log("undisturbed"))
        yield installation
