"""The scales that defaults are made from, taken from a sample of pixels in the loader's units."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastseg._inputs import CheckedImage
from fastseg.filters.row_loader import LoadedImage, sample_indices


def quantile(values: NDArray[np.floating], share: float) -> float:
    """The nearest value below, or 0 of none; quicker than NumPy's on small samples."""
    if values.size == 0:
        return 0.0
    rank = int(share * (values.size - 1))
    return float(np.partition(values, rank)[rank])


class Sample(NamedTuple):
    """Pixels that are not blank background, which would otherwise set every scale to zero."""

    values: NDArray[np.float32]  # (n, channels)
    spreads: NDArray[np.float64]  # Their distances from the median value.
    contrasts: NDArray[np.float64]  # Their distances from a neighbour's value.

    @classmethod
    def of(cls, image: CheckedImage, loaded: LoadedImage) -> Sample:
        indices = sample_indices(math.prod(image.shape), image.mask)
        if indices.size == 0:
            return cls(np.empty((0, loaded.channels), np.float32), np.empty(0), np.empty(0))
        values = loaded.values_at(indices)
        median = np.partition(values, len(values) // 2, axis=0)[len(values) // 2]
        spreads = np.linalg.norm(values - median.astype(np.float64), axis=1)

        # The neighbours lie along each of the finest axes in turn.
        long_axes = [axis for axis, size in enumerate(image.shape) if size > 1] or [0]
        finest = min(image.spacing[axis] for axis in long_axes)
        axes = [axis for axis in long_axes if image.spacing[axis] < 1.2 * finest]
        turn = np.arange(len(indices)) % len(axes)
        stride = np.array([math.prod(image.shape[axis + 1 :]) for axis in axes])[turn]
        size = np.array([image.shape[axis] for axis in axes])[turn]
        beside = np.where(indices // stride % size < size - 1, indices + stride, indices)
        if image.mask is not None:
            beside = np.where(image.mask.flat[beside], beside, indices)
        contrasts = np.linalg.norm(values.astype(np.float64) - loaded.values_at(beside), axis=1)

        kept = spreads > 0
        return cls(values[kept], spreads[kept], contrasts[kept & (beside != indices)])
