"""One source's events on disk."""

from detectors.store.event_store import EventStore

__all__ = ["EventStore"]
