"""k-means and mixtures: the in-memory drivers, on points whose sums come from the chunks."""

import math
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any

import dask
import dask.array as da
import numpy as np

import fastseg as fs
from fastseg import _core
from fastseg._arguments import Progress
from fastseg._arrays import Array, Doubles, Indices, Labels
from fastseg._inputs import ChannelAxis, SpacingLike
from fastseg.clustering.points import (
    Moments,
    Points,
    SampleRule,
    Table,
    collect_points,
    draw_pixels,
    scaled_weights,
)
from fastseg.distributed.image import (
    ChunkedImage,
    as_chunked,
    as_lazy,
    over_tiles,
    threads_in_a_task,
)
from fastseg.distributed.tiling import Lazy, Task, Tile, Tiling, compute
from fastseg.filters.row_loader import LoadedImage

_MERGED_AT_ONCE = 4


def _flat(weights: Array | None) -> Any:
    return None if weights is None else np.ascontiguousarray(weights, np.float32).reshape(-1)


def _merge_counts(parts: list[tuple[Array, Doubles]]) -> tuple[Array, Doubles]:
    codes, counts = map(np.concatenate, zip(*parts, strict=True))
    distinct, places = np.unique(codes, return_inverse=True)
    return distinct, np.bincount(places, counts).astype(np.float64)


class ChunkedPoints(Points):
    """Each sum takes a pass over the chunks, unless the image has few enough values to list."""

    def __init__(
        self, image: ChunkedImage, loaded: LoadedImage, weights: Lazy, workers: int
    ) -> None:
        self.image, self.loaded, self.workers, self._lazy_weights = image, loaded, workers, weights
        self._tiling, self._size = Tiling(image.chunks), image.count_valid()
        bits = 8 * image.pixels.dtype.itemsize * image.channels
        is_listable = weights is None and bits <= _core.LATTICE_BITS and loaded.unit == 1
        self._listed = self._list_values() if is_listable and self._size else None

    @property
    def size(self) -> int:
        return self._listed.size if self._listed else self._size

    def _tasks(self, function: Callable[[Points], Any]) -> list[Task]:
        workers = self.workers

        def sums(tile: Tile, window: LoadedImage, weights: Array | None) -> Any:
            if weights is None:
                return function(collect_points(window.image, window, None, workers)[0])
            return function(Points(window.image, window, _flat(weights), workers))

        return over_tiles(sums, self.loaded, self._tiling, self._lazy_weights)

    def _each(self, function: Callable[[Points], Any]) -> list[Any]:
        """Of the chunks that have any points."""
        if self._listed:
            return [function(self._listed)]
        found = compute(self._tasks(lambda points: function(points) if points.size else None))
        return [each for each in found if each is not None]

    def _list_values(self) -> Points:
        """Each distinct value, weighted by its count. The bytes of a pixel are its code."""
        dtype, channels = self.image.pixels.dtype, self.image.channels
        room = 4 // dtype.itemsize

        def count(points: Points) -> tuple[Array, Doubles]:
            values, counts = points.take(np.arange(points.size))
            padded = np.pad(values.astype(dtype), ((0, 0), (0, room - channels)))
            return _merge_counts([(padded.view(np.uint32)[:, 0], np.asarray(counts, np.float64))])

        parts, step = self._tasks(count), _MERGED_AT_ONCE
        while len(parts) > 1:
            parts = [
                dask.delayed(_merge_counts)(parts[i : i + step]) for i in range(0, len(parts), step)
            ]
        codes, counts = compute(parts)[0]
        values = codes.view(dtype).reshape(-1, room)[:, :channels].astype(np.float32)
        return Table(values, counts.astype(np.float32)).as_points(self.workers)

    @cached_property
    def moments(self) -> Moments:
        parts = [part for part in self._each(lambda points: points.moments) if part.weight]
        weights, means, variances = map(np.array, zip(*parts, strict=True))
        mean = np.average(means, 0, weights)
        return Moments(weights.sum(), mean, np.average(variances + (means - mean) ** 2, 0, weights))

    def draw(self, rule: SampleRule) -> Table:
        workers = self.workers

        def draw(tile: Tile, window: LoadedImage, weights: Array | None) -> tuple[Any, ...]:
            pixels, table = draw_pixels(window, _flat(weights), rule, tile.part, workers)
            return tile.to_whole(pixels), *table

        parts = compute(over_tiles(draw, self.loaded, self._tiling, self._lazy_weights))
        pixels, values, weights = map(np.concatenate, zip(*parts, strict=True))
        order: Indices = np.argsort(pixels)
        return Table(values[order], weights[order])

    def _assign(self, centers: Doubles) -> tuple[Doubles, float]:
        """Each centre's sums, and the inertia. An empty one first moves to the farthest point."""

        def farthest(points: Points) -> tuple[float, list[float]]:
            values, weights = points.take(np.arange(points.size))
            squares = points.sums_by_nearest(centers)[1] * (np.asarray(weights) > 0)
            return float(squares.max()), values[squares.argmax()].tolist()

        while True:
            sums, inertias = zip(
                *self._each(lambda points: points.sums_by_nearest(centers)[2:]), strict=True
            )
            total = np.sum(sums, axis=0)
            if total[:, -1].all() or (found := max(self._each(farthest)))[0] == 0:
                return total, math.fsum(inertias)
            centers[total[:, -1].argmin()] = found[1]

    def lloyd(
        self, centers: Doubles, max_iter: int, tolerance: float, progress: Progress | None
    ) -> tuple[float, int, Labels, Doubles]:
        if self._listed:
            return self._listed.lloyd(centers, max_iter, tolerance, progress)
        (sums, inertia), done, moved = self._assign(centers), 0, math.inf
        while moved > tolerance and done < max_iter:
            means = np.divide(
                sums[:, :-1], sums[:, -1:], out=centers.copy(), where=sums[:, -1:] > 0
            )
            moved, centers[:], done = float(np.sum((means - centers) ** 2)), means, done + 1
            if moved > 0:
                sums, inertia = self._assign(centers)
            if progress:
                progress(done, inertia)
        return inertia, done, np.empty(0, np.int32), sums[:, -1]

    def mixture_moments(self, mixture: tuple[Any, ...], by_distance: bool) -> Doubles:
        return np.asarray(
            sum(self._each(lambda points: points.mixture_moments(mixture, by_distance)))
        )

    def _labels(self, write: Callable[[_core.Pixels, Labels], None]) -> Lazy:
        def label(tile: Tile, window: LoadedImage) -> Labels:
            write(window.core, (labels := np.empty(tile.shape, np.int32)).reshape(-1))
            return labels

        return self._tiling.join(over_tiles(label, self.loaded, self._tiling), np.int32)

    def nearest_labels(self, centers: Doubles, labels: Labels) -> Lazy:
        workers = self.workers
        return self._labels(
            lambda pixels, out: _core.nearest_to_pixels(pixels, centers, out, workers)
        )

    def likeliest_labels(self, mixture: tuple[Any, ...]) -> Lazy:
        workers = self.workers
        return self._labels(
            lambda pixels, out: _core.Gaussians(*mixture).evaluate(pixels, workers, labels=out)
        )


