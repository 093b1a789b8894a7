"""Records: each row of a table, such as a network connection, is an item."""

from detectors.features.records.features import RecordFeatures

__all__ = ["RecordFeatures"]
