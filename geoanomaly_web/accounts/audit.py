from geoanomaly_web.accounts.models import AuditEntry, User, Workspace

Topic = AuditEntry.Topic


def record(workspace: Workspace, user: User | None, topic: Topic, text: str) -> None:
    """Add a line to the audit trail. No user means the product itself, such as a scheduled retrain."""
    AuditEntry.objects.create(workspace=workspace, actor=user.username if user else "", topic=topic, text=text)
