"""Meet every pair through matrix products, for points that spread over so many axes that a tree rules nothing out."""

import numpy as np

from detectors.algorithms.neighbours.findings import Findings, conclude, consider, search_kernel
from detectors.algorithms.neighbours.lanes import LANES, at_most, first_lane, load, spread
from detectors.algorithms.neighbours.pairwise import squared_lengths

# Dot products cancel: below this share of a query's squared length, float32 is blurred.
BLURRED = 2.0**-3
BLOCK = 1024


def sweep(found: Findings) -> None:
    """Where the points ask about themselves and each has its own heap, one product serves both ends of a pair."""
    queries, mutual = found.queries.placed, found.queries is found.known and found.wrap < 0
    known = np.pad(found.known.placed, ((0, -len(found.known.order) % LANES), (0, 0)), constant_values=np.nan)
    lengths = squared_lengths(known)
    for first in range(0, len(queries), BLOCK):
        block = queries[first : first + BLOCK]
        own = squared_lengths(block)
        for start in range(first if mutual else 0, len(known), BLOCK):
            # numpy spots a block times itself, and does half the work.
            dots = (
                block @ (block if mutual and start == first and len(block) == BLOCK else known[start : start + BLOCK]).T
            )
            sift(found, dots, own, lengths[start : start + BLOCK], first, start, mutual and start > first)
        conclude(found, first, first + len(block))


@search_kernel()
def sift(
    found: Findings, dots: np.ndarray, own: np.ndarray, lengths: np.ndarray, first: int, start: int, mutual: bool
) -> None:
    for row in range(len(dots)):
        squares, query = dots[row], first + row
        for at in range(len(squares)):
            squares[at] = own[row] + lengths[at] - (squares[at] + squares[at])
        for tile in range(0, len(squares), LANES):
            near = at_most(load(squares, tile), spread(found.bounds[query]))
            while near:
                at = tile + first_lane(near)
                consider(found, query, start + at, np.float64(squares[at]))
                near &= near - 1
            near = at_most(load(squares, tile), load(found.bounds, start + tile)) if mutual else 0
            while near:
                at = tile + first_lane(near)
                consider(found, start + at, query, np.float64(squares[at]))
                near &= near - 1
