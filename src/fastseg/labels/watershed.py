"""The basins of a relief."""

import numpy as np
from numpy.typing import NDArray

from fastseg import _core
from fastseg._arrays import Floats, Mask, three_axes


def label_basins(
    heights: Floats, mask: Mask | None, steps: tuple[float, ...], workers: int
) -> tuple[NDArray[np.int32], int]:
    """Each pixel's basin by steepest descent, from 0 and -1 outside the mask; and their number."""
    if mask is not None:
        heights = np.where(mask, heights, np.float32(np.inf))
    basins = np.empty(heights.shape, np.int32)
    grid = three_axes(heights.shape, 1), three_axes(steps, 1.0)
    return basins, _core.label_basins(*grid, heights.reshape(-1), basins.reshape(-1), workers)
