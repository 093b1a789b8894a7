"""Workers and the scheduler say that they are alive; the health check and the status page listen."""

import os
import socket
from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone

from geoanomaly_web.jobs.kinds import QUICK, WORK
from geoanomaly_web.jobs.models import Process
from geoanomaly_web.jobs.pulse import Pulse

SCHEDULER = "scheduler"
INTERVAL = timedelta(seconds=5)


def stay_present(serves: str) -> None:
    def beat() -> None:
        Process.objects.update_or_create(
            host=socket.gethostname(), pid=os.getpid(), serves=serves, defaults={"heard": timezone.now()}
        )

    Process.objects.exclude(pk__in=present()).delete()
    beat()
    Pulse(beat, INTERVAL).start()


def forget_processes(pids: list[int] | None = None) -> None:
    """Drop the given processes of this machine or, with none given, every process: live ones soon speak again."""
    rows = Process.objects.all() if pids is None else Process.objects.filter(host=socket.gethostname(), pid__in=pids)
    rows.delete()


def present() -> QuerySet[Process]:
    return Process.objects.filter(heard__gt=timezone.now() - 4 * INTERVAL).order_by("host", "pid")


def missing_services() -> list[str]:
    served = {service for process in present() for service in process.serves.split()}
    return [service for service in (WORK, QUICK, SCHEDULER) if service not in served]
