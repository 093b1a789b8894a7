"""Points to raw figures: one detector a file, all behind `base.Detector`."""

from importlib import import_module

from detectors.algorithms.base import Detector
from detectors.core.recipe import require_one_of
from detectors.core.words import DETECTOR_NAMES, Kind


def detector_class(name: str, kind: Kind) -> type[Detector]:
    """Import a detector only when it is wanted, since some bring compiled code with them."""
    require_one_of("detector", name, DETECTOR_NAMES)
    module = f"auto_{kind}" if name == "auto" else name
    return getattr(import_module(f"{__name__}.{module}"), module.title().replace("_", ""))
