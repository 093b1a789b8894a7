"""Point sets that are hard on an index: clumped, repeated, far from the origin, and of very mixed sizes."""

import numpy as np
from hypothesis import strategies as st
from scipy.sparse import csr_array, hstack


@st.composite
def point_sets(draw, most=700):
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    shape = (
        draw(st.integers(2, most) | st.sampled_from([64, 65, most])),
        draw(st.sampled_from([1, 2, 5, 17, 40, 300])),
    )
    points = rng.poisson(0.7, shape).astype(float) if draw(st.booleans()) else rng.normal(size=shape)
    clumps = rng.normal(size=(4, shape[1])).round() * draw(st.sampled_from([0, 8, 1e4, 1e9]))
    points += clumps[rng.integers(0, 4, len(points))]
    points[0] *= draw(st.sampled_from([1, 1e20, 1e60]))
    return points * draw(st.sampled_from([1, 2.0**-80, 2.0**60]))


def wide_and_sparse(points):
    return hstack([csr_array(points), csr_array((len(points), 600))], format="csr")


forms = st.sampled_from([np.asarray, wide_and_sparse])
