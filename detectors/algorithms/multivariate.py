from typing import Self

import numpy as np

from detectors.algorithms.arrays import batches, by_batch, explanation, is_sparse, row_runs, weights_of
from detectors.algorithms.gaussian import Gaussian, deviations, squared_deviations
from detectors.core.parameters import Parameter
from detectors.core.points import Floats, Points
from detectors.core.threads import side_by_side

# The covariance grows with the square of the columns. Beyond this many, the least used count as independent.
JOINT_COLUMNS, JOINT_SPARSE_COLUMNS = 512, 256
LEAST_SHRINKAGE = 1e-9
ROWS_A_TASK = 16_384


class Multivariate(Gaussian):
    """One tilted bell over all features, which also catches pairs of values that are each ordinary alone."""

    name = "multivariate"
    parameters = (Parameter("shrinkage", float, "How far correlations are pulled toward none.", at_most=1),)

    def fit(self, points: Points, weights: Floats | None = None) -> Self:
        fitted = super().fit(points, weights).fitted
        weights, columns = weights_of(points, weights), points.shape[1]
        joint, most = np.arange(columns), JOINT_SPARSE_COLUMNS if is_sparse(points) else JOINT_COLUMNS
        if columns > most:
            uses = sum(weights[rows] @ (points[rows] != 0) for rows in row_runs(points))
            joint = np.sort(np.argsort(-uses, kind="stable")[:most])
            fitted["notes"] = [f"Correlations are learnt among the {most} most used of {columns:,} features."]
        mean, variance = fitted["mean"][joint], fitted["variance"][joint]

        def products(run: slice) -> Floats:
            summed = np.zeros((len(joint), len(joint)))
            for rows, batch in batches(columns_of(points[run], joint)):
                scaled = deviations(batch, mean, variance) * np.sqrt(weights[run][rows, None])
                summed += scaled.T @ scaled
            return summed

        total = weights.sum()
        correlation = np.sum(side_by_side(products, row_runs(points, ROWS_A_TASK)), axis=0) / (
            total - 1 if total > 1 else total
        )
        np.fill_diagonal(correlation, 1)
        shrinkage = max(self.settings["shrinkage"] or oracle_shrinkage(correlation, total), LEAST_SHRINKAGE)
        correlation = (1 - shrinkage) * correlation + shrinkage * np.eye(len(joint))

        spreads, axes = np.linalg.eigh(correlation)
        fitted["peak"] += np.log(spreads).sum() / 2
        fitted |= {
            "shrinkage": shrinkage,
            "joint": joint,
            "covariance": correlation * np.outer(np.sqrt(variance), np.sqrt(variance)),
            # Of all whitenings the symmetric one keeps each coordinate closest to its feature, so it can explain.
            "whitening": axes / np.sqrt(spreads) @ axes.T,
        }
        return self

    def raw(self, points: Points) -> Floats:
        mean, variance, joint = (self.fitted[name] for name in ("mean", "variance", "joint"))
        alone = np.setdiff1d(np.arange(len(mean)), joint)

        def squares(run: slice) -> Floats:
            some = points[run]
            together = by_batch(lambda batch: self.joint_squares(batch).sum(axis=1), columns_of(some, joint))
            return together + squared_deviations(some[:, alone], mean[alone], variance[alone])

        return self.fitted["peak"] + np.concatenate(side_by_side(squares, row_runs(points, ROWS_A_TASK))) / 2

    def explain(self, points: Points) -> Points:
        def parts(batch: Floats) -> Floats:
            squares = deviations(batch, self.fitted["mean"], self.fitted["variance"]) ** 2
            squares[:, self.fitted["joint"]] = self.joint_squares(batch[:, self.fitted["joint"]])
            return squares / 2

        return explanation(parts, points)

    def joint_squares(self, batch: Floats) -> Floats:
        mean, variance = (self.fitted[name][self.fitted["joint"]] for name in ("mean", "variance"))
        return (deviations(batch, mean, variance) @ self.fitted["whitening"]) ** 2


def columns_of(points: Points, chosen: np.ndarray) -> Points:
    return points if len(chosen) == points.shape[1] else points[:, chosen]


def oracle_shrinkage(correlation: Floats, count: float) -> float:
    """The oracle approximating shrinkage of Chen, Wiesel, Eldar and Hero: more with fewer rows a column."""
    columns, squares = len(correlation), float((correlation**2).sum())
    return min(1.0, (squares + columns**2) / ((count + 1) * (squares - columns))) if squares > columns else 1.0
