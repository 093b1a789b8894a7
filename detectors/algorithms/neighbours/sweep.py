"""Meet every pair through matrix products, for points that spread over so many axes that a tree rules nothing out."""

from functools import partial

import numpy as np

from detectors.algorithms.neighbours.findings import Findings, conclude, consider, search_kernel
from detectors.algorithms.neighbours.lanes import LANES, at_most, first_lane, load, spread
from detectors.algorithms.neighbours.pairwise import squared_lengths
from detectors.core.threads import in_parallel

# Dot products cancel: below this share of a query's squared length, float32 is blurred.
BLURRED = 2.0**-6
BLOCK = 512


def sweep(found: Findings) -> None:
    queries = found.queries.placed
    known = np.pad(found.known.placed, ((0, -len(found.known.order) % LANES), (0, 0)), constant_values=np.nan)
    asking_lengths, known_lengths = squared_lengths(queries), squared_lengths(known)
    blocks = -(-len(queries) // BLOCK)

    def meet(found: Findings, first: int, start: int, mutual: bool) -> None:
        rows, columns = slice(first, first + BLOCK), slice(start, start + BLOCK)
        dots = queries[rows] @ known[columns].T
        sift(found, dots, asking_lengths[rows], known_lengths[columns], first, start, mutual)

    def one_way(start: int, stop: int) -> None:
        own = found.for_a_thread()
        for first in range(start * BLOCK, stop * BLOCK, BLOCK):
            for other in range(0, len(known), BLOCK):
                meet(own, first, other, mutual=False)
            conclude(own, first, min(first + BLOCK, len(queries)))

    def both_ways(pairs: list[tuple[int, int]], start: int, stop: int) -> None:
        for a, b in pairs[start:stop]:
            meet(found, a * BLOCK, b * BLOCK, mutual=a != b)

    if found.queries is not found.known or found.wrap > 0:
        in_parallel(one_way, blocks)
        return
    # The points ask about themselves, so one product serves both ends. No block is in two pairs of one round.
    for total in range(blocks):
        pairs = [(a, b) for a in range(blocks) if a <= (b := (total - a) % blocks)]
        in_parallel(partial(both_ways, pairs), len(pairs))
    conclude(found, 0, len(queries))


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
