"""The derivative-of-Gaussian gradient."""

from __future__ import annotations

import numpy as np

from fastseg import _core
from fastseg.filters.planes import Planes
from fastseg.filters.row_loader import LoadedImage

MAX_SIGMA = 256


def gradient_magnitude(loaded: LoadedImage, sigma: float, workers: int) -> Planes:
    """In the loader's units per pixel, with channels averaged in the structure tensor."""
    magnitude = np.empty(loaded.image.shape, np.float32)
    _core.gradient_magnitude(loaded.core, sigma, magnitude.reshape(-1), workers)
    return magnitude
