"""Spread work over the cores with plain threads, which, unlike numba's own, are safe in a threaded server."""

import os
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from typing import TypeVar

from threadpoolctl import ThreadpoolController

T = TypeVar("T")
Given = TypeVar("Given")

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
# More pieces than cores, so that one slow piece does not leave the others idle.
PIECES_A_CORE = 8


def in_parallel(task: Callable[[int, int], T], count: int, at_least: int = 1) -> list[T]:
    """The results, in order, of `task(start, stop)` on pieces of `range(count)` that are `at_least` long.

    It gains only where the task releases the GIL, as numpy and `nogil` kernels do.
    """
    pieces = max(1, min(count // at_least, CORES * PIECES_A_CORE))
    if pieces == 1:
        return [task(0, count)]
    edges = [count * piece // pieces for piece in range(pieces + 1)]
    # The cores are taken, so matrix products within a piece must not start threads of their own.
    with _libraries().limit(limits=1, user_api="blas"), ThreadPoolExecutor(CORES) as pool:
        return list(pool.map(task, edges, edges[1:]))


def side_by_side(task: Callable[[Given], T], inputs: Sequence[Given]) -> list[T]:
    """The task's result for each input, in order, on all cores."""
    pieces = in_parallel(lambda start, stop: [task(given) for given in inputs[start:stop]], len(inputs))
    return [made for piece in pieces for made in piece]


def one_ahead(task: Callable[[Given], T], inputs: Iterable[Given]) -> Generator[T, None, None]:
    """The task's results in order, each worked out while the caller is busy with the one before."""
    # Held throughout: two threads that each set and lifted the limit could leave it either way.
    with _libraries().limit(limits=1, user_api="blas"), ThreadPoolExecutor(1) as pool:
        pending: list[Future[T]] = []
        for given in inputs:
            pending.append(pool.submit(task, given))
            if len(pending) > 1:
                yield pending.pop(0).result()
        if pending:
            yield pending.pop().result()


_libraries = cache(ThreadpoolController)
