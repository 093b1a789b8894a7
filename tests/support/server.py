"""A real `geoanomaly serve` on a free port, for tests and benchmarks."""

import json
import os
import re
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import urllib3

GEOANOMALY = Path(sys.executable).with_name("geoanomaly")
PASSWORD = "a long enough passphrase"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_for(condition, seconds=180, pause=0.1):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up after {seconds} s"
        time.sleep(pause)
    return value


class Server:
    def __init__(self, folder, env=None, words=(), command=GEOANOMALY):
        self.folder, self.words, self.command = Path(folder), words, command
        self.folder.mkdir(parents=True, exist_ok=True)
        self.data, self.log, self.port = self.folder / "data", self.folder / "serve.log", free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        ours = ("DJANGO_SETTINGS_MODULE", "DATABASE_URL", "REDIS_URL", "GEOANOMALY_", "CELERY_")
        self.env = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
        self.env |= {"GEOANOMALY_DATA": str(self.data), **(env or {})}

    def __enter__(self):
        return self.start()

    def __exit__(self, *failure):
        self.stop()

    def start(self):
        self.process = self.spawn("serve", "--port", self.port, *self.words)
        try:
            wait_for(self.is_healthy)
        except BaseException:
            self.stop()
            raise
        return self

    def stop(self):
        """Press Ctrl-C, and give the exit status."""
        self.process.send_signal(signal.SIGINT)
        return self.process.wait(60)

    def spawn(self, *words):
        with self.log.open("a") as log:
            command = [self.command, *map(str, words)]
            return subprocess.Popen(command, env=self.env, cwd=self.folder, stdout=log, stderr=log)

    def is_healthy(self):
        assert self.process.poll() is None, self.log.read_text()
        try:
            return urllib3.request("GET", f"{self.url}/healthz", retries=False, timeout=10).status == 200
        except urllib3.exceptions.HTTPError:
            return False

    @property
    def setup_link(self):
        return re.search(r"http\S+/setup/\S+", self.log.read_text())[0]

    def settle(self, seconds=180):
        """Wait until no job is left."""
        wait_for(lambda: not self.shell("result = Job.objects.filter(finished=None).exists()"), seconds, pause=1)

    def run(self, *words):
        command = [self.command, *map(str, words)]
        return subprocess.run(command, env=self.env, capture_output=True, text=True, check=False)

    def shell(self, code):
        """Run Python beside the server, with every Django model imported, and give back its `result`."""
        program = f"result = None\n{code}\nimport json; print(json.dumps(result, default=str))"
        words = [self.command, "manage", "shell", "--verbosity=0", "--command", program]
        return json.loads(subprocess.check_output(words, env=self.env, cwd=self.folder).splitlines()[-1])
