"""Compiled loops. Importing this imports numba, so do it only on the paths that need a kernel."""

import logging
from functools import cache, partial

import numba
from numba.core import event

# Use as `@kernel()`, or with more of numba's options, such as `@kernel(fastmath=True)`.
kernel = partial(numba.njit, cache=True, nogil=True)


@cache
def _announce() -> None:
    logging.getLogger(__name__).info("Compiling for this machine. It takes some seconds, and later runs skip it.")


class _Announcer(event.Listener):
    def on_start(self, compilation: event.Event) -> None:
        _announce()

    def on_end(self, compilation: event.Event) -> None:
        """Nothing to add."""


event.register("numba:compile", _Announcer())
