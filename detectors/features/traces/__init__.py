"""Traces: each sequence of calls, such as a process's system calls, is an item."""

from detectors.features.traces.features import TraceFeatures

__all__ = ["TraceFeatures"]
