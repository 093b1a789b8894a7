"""A few hundred verdicts that speak for thousands, so that re-ranking takes no longer as verdicts pile up."""

import numpy as np
from numpy.typing import NDArray

from detectors.tuning.resemblance import Resemblance

NEWEST_SHARE = 0.2
MOST_CANDIDATES = 5000


def representatives(judged: Resemblance, most: int) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The places of at most so many of the items, which come oldest first, and how many items each speaks for.

    The newest speak for themselves. Then comes, again and again, the item least like any that is already chosen.
    """
    if len(judged) <= most:
        return np.arange(len(judged)), np.ones(len(judged), np.intp)
    newest = int(NEWEST_SHARE * most)
    older = len(judged) - newest
    places = np.r_[0 : older : older // MOST_CANDIDATES + 1, older : len(judged)]
    candidates, chosen = judged[places], list(range(len(places) - newest, len(places)))
    alike = candidates.to(candidates[-newest:])
    speaker, closeness = alike.argmax(axis=1), alike.max(axis=1)
    speaker[chosen], closeness[chosen] = np.arange(newest), np.inf
    while len(chosen) < most:
        loner = int(closeness.argmin())
        alike = candidates[loner : loner + 1].to(candidates)[0]
        alike[loner] = np.inf
        speaker[alike > closeness] = len(chosen)
        closeness = np.maximum(closeness, alike)
        chosen.append(loner)
    return places[chosen], np.bincount(speaker)