@collect_points.register(ChunkedImage)
def _collect(
    image: ChunkedImage, loaded: LoadedImage, sample_weight: Any, workers: int
) -> tuple[Points, float]:
    weights, unit = None, 1.0
    if sample_weight is not None:
        weights, unit = scaled_weights(
            da.ma.filled(as_lazy("sample_weight", sample_weight), 0), image
        )
    return ChunkedPoints(image, loaded, weights, workers), unit


def kmeans(
    image: Any,
    k: int,
    *,
    channel_axis: ChannelAxis = "auto",
    spacing: SpacingLike = None,
    mask: Any = None,
    workers: int | None = None,
    **options: Any,
) -> fs.KMeans:
    """:func:`fastseg.kmeans`, with all its options. Only the labels are lazy."""
    checked: Any = as_chunked(image, channel_axis, spacing, mask, tables=True)
    return fs.kmeans(checked, k, workers=threads_in_a_task(workers), **options)


def gaussian_mixture(
    image: Any,
    k: int | Iterable[int],
    *,
    channel_axis: ChannelAxis = "auto",
    spacing: SpacingLike = None,
    mask: Any = None,
    workers: int | None = None,
    **options: Any,
) -> fs.GaussianMixture:
    """:func:`fastseg.gaussian_mixture`, with all its options. Only the labels are lazy."""
    checked: Any = as_chunked(image, channel_axis, spacing, mask, tables=True)
    return fs.gaussian_mixture(checked, k, workers=threads_in_a_task(workers), **options)
