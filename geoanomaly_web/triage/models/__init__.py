from geoanomaly_web.triage.models.cases import Case, Change, Findings, QueueState
from geoanomaly_web.triage.models.labels import Label, LabelSet
from geoanomaly_web.triage.models.rules import Rule

__all__ = ["Case", "Change", "Findings", "Label", "LabelSet", "QueueState", "Rule"]
