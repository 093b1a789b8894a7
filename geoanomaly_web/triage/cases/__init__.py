"""From a model's scored items to the rows of the queue: pool → groups → matching → ranking, explaining → storing."""

from geoanomaly_web.triage.cases.syncing import holding_queue, sync_cases

__all__ = ["holding_queue", "sync_cases"]
