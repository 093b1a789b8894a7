"""What `serve` and `worker` run."""

import os
import socket

import click
from django.conf import settings
from django.db import connection
from filelock import FileLock, Timeout

from detectors.core.errors import InputError
from geoanomaly_web.accounts.first_account import first_workspace, setup_link
from geoanomaly_web.jobs import presence, recovery
from geoanomaly_web.jobs.kinds import QUICK, WORK
from geoanomaly_web.jobs.models import Job
from geoanomaly_web.serving.children import Child, supervise
from geoanomaly_web.serving.snapshots import migrate_after_snapshot

CELERY = ["celery", "--quiet", "--app=geoanomaly_web.celery"]
WORKER = [*CELERY, "worker", "--without-gossip", "--without-mingle", "--without-heartbeat"]
# Of gunicorn's workers only gthread streams a large upload to disk.
GUNICORN = ["gunicorn", "geoanomaly_web.wsgi", "--worker-class=gthread", "--threads=32", "--timeout=120"]
# Longer than clients and proxies keep an idle connection, so that none is closed under a request.
KEEP_ALIVE = "--keep-alive=620"


def serve(host: str, port: int, demo: bool) -> None:
    try:
        with FileLock(settings.DATA_DIR / "serve.lock", timeout=0), listen(host, port) as listener:
            migrate_after_snapshot()
            presence.forget_processes()
            if not settings.REDIS_URL:  # then no worker can have outlived the last server
                recovery.requeue_interrupted(Job.objects.all())
            if demo:
                from geoanomaly_web.sources.demo import load_demo

                load_demo(first_workspace())
            bind = [f"--bind=fd://{listener.fileno()}", "--no-control-socket", "--log-level=warning"]
            children = [
                Child("web server", [*GUNICORN, KEEP_ALIVE, *bind], [listener.fileno()]),
                *start_workers(concurrency=2),
                Child("scheduler", [*CELERY, "beat"], niceness=10),
            ]
            supervise(children, greet)
    except Timeout:
        raise InputError(f"Another geoanomaly is already serving {settings.DATA_DIR}.") from None


def work(concurrency: int) -> None:
    if not settings.REDIS_URL or connection.vendor != "postgresql":
        raise InputError("More workers need PostgreSQL and Redis: set DATABASE_URL and REDIS_URL as for `serve`.")
    supervise(start_workers(concurrency), lambda: click.echo("Working. Ctrl-C stops."))


def start_workers(concurrency: int) -> list[Child]:
    """Pages come before re-ranking, and that before fits."""
    os.environ["CELERY_SKIP_CHECKS"] = "1"
    return [
        Child("worker", [*WORKER, f"--queues={WORK}", f"--concurrency={concurrency}"], niceness=10),
        Child("quick worker", [*WORKER, f"--queues={QUICK}", "--pool=threads", "--concurrency=4"], niceness=2),
    ]


def listen(host: str, port: int) -> socket.socket:
    """Bind here, so that a taken port is a plain error and early visitors wait instead of being refused."""
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise InputError(f"Cannot listen on {host}:{port}: {os.strerror(error.errno or 0)}. Try --port.") from None


def greet() -> None:
    click.echo(f"geoanomaly is at {settings.PUBLIC_URL}/ with its data in {settings.DATA_DIR}. Ctrl-C stops it.")
    if link := setup_link():
        click.echo(f"\nCreate the first account with this one-time link:\n\n    {link}\n")
    connection.close()
