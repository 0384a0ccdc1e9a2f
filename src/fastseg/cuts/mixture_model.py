"""What each label costs at each pixel, by a Gaussian mixture of its colours."""

import functools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastseg._sampling import sample_indices
from fastseg.clustering.gaussians import Components
from fastseg.clustering.kmeans import draw_centers, lloyd
from fastseg.clustering.points import Table
from fastseg.cuts.regional import Costs, Pricing
from fastseg.filters.row_loader import LoadedImage
from fastseg.filters.statistics import Sample, quantile

# Chosen on the GrabCut photographs.
_SAMPLE_SIZE = 2048
_BLUR_OVER_SPREAD, _BLUR_OVER_NOISE = 0.01, 0.3
_UNSEEN = 12.0  # No colour costs this many nats more than if all were equally likely.
_SEED_SHARE = 0.5  # Of a refitted model.
_LLOYD_STEPS = 2


class MixtureModel:
    """-log P(colour | label). ``seeds`` holds, for each label, the flat indices of its examples."""

    def __init__(
        self,
        loaded: LoadedImage,
        sample: Sample,
        seeds: Sequence[NDArray[np.int64]],
        components: int,
        rng: np.random.Generator,
        workers: int,
    ) -> None:
        self._loaded, self._components, self._rng, self._workers = loaded, components, rng, workers
        spread = quantile(sample.spreads, 0.9) or 1.0
        blur = math.hypot(_BLUR_OVER_SPREAD * spread, _BLUR_OVER_NOISE * sample.noise())
        self._floor = np.full(loaded.channels, max(blur**2, 2.0**-60))
        self._most = loaded.channels * math.log(2 * spread) + _UNSEEN
        self._seeds = [self._examples(pixels, _SEED_SHARE) for pixels in seeds]
        self._mixtures: list[Components | None] = [None] * len(seeds)

    def _examples(self, pixels: NDArray[np.int64], share: float) -> Table:
        chosen = pixels[sample_indices(len(pixels), None, _SAMPLE_SIZE)]
        weights = np.full(len(chosen), share / max(len(chosen), 1), np.float32)
        return Table(self._loaded.values_at(chosen), weights)

    def fit(self, label: int, members: NDArray[np.int64] | None = None) -> None:
        """Learn a label's colours from its seeds, and from the pixels that it now has.

        As in GrabCut, each pixel belongs to one component.
        """
        table = self._seeds[label]
        if members is not None:
            parts: Any = zip(table, self._examples(members, 1 - _SEED_SHARE), strict=True)
            table = Table(*map(np.concatenate, parts))
        if len(table.values) == 0:
            return
        points = table.as_points(1)
        start = draw_centers(table, self._components, "k-means++", self._rng)
        centers = lloyd(points, start, _LLOYD_STEPS, 0).centers
        self._mixtures[label] = Components.around(centers, points, "full", self._floor)

    def label_costs(self, label: int, loaded: LoadedImage, out: NDArray[np.float32]) -> None:
        """As last fitted, for any view of the image."""
        _price(self._mixtures[label], self._most, loaded, out, self._workers)

    def pricing(self, members: Sequence[NDArray[np.int64]] | None = None) -> Pricing:
        """By the seeds alone, or also by the pixels that each label now has."""
        for label in range(len(self._mixtures)):
            self.fit(label, None if members is None else members[label])
        return functools.partial(_relative_costs, self._mixtures.copy(), self._most)


def _price(
    mixture: Components | None,
    most: float,
    loaded: LoadedImage,
    out: NDArray[np.float32],
    workers: int,
) -> None:
    if mixture is None:  # It has no pixel to learn from.
        out.fill(most)
        return
    mixture.core.evaluate(loaded.core, workers, log_densities=out)
    np.fmin(np.negative(out, out=out), most, out=out)


def _relative_costs(
    mixtures: list[Components | None], most: float, loaded: LoadedImage, workers: int
) -> Costs:
    costs = np.empty((len(mixtures), math.prod(loaded.image.shape)), np.float32)
    for mixture, row in zip(mixtures, costs, strict=True):
        _price(mixture, most, loaded, row, workers)
    costs -= costs.min(axis=0)
    return costs
