"""Whole channels on one scale, from about 0 for dark to 100 for bright."""

from typing import NamedTuple

import numpy as np

from fastseg._arrays import Floats
from fastseg.filters.row_loader import LoadedImage
from fastseg.filters.statistics import Sample, channel_ranges

SPAN = 100.0


class Normalization(NamedTuple):
    low: Floats | None  # Of each channel; None for CIELAB, which is on that scale already.
    span: float  # In the loader's units.

    @classmethod
    def of(
        cls, loaded: LoadedImage, value_range: tuple[float, float] | None, workers: int
    ) -> Normalization:
        if loaded.is_converted:
            return cls(None, SPAN)
        low, high = channel_ranges(loaded, Sample.of(loaded), value_range, workers)
        return cls(low.astype(np.float32), float(np.max(high - low)))

    def load(self, loaded: LoadedImage, out: Floats, workers: int) -> float:
        """Fill a (channels, *shape) array. Returns how much `SPAN` is in the image's units."""
        loaded.planes(out, workers)
        if self.low is not None:
            out -= self.low.reshape(-1, *(1,) * (out.ndim - 1))
            out *= SPAN / self.span
        return self.span / loaded.unit


def load_normalized(
    loaded: LoadedImage, value_range: tuple[float, float] | None, out: Floats, workers: int
) -> float:
    return Normalization.of(loaded, value_range, workers).load(loaded, out, workers)


def intensity_of(normalized: Floats, loaded: LoadedImage) -> Floats:
    """Lightness, or the mean of the channels."""
    only_first = loaded.is_converted or loaded.channels == 1
    return np.asarray(normalized[0] if only_first else normalized.mean(axis=0))
