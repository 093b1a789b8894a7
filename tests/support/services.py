"""Real PostgreSQL and Redis on free ports. `python -m tests.support.services COMMAND...` runs a command on them."""

import os
import shutil
import subprocess
import sys
import tempfile
import uuid
from contextlib import contextmanager
from pathlib import Path

import psycopg
import redis

from tests.support.server import free_port, wait_for


class Postgres:
    def __enter__(self):
        self.folder, self.port = Path(tempfile.mkdtemp(prefix="geoanomaly-postgres-")), free_port()
        self.programs = Path(shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"))).parent
        self.user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root
        if self.user:
            shutil.chown(self.folder, self.user)
        self.run("initdb", "--username=tests", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync")
        options = f"-p {self.port} -k {self.folder} -c listen_addresses=127.0.0.1"
        self.run("pg_ctl", "start", "--wait", "--timeout=180", f"--log={self.folder}/log", f"--options={options}")
        return self

    def __exit__(self, *failure):
        self.run("pg_ctl", "stop", "--mode=immediate")
        shutil.rmtree(self.folder)

    def run(self, program, *words):
        command = [self.programs / program, *words, f"--pgdata={self.folder}/data"]
        subprocess.run(command, user=self.user, cwd=self.folder, check=True, stdout=subprocess.DEVNULL)

    def new_database(self):
        """The URL of an empty database."""
        address, name = f"postgresql://tests@127.0.0.1:{self.port}", f"geoanomaly_{uuid.uuid4().hex}"
        with psycopg.connect(f"{address}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{address}/{name}"


class Redis:
    """Keeps nothing on disk, so it starts empty every time."""

    def __init__(self):
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"

    def start(self):
        command = ["redis-server", "--port", str(self.port), "--bind", "127.0.0.1", "--save", ""]
        self.process = subprocess.Popen(command, cwd=tempfile.gettempdir(), stdout=subprocess.DEVNULL)
        wait_for(self.answers)
        return self

    def stop(self, *failure):
        self.process.kill()
        self.process.wait()

    __enter__, __exit__ = start, stop

    def answers(self):
        try:
            return redis.Redis.from_url(self.url).ping()
        except redis.ConnectionError:
            return False


@contextmanager
def team_stack():
    """The environment that puts a `Server` on PostgreSQL and Redis."""
    with Postgres() as postgres, Redis() as broker:
        yield {"DATABASE_URL": postgres.new_database(), "REDIS_URL": broker.url}


if __name__ == "__main__":
    with team_stack() as env:
        status = subprocess.call(sys.argv[1:], env=os.environ | env)
    sys.exit(status)
