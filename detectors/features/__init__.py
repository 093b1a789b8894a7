"""Events to items, and items to points: one class for each kind of log."""

from importlib import import_module

from detectors.core.words import Kind
from detectors.features.base import Features

CLASSES = {Kind.ACTIVITY: "ActivityFeatures", Kind.RECORDS: "RecordFeatures", Kind.TRACES: "TraceFeatures"}


def features_class(kind: Kind) -> type[Features]:
    """Imported on demand, so that a scan pays for its own kind only."""
    return getattr(import_module(f"{__name__}.{kind}"), CLASSES[kind])
