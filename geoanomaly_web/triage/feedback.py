"""Whether a source's labels have helped to rank it."""

from functools import lru_cache

from django.db.models import Count, Sum

from detectors import pipeline
from detectors.core.schema import LABEL_SCHEMA
from detectors.tuning.priorities import FeedbackGain
from geoanomaly_web.training.models import TrainedModel
from geoanomaly_web.triage.cases.pool import Pool
from geoanomaly_web.triage.labels import label_rows
from geoanomaly_web.triage.models import Label


def gain_of(trained: TrainedModel) -> FeedbackGain | None:
    labels = Label.objects.filter(label_set__sources=trained.source).aggregate(Count("pk"), Sum("pk"))
    return _gain(trained, trained.revision, *labels.values())


@lru_cache(maxsize=16)
def _gain(trained: TrainedModel, *unless_changed: object) -> FeedbackGain | None:
    pool, labels = Pool(trained, trained.threshold), label_rows(trained.source)
    pool.include(labels)
    return pipeline.feedback_gain(pool.model, pool.items, labels.select(LABEL_SCHEMA.names()))
