import os
import time
from pathlib import Path

from geoanomaly_web.jobs.running import Run

report = Run.progress


def progress(run, stage, done):
    """While there is a folder named after this stage, wait, and leave our process id in it."""
    trap = Path("traps", stage.split()[0])
    is_under_way = done > 0 or stage == run.job.stage
    if is_under_way and trap.is_dir():
        (trap / str(os.getpid())).touch()
        while trap.is_dir():
            time.sleep(0.05)
    report(run, stage, done)


Run.progress = progress
