"""The real settings, with workers that hold a job still at a chosen stage so that a test can strike there."""

from geoanomaly_web.settings import *  # noqa: F403

CELERY_IMPORTS = [*CELERY_IMPORTS, "tests.faults.traps"]  # noqa: F405
