"""Weights between neighbours that are low where the image has an edge."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastseg import _core
from fastseg._arguments import choice, number
from fastseg._arrays import Array
from fastseg._offsets import Offset, neighbor_offsets
from fastseg.cuts.offsets import NEIGHBORHOODS
from fastseg.filters.row_loader import LoadedImage
from fastseg.filters.statistics import Sample, quantile

# Energies are built as int32, in this many steps to a nat.
STEPS_PER_NAT = 64
BYTES_PER_PIXEL = 80  # At the least, for a cut with these weights.
MAX_SMOOTHNESS = 50_000
# More than a pixel's edges, at the greatest smoothness, and its regional costs can offer.
HARD = 2**29
_DEFAULT_NEIGHBORS = {2: 8, 3: 6}


def typical_contrast(sample: Sample) -> float:
    """The root mean square difference of neighbours, unmoved by a few outliers."""
    most = min(quantile(sample.contrasts, 0.998), 10 * quantile(sample.contrasts, 0.97) or math.inf)
    contrasts = np.minimum(sample.contrasts, most)
    mean_square = float(np.mean(contrasts**2)) if contrasts.size else 0.0
    return max(math.sqrt(mean_square), 0.01 * quantile(sample.spreads, 0.9), 1e-12)


def forward_offsets(neighbors: int | None, ndim: int) -> tuple[Offset, ...]:
    """One of each opposite pair."""
    count = _DEFAULT_NEIGHBORS[ndim] if neighbors is None else neighbors
    return neighbor_offsets(
        int(choice(f"neighbors in {ndim}-D", count, NEIGHBORHOODS[ndim])), ndim
    )[::2]


class Contrast(NamedTuple):
    weights: dict[Offset, Array]  # int32
    steepness: NDArray[np.float32]  # Of each pixel; about 1 where it is typical.

    @classmethod
    def of(
        cls,
        loaded: LoadedImage,
        typical: float,
        smoothness: float,
        neighbors: int | None,
        workers: int,
    ) -> Contrast:
        """``smoothness`` is the cost in nats of parting two equal axis neighbours."""
        image = loaded.image
        offsets = forward_offsets(neighbors, len(image.shape))
        strength = STEPS_PER_NAT * number("smoothness", smoothness, maximum=MAX_SMOOTHNESS)
        weights = np.empty((len(offsets), *image.shape), np.int32)
        steepness = np.empty(image.shape, np.float32)
        rows = weights.reshape(len(offsets), -1)
        _core.contrast_weights(loaded.core, typical, strength, rows, steepness.reshape(-1), workers)
        return cls(dict(zip(offsets, weights, strict=True)), steepness)
