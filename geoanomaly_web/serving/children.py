"""Keep a few child processes running, and take them all down together."""

import contextlib
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence

import click

GRACE_SECONDS = 3
RESTART_SECONDS = 1


class Child:
    """A Python module run in a process group of its own, which dies with us however we die."""

    def __init__(self, name: str, words: Sequence[str], files: Sequence[int] = (), niceness: int = 0) -> None:
        self.name, self.words, self.files, self.niceness = name, words, files, niceness
        self.start()

    def start(self) -> None:
        command = [sys.executable, "-P", "-m", "geoanomaly_web.serving.tether", *self.words]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, pass_fds=self.files, process_group=0)
        os.setpriority(os.PRIO_PGRP, self.process.pid, os.nice(0) + self.niceness)

    def kill(self) -> None:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.communicate()


def supervise(children: list[Child], started: Callable[[], None] = lambda: None) -> None:
    """Restart children that die, until Ctrl-C or a request to terminate."""
    stopping = threading.Event()
    for request in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(request, lambda *_: stopping.set())
    try:
        started()
        while not stopping.wait(RESTART_SECONDS):
            for child in children:
                if child.process.poll() is not None:
                    click.echo(
                        f"The {child.name} stopped (status {child.process.returncode}); restarting it.", err=True
                    )
                    child.kill()
                    child.start()
    finally:
        stop(children)


def stop(children: list[Child]) -> None:
    """Give each a moment to finish. A job that is cut short starts again, so nothing needs longer."""
    for child in children:
        child.process.terminate()
    deadline = time.monotonic() + GRACE_SECONDS
    for child in children:
        with contextlib.suppress(subprocess.TimeoutExpired):
            child.process.wait(max(0, deadline - time.monotonic()))
        child.kill()
