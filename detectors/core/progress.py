from collections.abc import Callable

# Called with what is being done and the share of the whole that is finished. It may raise, to cancel the work.
Progress = Callable[[str, float], None]


def silent(stage: str, done: float) -> None:
    """The progress callback of callers who are not watching."""


def portion(progress: Progress, start: float, end: float) -> Progress:
    """Report a step's own 0 to 1 as a part of the whole."""
    return lambda stage, done: progress(stage, start + done * (end - start))
