"""What each label costs at each pixel, in nats, before its neighbours have a say."""

from __future__ import annotations

import itertools
import math
from collections.abc import Mapping, Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastseg import _core
from fastseg._arrays import as_array
from fastseg._inputs import CheckedImage
from fastseg.cuts.seeds import Seeds
from fastseg.filters.row_loader import LoadedImage, sample_indices
from fastseg.filters.statistics import Sample, quantile

Costs: TypeAlias = NDArray[np.float32]  # (labels, pixels)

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


def _blur_matrix(deviation: float) -> NDArray[np.float64]:
    places = np.arange(_BINS)
    blur = np.exp(-0.5 * ((places[:, None] - places) / deviation) ** 2)
    return np.asarray(np.where(blur > 1e-9, blur, 0) / blur.sum(axis=1, keepdims=True))


class HistogramModel:
    """-log P(colour | label), from smoothed joint histograms of up to three channels at a time."""

    def __init__(
        self, image: CheckedImage, loaded: LoadedImage, sample: Sample, seeds: Seeds, workers: int
    ) -> None:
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
        starts = range(0, loaded.channels, _core.CHANNELS_PER_HISTOGRAM)
        self._axes = [min(_core.CHANNELS_PER_HISTOGRAM, loaded.channels - c) for c in starts]
        self._bins = np.empty((len(starts), math.prod(image.shape)), np.uint16)
        origin = (lowest - widths / 2).astype(np.float32)
        _core.histogram_bins(loaded.core, origin, widths, self._bins, workers)
        self._of_seeds = self._densities(members)

    def _densities(self, members: Sequence[NDArray[np.int64]]) -> list[NDArray[np.float64]]:
        """For each group of channels, (labels, bins) probabilities."""
        blurs = iter(self._blurs)
        densities = []
        for bins, axes in zip(self._bins, self._axes, strict=True):
            counts = np.array(
                [np.bincount(bins[pixels], minlength=_BINS**axes) for pixels in members]
            )
            density = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
            for _ in range(axes):  # Blurs the first axis, and moves it to the end.
                density = density.reshape(len(members), _BINS, -1).swapaxes(1, 2) @ next(blurs)
            densities.append(density.reshape(len(members), -1))
        return densities

    def costs(self, members: Sequence[NDArray[np.int64]] | None = None) -> Costs:
        """By the seeds alone, or also by the pixels that each label now has."""
        densities = self._of_seeds
        if members is not None:
            pairs = zip(densities, self._densities(members), strict=True)
            densities = [_SEED_SHARE * seeded + (1 - _SEED_SHARE) * now for seeded, now in pairs]
        total: Costs | None = None
        for bins, density in zip(self._bins, densities, strict=True):
            table = -np.log(density + _UNSEEN) / len(densities)
            part = table.astype(np.float32).take(bins, axis=1, mode="wrap")
            total = part if total is None else np.add(total, part, out=total)
        assert total is not None
        return total


def expected_value_costs(
    image: CheckedImage, expected: Mapping[int, ArrayLike], seeds: Seeds
) -> Costs:
    """Gaussians around given values, the closest two of which are four deviations apart."""
    if missing := [label for label in seeds.values.tolist() if label not in expected]:
        raise ValueError(
            f"model must give a value for each label of the seeds, but lacks {missing}"
        )
    centers = [
        as_array("model", expected[label]).astype(np.float64) for label in seeds.values.tolist()
    ]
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
