import warnings
from collections.abc import Callable
from typing import Any

from celery import Celery, signals

app = Celery("geoanomaly")
app.config_from_object("django.conf:settings", namespace="CELERY")
warnings.filterwarnings("ignore", "You're running the worker with superuser")  # its advice, --uid, is not ours to offer
# Django has set logging up already; a receiver, even an empty one, stops Celery from doing it again.
signals.setup_logging.connect(lambda **_: None, weak=False)


def every(seconds: float, name: str) -> Callable[[Callable[[], None]], Any]:
    """Make a short function in an app's `tasks` module a task that the scheduler runs at an interval."""

    def register(function: Callable[[], None]) -> Any:
        task = app.task(name=name)(function)
        app.add_periodic_task(seconds, task.s(), name=name, expire_seconds=max(60, int(seconds)))
        return task

    return register
