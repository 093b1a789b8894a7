"""Find suspicious users in logs: `scan` for a file or a frame, and the detectors for plain arrays."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from detectors.algorithms.cluster import Cluster
    from detectors.algorithms.gaussian import Gaussian
    from detectors.algorithms.knn import Knn
    from detectors.algorithms.multivariate import Multivariate
    from detectors.algorithms.svm import Svm
    from detectors.core.errors import InputError
    from detectors.core.tails import Tail
    from detectors.model import Model
    from detectors.scanning import Scan, scan
    from detectors.tuning.evaluation import evaluate

# Polars reads this as it loads. By default its allocator hands freed memory back to the system so soon, and shares so
# little between threads, that a tenth of a scan goes on getting it again.
os.environ.setdefault("_RJEM_MALLOC_CONF", f"narenas:{((os.cpu_count() or 1) + 1) // 2},dirty_decay_ms:2000")

__all__ = [
    "Cluster",
    "Gaussian",
    "InputError",
    "Knn",
    "Model",
    "Multivariate",
    "Scan",
    "Svm",
    "Tail",
    "evaluate",
    "scan",
]

_HOMES = {
    "InputError": "core.errors",
    "Model": "model",
    "Scan": "scanning",
    "Tail": "core.tails",
    "evaluate": "tuning.evaluation",
    "scan": "scanning",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that the command line starts at once."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES.get(name, f'algorithms.{name.lower()}')}"), name)
