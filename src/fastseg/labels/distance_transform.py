"""The exact Euclidean distance transform."""

import numpy as np
from numpy.typing import NDArray

from fastseg import _core
from fastseg._arrays import Mask, three_axes


def distance_to_outside(
    inside: Mask, steps: tuple[float, ...], workers: int
) -> NDArray[np.float32]:
    """From each pixel to the nearest that is False; infinite if there is none."""
    squares = np.ascontiguousarray(np.where(inside, np.float32(np.inf), np.float32(0)))
    shape, spacing = three_axes(inside.shape, 1), three_axes(steps, 1.0)
    _core.squared_distance_transform(shape, spacing, squares.reshape(-1), workers)
    return np.asarray(np.sqrt(squares, out=squares))
