"""What the other coordinates lead one to expect of each: values that are common alone may never go together."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from detectors.core.points import Floats

MOST_RELATED = 256  # the coordinates that vary most; the cost grows with their square
LEAST_VARIANCE = 0.02  # no coordinate is predicted better than this, so a rule's one exception stays finite
POWER = 1.5  # between adding misses up, which drowns one in many columns' noise, and letting the wildest lead


@dataclass(frozen=True)
class Relations:
    """A linear regression of each coordinate on all the others, read off the inverse of their covariance."""

    related: np.ndarray
    mean: Floats
    inverse: Floats
    members: np.ndarray  # fingerprints of the fitted places

    @classmethod
    def fit(cls, places: Floats) -> Self:
        related = np.sort(np.argsort(-places.var(axis=0), kind="stable")[:MOST_RELATED])
        mean = places[:, related].mean(axis=0, dtype=np.float64)
        centred = places[:, related] - mean
        inverse = np.linalg.inv(centred.T @ centred / len(places) + LEAST_VARIANCE * np.eye(len(related)))
        return cls(related, mean, inverse, fingerprints(places))

    def misses(self, places: Floats) -> Floats:
        """How far each coordinate is from its prediction, in standard errors, to the `POWER`."""
        centred = places[:, self.related] - self.mean
        errors = centred @ self.inverse
        # A fitted place has drawn the predictions towards itself. Undoing that measures it as a new one would be.
        pull = np.einsum("ij,ij->i", errors, centred) / len(self.members)
        errors /= np.where(np.isin(fingerprints(places), self.members), 1 - pull, 1)[:, None]
        misses = np.zeros(places.shape)
        misses[:, self.related] = (np.abs(errors) / np.sqrt(self.inverse.diagonal())) ** POWER
        return misses

    def misfit(self, places: Floats) -> Floats:
        return np.log1p(self.misses(places).sum(axis=1) ** (1 / POWER))


def fingerprints(places: Floats) -> np.ndarray:
    return places.view(np.uint32) @ np.random.default_rng(0).integers(1 << 62, size=places.shape[1])
