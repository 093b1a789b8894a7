import math
from typing import Self

import numpy as np

from detectors.algorithms.base import Detector
from detectors.algorithms.multivariate import Multivariate
from detectors.core.points import Floats, Points
from detectors.core.tails import Tail
from detectors.core.threads import in_parallel
from detectors.features.activity.codes import Flags
from detectors.features.activity.history import DOUBTFUL
from detectors.features.activity.signals import SIGNALS

WEIGHTS = np.array([signal.weight for signal in SIGNALS.values()], np.float32)
# A signal that keeps its word passes this strength in no more than this share of the items. Any other is turned down.
CHECKED_STRENGTH, CHECKED_SHARE = 1.5, 0.04
FEWEST_PAST_CHECK = 10  # in a small log, an attack must not turn its own signal down
# Being unlike everyone else says little alone, as every administrator is; it backs up what the other signals found.
COUNTS_ALONE, COUNTS_MOST = 1, 3.5
# More attacks of one sort than this, in items or as a share of them, are the log's ordinary weather.
HANDFUL, HANDFUL_SHARE = 50, 0.05
SAMPLE = 30_000


class AutoActivity(Detector):
    """Mahalanobis's distance of an item's signals from none at all.

    So the strongest leads, unrelated ones add up, and those that always come together count once. The columns after
    the signals' are counts of actions: a multivariate Gaussian on those is one more signal.
    """

    name = "auto"
    light_tailed = True
    holds_out_attacks = True

    def fit(self, points: Points, weights: Floats | None = None) -> Self:
        signals, counts = _split(points)
        weights = np.ones(len(signals), np.float32) if weights is None else weights
        found, total = signals @ WEIGHTS > 0, weights.sum()
        signals, counted = signals[found], weights[found]
        reached = _strengths_at(max(CHECKED_SHARE * total, FEWEST_PAST_CHECK), signals, counted)
        scales = (WEIGHTS * CHECKED_STRENGTH / np.maximum(reached, CHECKED_STRENGTH)).astype(np.float32)
        alone = np.eye(len(SIGNALS))
        products = (signals.T * counted) @ signals * np.outer(scales, scales) / total + 1e-3 * alone
        lengths = np.sqrt(np.diag(products))
        self.fitted = {
            "scales": scales,
            "precision": np.linalg.inv((products / np.outer(lengths, lengths) + alone) / 2),
        }
        if counts.shape[1]:
            some = slice(None, None, len(counts) // SAMPLE + 1)
            everyone = Multivariate().fit(counts[some], weights[some])
            tail = Tail.fit(everyone.raw(counts[some]), weights[some])
            self.fitted |= {"everyone": everyone.to_tree(), "tail": tail.to_tree()}
        return self

    def raw(self, points: Points) -> Floats:
        def distances(start: int, stop: int) -> Floats:
            signals, counts = _split(points[start:stop])
            squared = self._squared(signals)
            return np.sqrt(squared + self._unlike_everyone(counts, squared) ** 2)

        return np.concatenate(in_parallel(distances, points.shape[0], at_least=SAMPLE))

    def explain(self, points: Points) -> Floats:
        signals, counts = _split(points)
        # Signals that come together count once, but each of them is a reason.
        parts, squared = (signals * self.fitted["scales"]) ** 2, self._squared(signals)
        parts *= (squared / (parts.sum(axis=1) + 1e-12))[:, None]
        if not counts.size:
            return np.hstack([parts, counts])
        shares = np.asarray(Multivariate.from_tree(self.fitted["everyone"]).explain(counts))
        shares *= (self._unlike_everyone(counts, squared) ** 2 / (shares.sum(axis=1) + 1e-12))[:, None]
        return np.hstack([parts, shares])

    def held_out_raw(self, points: Points, raw: Floats) -> Floats:
        """Each item was judged by its past alone. The earliest, which had hardly any, are unlike those to come.

        Attacks would make up the tail, and so hide each other: their items count without the findings that show them.
        """
        first = len(raw) // 4 if len(raw) > 2000 else 0
        later, raw = np.asarray(points)[first:], raw[first:].copy()
        doubted = _doubted(later)
        rows = np.flatnonzero(doubted.any(axis=1))
        raw[rows] = self.raw(later[rows] * ~doubted[rows])
        return raw

    def _squared(self, signals: Floats) -> Floats:
        squared, found = np.zeros(len(signals)), signals @ WEIGHTS > 0
        scaled = signals[found] * self.fitted["scales"]
        squared[found] = np.maximum(scaled * (scaled @ self.fitted["precision"]), 0).sum(axis=1)
        return squared

    def _unlike_everyone(self, counts: Floats, squared: Floats) -> Floats:
        if not counts.size:
            return np.zeros(len(counts))
        score = Tail.from_tree(self.fitted["tail"]).score(Multivariate.from_tree(self.fitted["everyone"]).raw(counts))
        most = np.minimum(COUNTS_ALONE + np.sqrt(squared), COUNTS_MOST)
        return most * np.tanh(score / COUNTS_MOST)


def _split(points: Points) -> list[Floats]:
    return np.hsplit(np.asarray(points), [len(SIGNALS)])


def _doubted(points: Floats) -> Flags:
    doubted, most = np.zeros(points.shape, bool), min(HANDFUL, math.ceil(HANDFUL_SHARE * len(points)))
    for column, signal in enumerate(SIGNALS.values()):
        if signal.hostile or signal.lasting:
            strong = np.flatnonzero(points[:, column] > DOUBTFUL)
            strongest = strong[np.argsort(-points[strong, column], kind="stable")]
            doubted[strongest[:most], column] = True
            if signal.lasting:
                doubted[strong] = True
    return doubted


def _strengths_at(rank: float, signals: Floats, weights: Floats) -> Floats:
    """For each signal, the strength that more than this many items reach, if it is high enough to matter."""
    reached, high = np.zeros(signals.shape[1]), signals > CHECKED_STRENGTH
    for column in np.flatnonzero(np.einsum("i,ij->j", weights, high) > rank):
        strengths, counts = signals[high[:, column], column], weights[high[:, column]]
        reached[column] = np.quantile(strengths, 1 - rank / counts.sum(), weights=counts, method="inverted_cdf")
    return reached
