from typing import TYPE_CHECKING, TypeAlias

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Floats: TypeAlias = NDArray[np.floating]
# One row an item, all finite. The spectrum map gives sparse points.
Points: TypeAlias = "Floats | csr_array"
