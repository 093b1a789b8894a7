"""Activity: an item is one entity's active window."""

from detectors.features.activity.features import ActivityFeatures

__all__ = ["ActivityFeatures"]
