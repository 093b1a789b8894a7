"""What is worked out from a model's items, kept in its folder until they change."""

import hashlib
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any

import orjson
from filelock import FileLock

from detectors.core.files import written_aside
from geoanomaly_web.training.models import TrainedModel

RELEASE = version("geoanomaly")


def folder_of(trained: TrainedModel) -> Path:
    """It holds entities' names, so an erasure removes it. All in it can be made again."""
    return trained.folder / "derived"


def kept(trained: TrainedModel, name: object, work: Callable[[], Any], *inputs: object) -> bytes:
    """The JSON of `work()`. There is one file for each name, written again when the items or the `inputs` change."""
    path, stamp = folder_of(trained) / _digest(name), _digest([RELEASE, trained.revision, *inputs]).encode()
    path.parent.mkdir(exist_ok=True)
    with FileLock(path.with_suffix(".lock")):  # of several analysts who open a page at once, one does the work
        if path.exists() and (stored := path.read_bytes()).startswith(stamp):
            return stored.removeprefix(stamp)
        content = orjson.dumps(work(), default=_plain, option=orjson.OPT_SERIALIZE_NUMPY)
        with written_aside(path) as aside:
            aside.write_bytes(stamp + content)
    return content


def _digest(value: object) -> str:
    return hashlib.sha256(orjson.dumps(value)).hexdigest()[:32]


def _plain(array: Any) -> list[Any]:
    """For the arrays that orjson does not take itself, such as slices."""
    return array.tolist()
