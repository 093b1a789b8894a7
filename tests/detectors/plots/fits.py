"""Small fitted logs for the plots' tests."""

from functools import cache

import numpy as np

from detectors import pipeline
from detectors.core.recipe import Recipe
from tests.detectors.frames import events_of, office


@cache
def office_fit(detector="auto"):
    return pipeline.fit(office(users=12, days=12, burst=60), Recipe(detector=detector))


def records_fit(detector="gaussian", map="none", **columns):
    fields = {f"f:{name}": values for name, values in columns.items()}
    return pipeline.fit(events_of(**fields), Recipe(kind="records", detector=detector, map=map))


def correlated(count=3000):
    a, noise, c = np.random.default_rng(0).normal(size=(3, count))
    return {"a": 10 + 2 * a, "b": 0.8 * a + 0.6 * noise, "c": c}


def shown(scored):
    return scored.model, scored.items.lazy()
