"""A generated organisation's activity, of any size and with known incidents, for the demo, tests and benchmarks."""

from detectors.demo.organisation import Organisation, generate, write_log

__all__ = ["Organisation", "generate", "write_log"]
