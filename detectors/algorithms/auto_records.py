"""The default for records: how far a record is from the ordinary ones, and how far beside its nearest neighbours."""

from typing import Self

import numpy as np

from detectors.algorithms.arrays import dense, weights_of
from detectors.algorithms.auto_records_ruler import Ruler
from detectors.algorithms.auto_sample import draw, in_blocks
from detectors.algorithms.base import Detector
from detectors.core.kernels import kernel
from detectors.core.points import Floats, Points

RULER_CELLS = 1 << 22
# Scoring costs references × columns a record, so wide tables get fewer references.
REFERENCE_CELLS, FEWEST_REFERENCES, MOST_REFERENCES = 200_000, 512, 4096
JUDGES = 1024
CLUMP_SHARE = 0.07  # a clump smaller than this cannot vouch for itself
DOUBTED_SHARE = 0.1
WIDE_SHARE = 0.016
NEAR = 4
LEAST_SPACING = 0.1
SAME = 1e-4


class AutoRecords(Detector):
    """Distances add up over the rulers, so many odd values outweigh one wild one.

    Attacks come in clumps, whose members would make each other look ordinary. So records are compared with a sample
    from which the strangest tenth was taken out.
    """

    name = "auto"

    def fit(self, points: Points, weights: Floats | None = None) -> Self:
        columns = points.shape[1]
        most = int(np.clip(REFERENCE_CELLS // columns, FEWEST_REFERENCES, MOST_REFERENCES))
        sample = dense(points[draw(weights_of(points, weights), max(RULER_CELLS // columns, most))])
        self.fitted = {"rulers": [vars(Ruler.fit(values)) for values in sample.T]}

        candidates = self.places(sample[:most])
        judges = candidates[:JUDGES]
        doubt = nearest(candidates, judges, max(CLUMP_SHARE * len(judges), NEAR))[0].mean(axis=1)
        references = candidates[doubt <= np.quantile(doubt, 1 - DOUBTED_SHARE, method="higher")]
        spacings = nearest(candidates, references, NEAR)[0].mean(axis=1)
        self.fitted |= {
            "references": references,
            "spacings": nearest(references, references, NEAR)[0].mean(axis=1),
            "usual spacing": max(float(spacings.mean()), LEAST_SPACING),
        }
        if points.shape[0] > most:
            self.fitted["notes"] = [f"Records are compared with a sample of {len(references):,} ordinary ones."]
        return self

    def raw(self, points: Points) -> Floats:
        return in_blocks(self.figures, points)

    def held_out_raw(self, points: Points, raw: Floats) -> Floats:
        """No record is its own neighbour, so the figures are as good as held out."""
        return raw

    def explain(self, points: Points) -> Points:
        def gaps(block: Points) -> Floats:
            places = self.places(block)
            neighbours = nearest(places, self.fitted["references"], 4 * NEAR)[1]
            return np.abs(places - np.median(self.fitted["references"][neighbours], axis=1))

        return in_blocks(gaps, points)

    def figures(self, points: Points) -> Floats:
        references, usual = self.fitted["references"], self.fitted["usual spacing"]
        distances, neighbours = nearest(self.places(points), references, max(WIDE_SHARE * len(references), 2 * NEAR))
        far = distances.mean(axis=1) + usual
        # A gap counts for more beside records that are all alike than among scattered ones.
        apart = (distances[:, :NEAR].mean(axis=1) + usual) / (
            self.fitted["spacings"][neighbours[:, :NEAR]].mean(axis=1) + usual
        )
        return np.log(far / usual * apart)

    def places(self, points: Points) -> Floats:
        columns = zip(self.fitted["rulers"], dense(points).T, strict=True)
        return np.stack([Ruler(**ruler).place(values) for ruler, values in columns], axis=1, dtype=np.float32)


def nearest(places: Floats, references: Floats, count: float) -> tuple[Floats, np.ndarray]:
    """The city-block distances to the nearest references, and which those are. One equal reference is passed over."""
    count = min(int(count) + 1, len(references))
    distances, which = np.full((len(places), count), 1e30, np.float32), np.zeros((len(places), count), np.int32)
    across = np.empty(len(references), np.float32)
    search(np.ascontiguousarray(places), np.ascontiguousarray(references.T), across, distances, which)
    others = np.arange(max(count - 1, 1)) + (distances[:, :1] < SAME) * (count > 1)
    return np.take_along_axis(distances, others, 1).astype(np.float64), np.take_along_axis(which, others, 1)


@kernel()
def search(places: np.ndarray, columns: np.ndarray, across: np.ndarray, best: np.ndarray, which: np.ndarray) -> None:
    """Fill each row of `best` and `which`, nearest first. `columns` holds the references a coordinate at a time."""
    for row in range(len(places)):
        for reference in range(len(across)):
            across[reference] = 0
        for coordinate in range(len(columns)):
            own, theirs = places[row, coordinate], columns[coordinate]
            for reference in range(len(across)):
                across[reference] += abs(own - theirs[reference])
        distances, references, last = best[row], which[row], best.shape[1] - 1
        for reference in range(len(across)):
            if across[reference] < distances[last]:
                slot = last
                while slot and distances[slot - 1] > across[reference]:
                    distances[slot], references[slot] = distances[slot - 1], references[slot - 1]
                    slot -= 1
                distances[slot], references[slot] = across[reference], reference
