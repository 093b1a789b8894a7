"""Old models keep their rows, and give up their files. Call these only from a job in the source's lane."""

import shutil

from geoanomaly_web.sources.models import Source
from geoanomaly_web.training.models import TrainedModel

Status = TrainedModel.Status
KEPT = {Status.RETIRED: 5, Status.CANDIDATE: 8, Status.REFUSED: 2}


def prune_models(source: Source) -> None:
    for status, kept in KEPT.items():
        newest_first = "-adopted" if status == Status.RETIRED else "-pk"
        surplus = [trained.pk for trained in source.trained_models.filter(status=status).order_by(newest_first)[kept:]]
        source.trained_models.filter(pk__in=surplus, status=status).update(status=Status.DISCARDED)
    keys = set(source.trained_models.exclude(status=Status.DISCARDED).values_list("key", flat=True))
    for folder in source.folder.glob("models/*"):  # with those of fits that were killed
        if folder.name not in keys:
            shutil.rmtree(folder, ignore_errors=True)


def discard_models(source: Source, but: TrainedModel | None = None) -> None:
    """For when they know of events that are gone, or that now read differently."""
    source.trained_models.exclude(pk=but.pk if but else 0).update(status=Status.DISCARDED, profile={}, notes=[])
    prune_models(source)
