import dask.array as da
import numpy as np
from hypothesis import settings
from hypothesis import strategies as st

few = settings(max_examples=settings().max_examples // 5)
shapes = st.sampled_from([(45, 70), (64, 33), (1, 50), (14, 20, 24)])


def chunked(rng, array, ndim=None):
    """In uneven chunks, some of them one pixel wide."""
    if array is None:
        return None
    chunks = []
    for size in array.shape[:ndim]:
        cuts = rng.integers(size, size=2 if (ndim or array.ndim) < 3 else 1)
        chunks.append(tuple(np.diff(np.unique([0, *cuts, cuts[0] + 1, size])).tolist()))
    return da.from_array(array, (*chunks, *(1,) * (array.ndim - len(chunks))))


def spiral(side, gap):
    """True on a square spiral, one pixel wide, from a corner to the middle."""
    line, point, step = np.zeros((side, side), bool), np.array([gap, gap]), np.array([0, 1])
    lengths = [side - 2 * gap - 1, *np.repeat(np.arange(side - 2 * gap - 1, gap, -gap), 2)]
    for length in lengths:
        line[*(point + np.arange(length + 1)[:, None] * step).T] = True
        point, step = point + length * step, np.array([step[1], -step[0]])
    return line, (gap, gap), tuple(point)
