"""These only read a source, so they have a lane of their own and hold up no feed."""

from typing import Any

from detectors.core.errors import InputError
from geoanomaly_web.jobs.kinds import job
from geoanomaly_web.jobs.running import Run
from geoanomaly_web.training.models import TrainedModel


@job("hold out", lane="trial")
def hold_out(run: Run, model: int, number: int) -> dict[str, int]:
    from geoanomaly_web.explore.reviews import fit_without_slice

    return fit_without_slice(run, _stored(run, model), number)


@job("compare detectors", lane="trial")
def compare_detectors(run: Run, model: int, basis: str, **choices: Any) -> dict[str, Any]:
    from geoanomaly_web.explore.comparisons import run_trials

    return {"basis": basis, "trials": run_trials(run, _stored(run, model), **choices)}


def _stored(run: Run, model: int) -> TrainedModel:
    trained = run.source.trained_models.get(pk=model)
    if trained.status == TrainedModel.Status.DISCARDED:
        raise InputError(f"Model {trained.number} is no longer stored. Start again from the active one.")
    return trained
