"""Put a threshold in force, once the confirmed incidents have been replayed against it."""

from typing import TYPE_CHECKING

from django.db import transaction
from django.template.defaultfilters import pluralize

from detectors.core.errors import InputError
from geoanomaly_web.accounts import audit
from geoanomaly_web.accounts.models import User
from geoanomaly_web.explore.models import Threshold
from geoanomaly_web.pages.templatetags.figures import one_in
from geoanomaly_web.sources.models import Source

if TYPE_CHECKING:
    from geoanomaly_web.triage.models import Label

HIGHEST = 100
LONGEST_REASON = 500


class IncidentsLost(InputError):
    """A change would stop catching confirmed incidents, and nobody has accepted that yet."""

    def __init__(self, lost: "list[Label]") -> None:
        names = "; ".join(map(str, lost[:5])) + ("; …" if len(lost) > 5 else "")
        super().__init__(f"This would miss {len(lost)} confirmed incident{pluralize(lost)}: {names}.")
        self.lost = lost


def set_threshold(
    source: Source, score: float | None, user: User | None, reason: str, accept_losses: bool = False
) -> Threshold:
    """Record who moved the threshold and why, and refresh the queue. None goes back to the model's default."""
    from geoanomaly_web.triage.incidents import lost_incidents
    from geoanomaly_web.triage.tasks import refresh_queue

    if not (trained := source.active_model):
        raise InputError(f"{source} has no model yet, so it has no threshold to move.")
    if score is not None and not 0 < score <= HIGHEST:
        raise InputError(f"A threshold is a score above 0 and at most {HIGHEST}, such as 4 for 1 in 10,000.")
    if len(reason) > LONGEST_REASON or "\0" in reason:
        raise InputError(f"The reason must be plain text of at most {LONGEST_REASON} characters.")
    in_force = trained.default_threshold if score is None else score
    lost = lost_incidents(source, trained, in_force)
    if lost and not accept_losses:
        raise IncidentsLost(lost)
    story = f"Moved the threshold of {source} from {one_in(source.threshold_in_force)} to {one_in(in_force)}"
    story += f", giving up {len(lost)} confirmed incident{pluralize(lost)}" if lost else ""
    with transaction.atomic():
        source.threshold = score
        source.save(update_fields=["threshold"])
        audit.record(source.workspace, user, audit.Topic.THRESHOLD, f"{story}: {reason}" if reason else story)
        refresh_queue.enqueue(source, "Applying the threshold", user)
        return source.thresholds.create(score=score, actor=user.username if user else "", reason=reason)
