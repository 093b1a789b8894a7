"""Decide, when events or verdicts have changed, between scoring with the active model and fitting a new one."""

from detectors.core.errors import InputError
from detectors.core.progress import Progress, portion
from geoanomaly_web.accounts import audit
from geoanomaly_web.jobs.running import Run
from geoanomaly_web.sources.alerts import alert
from geoanomaly_web.training.adoption import activate
from geoanomaly_web.training.checks import losses_of, objections_to
from geoanomaly_web.training.fitting import current_recipe, fit_model, inputs_of
from geoanomaly_web.training.models import TrainedModel
from geoanomaly_web.training.pruning import discard_models, prune_models
from geoanomaly_web.training.results import count_items
from geoanomaly_web.training.scoring import catch_up
from geoanomaly_web.triage.cases import sync_cases
from geoanomaly_web.triage.labels import labels_for

Status = TrainedModel.Status
# A source that holds this many times the items of its last fit has outgrown it. Not events: one flood has those.
OUTGROWN = 3


def bring_up_to_date(run: Run, progress: Progress) -> None:
    """After any change to the source's events: end with an active model that has scored them all, and its cases."""
    source, work = run.source, portion(progress, 0, 0.9)
    active = source.active_model
    if not source.stored_events:
        discard_models(source)
    elif not active or source.needs_fit:
        _start_afresh(run, work)
    else:
        catch_up(run, active, portion(work, 0, 0.5))
        last_try = source.trained_models.exclude(status=Status.CANDIDATE).latest("number")
        if count_items(active) > OUTGROWN * last_try.scored:
            _challenge(run, active, "the log outgrew the model", portion(work, 0.5, 1))
    _update_cases(run, progress)


def retrain(run: Run, forced: bool) -> str:
    """Fit a candidate and adopt it if it passes the checks. Gives the outcome in a sentence."""
    source, active = run.source, run.source.active_model
    if not active or source.needs_fit:
        bring_up_to_date(run, run.progress)
        return f"Fitted {fitted}." if (fitted := source.active_model) else "Skipped: there are no events."
    inputs = inputs_of(source, current_recipe(source), labels_for(source))
    tried = source.trained_models.filter(inputs=inputs).exclude(job=run.job).exclude(status=Status.CANDIDATE)
    if not forced and (same := tried.last()):
        return f"Skipped: nothing has changed since {same}."
    outcome = _challenge(run, active, "retrained" if forced else "on schedule", portion(run.progress, 0, 0.9))
    _update_cases(run, run.progress)
    return outcome


def catch_up_and_adopt(run: Run, trained: TrainedModel) -> None:
    """Nobody has seen what this model makes of the latest events, so it must not lose an incident among them."""
    if trained.status != Status.DISCARDED:
        catch_up(run, trained, portion(run.progress, 0, 0.9))
        if loss := losses_of(trained):
            raise InputError(f"Model {trained.number} was not adopted. {loss} To adopt it anyway, choose Compare.")
    with run.committing():
        activate(trained, run.job.user)


def _update_cases(run: Run, progress: Progress) -> None:
    progress("Opening cases", 0.9)
    sync_cases(run.source)


def _start_afresh(run: Run, progress: Progress) -> None:
    """Earlier models are no rivals: there are none, or they learnt from events that are gone."""
    source = run.source
    occasion = "the events changed" if source.trained_models.exists() else "first upload"
    trained = fit_model(run, current_recipe(source), occasion, progress)
    with run.committing():
        activate(trained, run.job.user)
    discard_models(source, but=trained)
    source.needs_fit = False
    source.save(update_fields=["needs_fit"])


def _challenge(run: Run, active: TrainedModel, occasion: str, progress: Progress) -> str:
    source = run.source
    catch_up(run, active, portion(progress, 0, 0.05))
    candidate = fit_model(run, current_recipe(source), occasion, portion(progress, 0.05, 0.95))
    progress("Checking the candidate", 0.95)
    if candidate.status == Status.CANDIDATE:
        objections = objections_to(candidate, active)
        with run.committing():
            if source.active_model != active:
                objections.append("Someone adopted another model while it was being fitted.")
            if objections:
                _refuse(candidate, " ".join(objections))
            else:
                activate(candidate, run.job.user)
        prune_models(source)
    return f"Refused {candidate}. {candidate.refusal}" if candidate.refusal else f"Adopted {candidate}."


def _refuse(candidate: TrainedModel, why: str) -> None:
    source = candidate.source
    candidate.status, candidate.refusal = Status.REFUSED, why
    candidate.save(update_fields=["status", "refusal"])
    title = f"Refused {candidate} of {source}"
    audit.record(source.workspace, None, audit.Topic.MODEL, f"{title}. {why}")
    alert(source, title, f"{why} The active model stays.")
