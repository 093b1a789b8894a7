"""What a candidate must pass before it is adopted without anyone looking."""

import polars as pl

from detectors.tuning.cases import case_curve
from geoanomaly_web.training.models import TrainedModel
from geoanomaly_web.training.results import scan_items
from geoanomaly_web.triage.incidents import lost_incidents

MOST_NAMED = 5
# Small counts swing by chance, hence the slack beside the factor.
CASE_FACTOR, CASE_SLACK = 3, 10


def objections_to(candidate: TrainedModel, active: TrainedModel) -> list[str]:
    """Both have scored the same events, so their cases can be compared one for one."""
    objections = [loss] if (loss := losses_of(candidate)) else []
    if active.calibrated and not candidate.calibrated:
        objections.append("It has too few items to be calibrated.")
    # Only a flood is refused. Fewer cases is what learning a new normal looks like, and the incidents guard that side.
    now, then = _cases(active), _cases(candidate)
    if active.calibrated and then > CASE_FACTOR * now + CASE_SLACK + _by_chance(candidate):
        objections.append(f"It would open {then:,} cases where {active} opens {now:,}.")
    return objections


def losses_of(trained: TrainedModel) -> str | None:
    """A sentence that names the confirmed incidents which are caught now, and which this model would miss."""
    if not (lost := lost_incidents(trained.source, trained, trained.threshold)):
        return None
    named = "; ".join(map(str, lost[:MOST_NAMED])) + ("; and more" if len(lost) > MOST_NAMED else "")
    return f"It would miss {len(lost)} confirmed incident{'s' * (len(lost) > 1)}: {named}."


def _cases(trained: TrainedModel) -> int:
    flagged = scan_items(trained).filter(pl.col("score") >= trained.threshold).select("entity", "start", "score")
    return int(case_curve(flagged.collect(), [trained.threshold])[0])


def _by_chance(trained: TrainedModel) -> float:
    return trained.facts["items"] * 10**-trained.threshold
