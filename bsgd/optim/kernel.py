"""Option 4 in one pass over memory. Drawing torch's uniform numbers takes ten times as long."""

import numpy as np
from numba import uint64

from ..core.kernels import compiled

Word = np.uint64


@compiled(nogil=True)
def descend(
    p: np.ndarray, g: np.ndarray, seed: Word, last: Word, rate: float, decay: float
) -> None:
    """Move weight i if output i of the generator SplitMix64 is at most `last`."""
    for i in range(len(p)):
        z = seed + uint64(i + 1) * uint64(0x9E3779B97F4A7C15)
        z = (z ^ (z >> uint64(30))) * uint64(0xBF58476D1CE4E5B9)
        z = (z ^ (z >> uint64(27))) * uint64(0x94D049BB133111EB)
        moved = p[i] - rate * (g[i] + decay * p[i] if decay else g[i])
        p[i] = moved if z ^ (z >> uint64(31)) <= last else p[i]
