"""The scales that defaults are made from, taken from a sample of pixels in the loader's units."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastseg._sampling import SAMPLE_SIZE
from fastseg.filters.row_loader import LoadedImage, finite_range


def quantile(values: NDArray[np.floating], share: float) -> float:
    """The nearest value below, or 0 of none; quicker than NumPy's on small samples."""
    if values.size == 0:
        return 0.0
    rank = int(share * (values.size - 1))
    return float(np.partition(values, rank)[rank])


def _distances(rows: NDArray[np.float32], others: NDArray[np.float32]) -> NDArray[np.float64]:
    apart = np.subtract(rows, others, dtype=np.float64)
    return np.asarray(np.sqrt(np.einsum("ij,ij->i", apart, apart)))


class Sample(NamedTuple):
    """Pixels that are not blank background, which would otherwise set every scale to zero."""

    values: NDArray[np.float32]  # (n, channels)
    spreads: NDArray[np.float64]  # Their distances from the median value.
    contrasts: NDArray[np.float64]  # Their distances from a neighbour's value.
    median: NDArray[np.float32]  # Of each channel, the background included.

    @classmethod
    def of(cls, loaded: LoadedImage, size: int = SAMPLE_SIZE) -> Sample:
        image = loaded.image
        indices = image.sample_indices(size)
        if indices.size == 0:
            none = np.zeros((0, loaded.channels), np.float32)
            return cls(none, np.empty(0), np.empty(0), none.sum(axis=0))
        values = loaded.values_at(indices)
        median = np.partition(values, len(values) // 2, axis=0)[len(values) // 2]
        spreads = _distances(values, median)

        # The neighbours lie along each of the finest axes in turn.
        long_axes = [axis for axis, size in enumerate(image.shape) if size > 1] or [0]
        finest = min(image.spacing[axis] for axis in long_axes)
        axes = [axis for axis in long_axes if image.spacing[axis] < 1.2 * finest]
        turn = np.arange(len(indices)) % len(axes)
        stride = np.array([math.prod(image.shape[axis + 1 :]) for axis in axes])[turn]
        length = np.array([image.shape[axis] for axis in axes])[turn]
        beside = np.where(indices // stride % length < length - 1, indices + stride, indices)
        beside = np.where(image.valid_at(beside), beside, indices)
        contrasts = _distances(values, loaded.values_at(beside))

        kept = spreads > 0
        return cls(
            values.compress(kept, axis=0),
            spreads[kept],
            contrasts[kept & (beside != indices)],
            median,
        )

    def noise(self) -> float:
        """About the deviation of the noise in each channel."""
        return quantile(self.contrasts, 0.5) / math.sqrt(2 * len(self.median))


def channel_ranges(
    loaded: LoadedImage,
    sample: Sample,
    value_range: tuple[float, float] | None,
    workers: int,
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Each channel's dark and bright end, unmoved by a few outliers. One differs from its other."""
    if value_range is None and len(sample.values):
        ordered = np.sort(sample.values, axis=0).astype(np.float64)
        outliers = math.ceil((len(ordered) - 50) / 200)
        low = np.minimum(ordered[outliers], sample.median)
        high = np.maximum(ordered[-1 - outliers], sample.median)
        if (high > low).any():
            loaded.require_no_fill_values(np.max(high - low), workers)
            return low, high
    ends = finite_range(loaded.image, workers) if value_range is None else value_range
    black, white = ((float(end) - loaded.offset) * loaded.unit for end in ends)
    return np.full(loaded.channels, black), np.full(loaded.channels, max(white, black + 1e-9))
