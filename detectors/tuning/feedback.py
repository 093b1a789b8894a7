"""What verdicts teach about the items that resemble them.

A verdict says how far its item's score was off. Those errors are spread over the other items by kernel ridge
regression, in which a malicious verdict can only pull up and an expected one only down.
"""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from detectors.core.points import Floats
from detectors.core.threads import in_parallel
from detectors.tuning.clearance import Clearance
from detectors.tuning.representatives import representatives
from detectors.tuning.resemblance import TILE, Resemblance

Places = NDArray[np.intp]

MALICIOUS_SCORE = 5.0  # what a malicious item should have scored; an expected one, 0
LEAST_RISE, LEAST_FALL = 2.0, 1.0
DOUBT = 0.5  # of one verdict: alone it corrects two thirds of its error, and a few others can outvote it
MOST_VERDICTS = 500
STEPS = 200


class Learner:
    def __init__(self, items: pl.DataFrame, scores: Floats, likeness: Floats) -> None:
        centred = (likeness - likeness.mean(axis=0)).astype(np.float32)
        self.scores = scores
        self.resemblance = Resemblance.of(items, centred)
        self.clearance = Clearance(items, scores, centred)

    def shifts(self, rows: Places, malicious: Places, expected: Places) -> tuple[Floats, Places]:
        """How far each of `rows` moves, and the judged item that moves it. Give the judged items oldest first."""
        room = MOST_VERDICTS - min(len(expected), MOST_VERDICTS // 2)
        raising, votes_up = representatives(self.resemblance[malicious], room)
        lowering, votes_down = representatives(self.resemblance[expected], MOST_VERDICTS - len(raising))
        judged = np.concatenate([malicious[raising], expected[lowering]])
        teachers, first_expected = self.resemblance[judged], len(raising)
        # Capped, so that clearing one vast outlier does not outweigh every other verdict.
        levels = np.minimum(self.scores[judged], MALICIOUS_SCORE)
        rises = np.maximum(MALICIOUS_SCORE - levels[:first_expected], LEAST_RISE)
        falls = np.maximum(levels[first_expected:], LEAST_FALL)
        doubts = DOUBT / np.concatenate([votes_up, votes_down])
        pulls = _pulls(teachers.to(teachers), np.concatenate([rises, -falls]), doubts)
        shift, cause = _spread(self.resemblance[rows], teachers, pulls, first_expected)
        cause, sinks = judged[cause], shift < 0
        # What scores above the cap sinks in proportion.
        height = np.maximum(self.scores[rows[sinks]] / MALICIOUS_SCORE, 1)
        shift[sinks] *= height * self.clearance.cover(rows[sinks], cause[sinks])
        return shift, cause


def _pulls(alike: Floats, errors: Floats, doubts: Floats) -> Floats:
    """The regression's weights, each kept to its error's sign: projected gradient descent with momentum."""
    system = alike + np.diag(doubts)
    rates, bounds = 1 / system.sum(axis=1), np.sort([np.zeros_like(errors), 2 * errors / doubts], axis=0)
    pulls = ahead = np.zeros_like(errors)
    for step in range(STEPS):
        before, pulls = pulls, np.clip(ahead + rates * (errors - system @ ahead), bounds[0], bounds[1])
        ahead = pulls + step / (step + 3) * (pulls - before)
    return pulls.astype(np.float32)


def _spread(items: Resemblance, teachers: Resemblance, pulls: Floats, first_expected: int) -> tuple[Floats, Places]:
    """The sum of the pulls on each item, and the most alike of the teachers that pull that way."""
    shift, cause = np.empty(len(items)), np.zeros(len(items), np.intp)

    def fill(start: int, stop: int) -> None:
        for first in range(start, stop, TILE):
            tile = slice(first, min(first + TILE, stop))
            alike = items[tile].to(teachers)
            shift[tile] = alike @ pulls
            if (rises := shift[tile] > 0).any():
                cause[tile][rises] = alike[rises, :first_expected].argmax(axis=1)
            if (sinks := shift[tile] < 0).any():
                cause[tile][sinks] = first_expected + alike[sinks, first_expected:].argmax(axis=1)

    in_parallel(fill, len(items), TILE)
    return shift, cause
