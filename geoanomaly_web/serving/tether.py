"""Run a module, and kill its process group if the parent goes away: python -m ...tether MODULE WORDS..."""

import os
import runpy
import signal
import sys

if __name__ == "__main__":
    # A process and not a thread, because gunicorn forks. The parent holds our input open for as long as it lives.
    if os.fork() == 0:
        os.closerange(1, 256)
        os.read(0, 1)
        os.killpg(0, signal.SIGKILL)
    sys.argv = sys.argv[1:]
    runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
