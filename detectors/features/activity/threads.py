from collections.abc import Callable, Sequence
from typing import TypeVar

from detectors.core.threads import in_parallel

Given = TypeVar("Given")
Made = TypeVar("Made")


def side_by_side(task: Callable[[Given], Made], inputs: Sequence[Given]) -> list[Made]:
    """The task's result for each input, in order, on all cores."""
    pieces = in_parallel(lambda start, stop: [task(given) for given in inputs[start:stop]], len(inputs))
    return [made for piece in pieces for made in piece]
