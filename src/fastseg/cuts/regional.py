"""What each label costs at each pixel, in nats, before its neighbours have a say."""

import functools
import itertools
import math
import operator
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastseg import _core
from fastseg._arrays import Floats, as_array
from fastseg._inputs import as_table
from fastseg._sampling import sample_indices
from fastseg.cuts.seeds import Seeds
from fastseg.filters.row_loader import LoadedImage
from fastseg.filters.statistics import Sample, quantile

type Costs = NDArray[np.float32]  # (labels, pixels)
type Pricing = Callable[[LoadedImage, int], Costs]  # Of any pixels, with so many workers.

_BINS = _core.BINS_PER_CHANNEL
# Chosen on the GrabCut photographs, with the scribbles of Gulshan et al., and on noisy discs.
_LEAST_BLUR = 1.0  # In bins.
_BLUR_OVER_NOISE = 0.6
_UNSEEN = 1e-6  # The probability of a bin that no seed is near.
_SEED_SHARE = 0.25  # Of a refitted model.
_MAX_COST = 30.0


def _span(
    loaded: LoadedImage, sample: Sample, members: Sequence[NDArray[np.int64]]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """For each channel, the range of the seeds with a margin, as far as the image goes."""

    def ends(values: NDArray[np.float32]) -> list[list[float]]:
        return [[quantile(channel, share) for channel in values.T] for share in (0.005, 0.995)]

    seeded = np.array([ends(loaded.values_at(p[sample_indices(len(p), None)])) for p in members])
    low, high = seeded[:, 0].min(axis=0), seeded[:, 1].max(axis=0)
    margin = 0.5 * np.max(high - low)
    lowest, highest = ends(sample.values) if len(sample.values) else (low, high)
    return np.clip(lowest, low - margin, low), np.clip(highest, high, high + margin)


def _blur_matrix(deviation: float) -> Floats:
    places = np.arange(_BINS)
    blur = np.exp(-0.5 * ((places[:, None] - places) / deviation) ** 2)
    return np.asarray(np.where(blur > 1e-9, blur, 0) / blur.sum(axis=1, keepdims=True), np.float32)


class _Bins(NamedTuple):
    origin: NDArray[np.float32]
    widths: NDArray[np.float32]

    @property
    def axes(self) -> list[int]:
        """Of each histogram."""
        most, channels = _core.CHANNELS_PER_HISTOGRAM, len(self.widths)
        return [min(most, channels - first) for first in range(0, channels, most)]

    def of(self, loaded: LoadedImage, workers: int) -> NDArray[np.uint16]:
        bins = np.empty((len(self.axes), math.prod(loaded.image.shape)), np.uint16)
        _core.histogram_bins(loaded.core, self.origin, self.widths, bins, workers)
        return bins

    def look_up(self, tables: list[Costs], loaded: LoadedImage, workers: int) -> Costs:
        pairs = zip(tables, self.of(loaded, workers), strict=True)
        parts = (table.take(bins, axis=1, mode="wrap") for table, bins in pairs)
        return np.asarray(functools.reduce(operator.iadd, parts))


class HistogramModel:
    """-log P(colour | label), from smoothed joint histograms of up to three channels at a time."""

    def __init__(self, loaded: LoadedImage, sample: Sample, seeds: Seeds) -> None:
        members = seeds.by_class()
        lowest, highest = _span(loaded, sample, members)
        spans = np.maximum(highest - lowest, max(np.max(highest - lowest) / 4, 1e-12))
        widths = (spans / (_BINS - 1)).astype(np.float32)
        # A few seeds in a noisy image stand for all the colours within the noise.
        noise = sample.noise()
        self._blurs = [
            _blur_matrix(max(_LEAST_BLUR, _BLUR_OVER_NOISE * noise / width))
            for width in widths.tolist()
        ]
        self._loaded, self._bins = loaded, _Bins((lowest - widths / 2).astype(np.float32), widths)
        self._of_seeds = self._densities(members)

    def _densities(self, members: Sequence[NDArray[np.int64]]) -> list[Floats]:
        """For each group of channels, (labels, bins) probabilities."""
        blurs = iter(self._blurs)
        densities = []
        values = as_table(self._loaded.values_at(np.concatenate(members)))
        ends = np.cumsum([len(pixels) for pixels in members[:-1]])
        for bins, axes in zip(self._bins.of(LoadedImage(values), 1), self._bins.axes, strict=True):
            density = np.empty((len(members), _BINS**axes), np.float32)
            for row, own in zip(density, np.split(bins, ends), strict=True):
                row[:] = np.bincount(own, minlength=len(row))
                row /= max(len(own), 1)
            for _ in range(axes):  # Blurs the first axis, and moves it to the end.
                density = density.reshape(len(members), _BINS, -1).swapaxes(1, 2) @ next(blurs)
            densities.append(density.reshape(len(members), -1))
        return densities

    def pricing(self, members: Sequence[NDArray[np.int64]] | None = None) -> Pricing:
        """By the seeds alone, or also by the pixels that each label now has."""
        densities = self._of_seeds
        if members is not None:
            pairs = zip(densities, self._densities(members), strict=True)
            densities = [_SEED_SHARE * seeded + (1 - _SEED_SHARE) * now for seeded, now in pairs]
        tables = [np.log(each + _UNSEEN) / -len(densities) for each in densities]
        return functools.partial(self._bins.look_up, tables)


def expected_value_costs(
    expected: Mapping[int, ArrayLike], labels: list[int], loaded: LoadedImage, workers: int
) -> Costs:
    """Gaussians around given values, the closest two of which are four deviations apart."""
    image = loaded.image
    if missing := [label for label in labels if label not in expected]:
        raise ValueError(
            f"model must give a value for each label of the seeds, but lacks {missing}"
        )
    centers = [as_array("model", expected[label]).astype(np.float64) for label in labels]
    if any(c.size not in (1, image.channels) or not np.isfinite(c).all() for c in centers):
        raise ValueError(f"model must map labels to finite values of {image.channels} channels")
    centers = [np.broadcast_to(center.ravel(), image.channels) for center in centers]
    gaps = [math.dist(a, b) for a, b in itertools.combinations(centers, 2)]
    deviation = min(filter(None, gaps), default=1.0) / 4
    with np.errstate(over="ignore", invalid="ignore"):
        costs = np.array(
            [(((image.pixels - c) / deviation) ** 2).sum(axis=-1) / 2 for c in centers]
        )
        costs = np.fmin(costs - costs.min(axis=0), _MAX_COST)
    return np.asarray(costs, np.float32).reshape(len(centers), -1)
