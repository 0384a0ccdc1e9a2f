"""What the clustering functions share: an image or a table as weighted points."""

import functools
import math
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastseg import _core
from fastseg._arguments import Progress
from fastseg._arrays import (
    Array,
    Doubles,
    Floats,
    Labels,
    Shape,
    as_filled,
    first_position,
    whole_part,
)
from fastseg._config import require_memory
from fastseg._inputs import (
    CheckedImage,
    as_table,
    require_int32_pixels,
)
from fastseg._sampling import sample_indices
from fastseg.clustering.units import Units, load_centered
from fastseg.filters.row_loader import LoadedImage, finite_range

type _Lattice = tuple[float, float, int]  # Origin, step and bits.

MAX_CLUSTERS = 1 << 16
_NO_LATTICE = (0.0, 1.0, 0)
_FEW_PIXELS = 4096  # Below this, looking for equal pixels takes longer than it saves.
_DRAW = np.dtype([("pixel", np.int64), ("weight", np.float64)])


def _find_lattice(image: CheckedImage, loaded: LoadedImage, workers: int) -> _Lattice:
    """The even steps that the values seem to come in, as they do if they were once 8 bits."""
    size, dtype = math.prod(image.shape), image.pixels.dtype
    most_bits = min(_core.LATTICE_BITS // image.channels, 16)
    if size < _FEW_PIXELS or most_bits == 0:
        return _NO_LATTICE
    if 8 * dtype.itemsize <= most_bits and loaded.unit == 1:
        bits = 8 * dtype.itemsize
        return -(2.0 ** (bits - 1)) if dtype.kind == "i" else 0.0, 1.0, bits
    levels = np.unique(loaded.values_at(sample_indices(size, None, 1024)))
    levels = levels[np.isfinite(levels)].astype(np.float64)
    gap = float(np.diff(levels).min(initial=math.inf))
    if len(levels) < 2 or levels[-1] - levels[0] > gap * 2**most_bits:
        return _NO_LATTICE
    low, high = ((end - loaded.offset) * loaded.unit for end in finite_range(image, workers))
    steps = round((high - low) / gap)
    return (
        (low, (high - low) / steps, steps.bit_length()) if 0 < steps < 2**most_bits else _NO_LATTICE
    )


def scaled_weights(weights: Array, image: CheckedImage) -> tuple[Array, float]:
    """Return weights of at most 1, and what they were divided by."""
    if weights.shape != image.shape:
        raise ValueError(
            f"sample_weight must have one value a point, {image.shape}, not {weights.shape}"
        )
    if image.mask is not None:
        weights = np.where(image.mask, weights, 0)
    if (wrong := ~(np.isfinite(weights) & (weights >= 0))).any():
        position = first_position(wrong)
        came = f"{float(weights[position]):g} at {position}"
        raise ValueError(f"sample_weight must be finite and at least 0, but is {came}")
    if (greatest := float(weights.max())) == 0:
        raise ValueError("sample_weight is 0 at every valid point")
    return weights / greatest, greatest


class Moments(NamedTuple):
    weight: float
    mean: Doubles
    variance: Doubles


class Table(NamedTuple):
    """A few points in the kernels' units, in an order that does not depend on their values."""

    values: Floats  # (n, channels)
    weights: Floats | None = None

    def as_points(self, workers: int) -> Points:
        rows = as_table(self.values)
        return Points(rows, LoadedImage(rows), self.weights, workers)


class SampleRule(NamedTuple):
    """The core's struct of the same name."""

    mean: Floats
    even: float
    by_distance: float
    seed: int


def draw_pixels(
    loaded: LoadedImage,
    weights: Floats | None,
    rule: SampleRule,
    part: tuple[Shape, ...],
    workers: int,
) -> tuple[NDArray[np.int64], Table]:
    draws = np.frombuffer(_core.draw_sample(loaded.core, weights, *rule, part, workers), _DRAW)
    pixels = np.ascontiguousarray(draws["pixel"])
    return pixels, Table(loaded.values_at(pixels), draws["weight"].astype(np.float32))


class Points:
    """An image's valid pixels in the kernels' units and order. Equal pixels may be one point."""

    def __init__(
        self,
        image: CheckedImage,
        loaded: LoadedImage,
        weights: Floats | None,
        workers: int,
        lattice: _Lattice = _NO_LATTICE,
    ) -> None:
        self.image, self.loaded, self.workers, self._weights = image, loaded, workers, weights
        self.places = np.empty(image.shape, np.int32)  # Each pixel's point, or -1.
        self.blocks = _core.PointBlocks(
            loaded.core, weights, lattice, self.places.reshape(-1), workers
        )

    @property
    def size(self) -> int:
        return self.blocks.size

    @cached_property
    def moments(self) -> Moments:
        weight, *rest = self.blocks.moments(self.workers)
        return Moments(weight, *np.reshape(rest, (2, -1)))

    def new_labels(self) -> Labels:
        """Room for a label for each point."""
        return np.empty(self.blocks.padded_size, np.int32)

    def take(self, points: NDArray[np.int64]) -> Table:
        rows = np.empty((len(points), self.loaded.channels + 1), np.float32)
        self.blocks.take(points, rows)
        return Table(np.ascontiguousarray(rows[:, :-1]), np.ascontiguousarray(rows[:, -1]))

    def sample(self, size: int, rng: np.random.Generator) -> Table:
        """About ``size`` pixels, weighted to stand for all. Far ones are the likelier."""
        weight, mean, variance = self.moments
        spread, even = float(variance.sum()), size / weight / 2
        by_distance = min(even / spread, 1e37) if spread else 0.0
        if math.prod(self.image.shape) <= size:
            even = math.inf
        return self.draw(
            SampleRule(mean.astype(np.float32), even, by_distance, int(rng.integers(2**32)))
        )

    def draw(self, rule: SampleRule) -> Table:
        part = whole_part(self.image.shape)
        return draw_pixels(self.loaded, self._weights, rule, part, self.workers)[1]

    def sums_by_nearest(self, centers: Doubles) -> tuple[Labels, Floats, Doubles, float]:
        """Each point's centre and squared distance; each centre's sums and weight; the inertia."""
        labels, squares = self.new_labels(), np.empty(self.blocks.padded_size, np.float32)
        raw = np.frombuffer(
            _core.nearest_to_points(self.blocks, centers, labels, squares, self.workers)
        )
        return (
            labels[: self.size],
            squares[: self.size],
            raw[:-1].reshape(len(centers), -1),
            float(raw[-1]),
        )

    def lloyd(
        self, centers: Doubles, max_iter: int, tolerance: float, progress: Progress | None
    ) -> tuple[float, int, Labels, Doubles]:
        """Move the centres. Returns the inertia, the iterations, the labels and the weights."""
        labels, weights = self.new_labels(), np.empty(len(centers))
        inertia, iterations = _core.lloyd(
            self.blocks, centers, max_iter, tolerance, labels, weights, progress, self.workers
        )
        return inertia, iterations, labels, weights

    def mixture_moments(self, mixture: tuple[Any, ...], by_distance: bool) -> Doubles:
        return np.frombuffer(
            _core.Gaussians(*mixture).moments(self.blocks, by_distance, self.workers)
        )

    def nearest_labels(self, centers: Doubles, labels: Labels) -> Labels:
        """For each pixel, given those of the points."""
        return self.into_pixel_labels(labels)

    def likeliest_labels(self, mixture: tuple[Any, ...]) -> Labels:
        labels = self.new_labels()
        _core.Gaussians(*mixture).classify(self.blocks, labels, self.workers)
        return self.into_pixel_labels(labels)

    def into_pixel_labels(self, labels: Labels) -> Labels:
        """Give each pixel its point's label. This uses up `places`."""
        result = self.places
        del self.places
        _core.spread_labels(labels, result.reshape(-1), self.workers)
        return result


@functools.singledispatch
def collect_points(
    image: CheckedImage, loaded: LoadedImage, sample_weight: ArrayLike | None, workers: int
) -> tuple[Points, float]:
    """With what the weights were divided by. An image in chunks has its own way."""
    weights, unit = None, 1.0
    if sample_weight is not None:
        scaled, unit = scaled_weights(as_filled("sample_weight", sample_weight), image)
        weights = np.ascontiguousarray(scaled, np.float32).reshape(-1)
    lattice = _find_lattice(image, loaded, workers) if weights is None else _NO_LATTICE
    require_memory(4 * math.prod(image.shape) * (1 if lattice[2] else image.channels + 3))
    return Points(image, loaded, weights, workers, lattice), unit


class Dataset(NamedTuple):
    """The caller's points, and the way back to the caller's terms."""

    points: Points
    units: Units
    weight_unit: float
    channel_axis: int | None

    @classmethod
    def of(
        cls,
        image: CheckedImage,
        sample_weight: ArrayLike | None,
        workers: int,
        beside: Doubles | None = None,
    ) -> Dataset:
        if isinstance(image.pixels, np.ndarray):
            require_int32_pixels(image.shape)
        image, loaded, units = load_centered(image, workers, beside)
        points, unit = collect_points(image, loaded, sample_weight, workers)
        if points.size == 0:
            raise ValueError("mask leaves no pixel to cluster; it must be True at the valid ones")
        is_last = image.channel_axis == len(image.shape)
        axis = (-1 if is_last else image.channel_axis) if image.has_channel_axis else None
        return cls(points, units, unit, axis)
