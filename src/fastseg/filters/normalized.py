"""Whole channels on one scale, from about 0 for dark to 100 for bright."""

from __future__ import annotations

import numpy as np

from fastseg.filters.planes import Planes
from fastseg.filters.row_loader import LoadedImage
from fastseg.filters.statistics import Sample, channel_ranges

SPAN = 100.0


def load_normalized(
    loaded: LoadedImage, value_range: tuple[float, float] | None, out: Planes, workers: int
) -> float:
    """Fill a (channels, *shape) array. Returns how much `SPAN` is in the image's units."""
    loaded.planes(out, workers)
    if loaded.is_converted:
        return SPAN / loaded.unit
    low, high = channel_ranges(loaded, Sample.of(loaded), value_range, workers)
    span = float(np.max(high - low))
    out -= low.astype(np.float32).reshape(-1, *(1,) * (out.ndim - 1))
    out *= SPAN / span
    return span / loaded.unit


def intensity_of(normalized: Planes, loaded: LoadedImage) -> Planes:
    """Lightness, or the mean of the channels."""
    only_first = loaded.is_converted or loaded.channels == 1
    return np.asarray(normalized[0] if only_first else normalized.mean(axis=0))
