import logging
import threading
from collections.abc import Callable
from datetime import timedelta

from django.db import Error, connection

log = logging.getLogger(__name__)


class Pulse(threading.Thread):
    """Repeat a small database write in the background, through outages, until told to stop."""

    def __init__(self, beat: Callable[[], object], interval: timedelta) -> None:
        super().__init__(daemon=True)
        self.beat, self.interval, self.stopped = beat, interval, threading.Event()

    def run(self) -> None:
        while not self.stopped.wait(self.interval.total_seconds()):
            try:
                self.beat()
            except Error as error:
                log.warning("Missed a heartbeat: %s", error)
                connection.close()
        connection.close()

    def __enter__(self) -> None:
        self.start()

    def __exit__(self, *failure: object) -> None:
        self.stopped.set()
