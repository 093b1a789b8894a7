"""The default for records: how far a record is from the ordinary ones, or how badly its values go together."""

from typing import Self

import numpy as np

from detectors.algorithms.arrays import dense, weights_of
from detectors.algorithms.auto_records_relations import Relations
from detectors.algorithms.auto_records_ruler import Ruler
from detectors.algorithms.auto_records_search import nearest
from detectors.algorithms.auto_sample import draw, in_blocks
from detectors.algorithms.base import Detector
from detectors.core.points import Floats, Points

RULER_CELLS = 1 << 21
# Scoring costs references × columns a record, so wide tables get fewer references.
REFERENCE_CELLS, FEWEST_REFERENCES, MOST_REFERENCES = 200_000, 512, 4096
CLUMP_SHARE = 0.05  # a clump smaller than this cannot vouch for itself
DOUBTED_SHARE = 0.1
NEIGHBOUR_SHARE = 0.02
NEAR = 4
LEAST_SPACING = 0.1
ALONE_WEIGHT = 1 / 3
RARE = 0.99  # the quantile at which the two views are set level
HEAD_START = 0.1  # for remoteness, which alone sees through clumps
BLEND = 0.1  # views about this close both count


class AutoRecords(Detector):
    """Distances add up over the rulers, so many odd values outweigh one wild one.

    Attacks come in clumps, whose members would make each other look ordinary. So records are compared with a sample
    from which the strangest tenth was taken out.

    A second view asks how well a record's values predict each other. The view in which it is rarer gives its figure.
    """

    name = "auto"
    light_tailed = True

    def fit(self, points: Points, weights: Floats | None = None) -> Self:
        columns = points.shape[1]
        most = int(np.clip(REFERENCE_CELLS // columns, FEWEST_REFERENCES, MOST_REFERENCES))
        sample = dense(points[draw(weights_of(points, weights), max(RULER_CELLS // columns, most))])
        self.fitted = {"rulers": [vars(Ruler.fit(values)) for values in sample.T]}

        references = self.places(sample[:most] if len(sample) > 1 else sample[[0, 0]])
        doubt = distances(references, references, CLUMP_SHARE * len(references))[:, -1]
        is_ordinary = doubt <= np.quantile(doubt, 1 - DOUBTED_SHARE, method="higher")
        spacings = distances(references, references[is_ordinary], NEAR).mean(axis=1)
        self.fitted |= {
            "ordinary": references[is_ordinary],
            "doubted": references[~is_ordinary],
            "spacings": spacings[is_ordinary],
            "usual spacing": max(float(spacings.mean()), LEAST_SPACING),
        }
        self.relate(self.places(sample[:MOST_REFERENCES]))
        if points.shape[0] > most:
            self.fitted["notes"] = [f"Every record is compared with a random sample of {most:,}."]
        return self

    def relate(self, places: Floats) -> None:
        remoteness = in_blocks(self.remoteness, places)
        rare = np.quantile(remoteness, RARE)
        relations = Relations.fit(places[remoteness <= rare])
        lift = rare - np.quantile(relations.misfit(places), RARE) - HEAD_START
        self.fitted |= {"relations": vars(relations), "lift": float(lift)}

    def raw(self, points: Points) -> Floats:
        def figures(block: Points) -> Floats:
            places = self.places(block)
            return np.logaddexp(self.remoteness(places) / BLEND, self.misfit(places) / BLEND) * BLEND

        return in_blocks(figures, points)

    def held_out_raw(self, points: Points, raw: Floats) -> Floats:
        """No record is its own neighbour, so the figures are as good as held out."""
        return raw

    def explain(self, points: Points) -> Points:
        def parts(block: Points) -> Floats:
            places, ordinary = self.places(block), self.fitted["ordinary"]
            neighbours = nearest(places, ordinary, 1, named=min(2 * NEAR, len(ordinary) - 1))[1]
            gaps = np.abs(places - np.quantile(ordinary[neighbours], 0.5, axis=1, method="lower"))
            is_misfit = self.misfit(places) > self.remoteness(places)
            return np.where(is_misfit[:, None], Relations(**self.fitted["relations"]).misses(places), gaps)

        return in_blocks(parts, points)

    def misfit(self, places: Floats) -> Floats:
        return Relations(**self.fitted["relations"]).misfit(places) + self.fitted["lift"]

    def remoteness(self, places: Floats) -> Floats:
        ordinary, usual = self.fitted["ordinary"], self.fitted["usual spacing"]
        count = min(max(int(NEIGHBOUR_SHARE * len(ordinary)), 2 * NEAR), len(ordinary) - 1)
        to_ordinary, neighbours = nearest(places, ordinary, count, named=min(NEAR, count))
        to_any = np.sort(np.hstack([to_ordinary, nearest(places, self.fitted["doubted"], count)[0]]))[:, :count]
        # A gap counts for more beside records that are all alike than among scattered ones.
        spacing = self.fitted["spacings"][neighbours].mean(axis=1)
        apart = (to_ordinary.mean(axis=1) + usual) / (spacing + usual)
        # A doubted group may be a minor service, so company still counts for something.
        alone = (to_any.mean(axis=1) + usual) / usual
        return np.log(apart) + ALONE_WEIGHT * np.log(alone)

    def places(self, points: Points) -> Floats:
        columns = zip(self.fitted["rulers"], dense(points).T, strict=True)
        return np.stack([Ruler(**ruler).place(values) for ruler, values in columns], axis=1, dtype=np.float32)


def distances(places: Floats, references: Floats, count: float) -> Floats:
    count = min(max(int(count), NEAR), len(references) - 1)
    return in_blocks(lambda block: nearest(block, references, count)[0], places)
