"""Names for the array types that the core passes around."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]
Generator: TypeAlias = "np.random.Generator"  # Importing that module would delay the first paint.
# The number of categories of each input, or 0 for numbers. It is empty if all are numbers.
Levels = tuple[int, ...]
