"""Canny's edges: each chunk finds its own, and then the chains that cross borders are settled."""

import functools
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse.csgraph

from fastseg import _core
from fastseg._arrays import Array, Indices, Mask, Shape, three_axes
from fastseg._inputs import ChannelAxis, SpacingLike
from fastseg.distributed.image import as_chunked, chunks_of, over_tiles, threads_in_a_task
from fastseg.distributed.tiling import Lazy, Tile, Tiling, compute, keep_and_report, task
from fastseg.edges.canny import Detector
from fastseg.filters.gradient import gradient_magnitude
from fastseg.filters.planes import gaussian_reach
from fastseg.filters.row_loader import LoadedImage

_HALF = 16  # Bits of a float32.


class _Found(NamedTuple):
    """Of a window. A loose chain is weak, and reaches the core's border."""

    edges: Array  # Packed bits.
    loose: Indices
    chains: Indices  # Of each loose pixel, from 1.


def _tiling(loaded: LoadedImage, sigma: float) -> Tiling:
    return Tiling(chunks_of(loaded), gaussian_reach(sigma) + 1)


class _ChunkedDetector(Detector):
    @staticmethod
    def automatic_high(loaded: LoadedImage, sigma: float, workers: int) -> float:
        shape, sizes = three_axes(loaded.image.shape, 1), list[int]()

        def sample(tile: Tile, window: LoadedImage) -> tuple[bytearray, bytearray, int]:
            return _core.Sampling(shape, sigma, sizes).take(window.core, tile.part, workers)

        while True:
            *values, valid = zip(
                *compute(over_tiles(sample, loaded, _tiling(loaded, sigma))), strict=True
            )
            magnitudes, roughness = (np.frombuffer(b"".join(parts), np.float32) for parts in values)
            sizes.append(len(magnitudes))
            if (plan := _core.Sampling(shape, sigma, sizes)).is_done:
                steps = three_axes(loaded.image.steps, 1.0)
                return plan.threshold(magnitudes, roughness, sum(valid), steps)

    @staticmethod
    def quantiles(loaded: LoadedImage, sigma: float, workers: int) -> Callable[[float], float]:
        """Magnitudes sort as their bits do, so two histograms find one exactly."""

        @functools.cache
        def histogram(upper: int | None) -> Indices:
            def count(tile: Tile, window: LoadedImage) -> Indices:
                bits, mask = (
                    gradient_magnitude(window, sigma, workers).view(np.uint32),
                    window.image.mask,
                )
                bits = (
                    bits[tile.inner].ravel() if mask is None else bits[tile.inner][mask[tile.inner]]
                )
                half = bits >> _HALF if upper is None else bits[bits >> _HALF == upper].astype("u2")
                return np.bincount(half, minlength=1 << _HALF)

            return np.cumsum(sum(compute(over_tiles(count, loaded, _tiling(loaded, sigma)))))

        def value_at(share: float) -> float:
            if not (total := int((ends := histogram(None))[-1])):
                return 0.0
            upper = int(np.searchsorted(ends, rank := int(share * (total - 1)), "right"))
            lower = np.searchsorted(histogram(upper), rank - (upper and ends[upper - 1]), "right")
            return float(np.uint32(upper << _HALF | int(lower)).view(np.float32))

        return value_at


def _detect(
    sigma: float, low: float, high: float, workers: int, tile: Tile, window: LoadedImage
) -> tuple[_Found, tuple[Indices, Indices]]:
    """Also the border's pixels in the whole, and their chains: 0 for those that are edges."""
    edges = np.empty((math.prod(tile.shape[:-1]), -(-tile.shape[-1] // 8)), np.uint8)
    raw = _core.canny_of_core(window.core, sigma, low, high, tile.part, edges.ravel(), workers)
    loose, chains = np.frombuffer(raw, np.int64).reshape(-1, 2).T
    lines, columns = np.divmod(border := tile.border(), tile.shape[-1])
    sure = border[edges[lines, columns >> 3] >> (columns & 7) & 1 > 0]
    at_border = border[np.searchsorted(border[:-1], loose)] == loose
    pixels = tile.to_whole(np.concatenate([sure, loose[at_border]]))
    return _Found(edges, loose, chains), (pixels, np.concatenate([0 * sure, chains[at_border]]))


def _link(reports: list[tuple[Indices, Indices]], shape: Shape) -> list[Mask]:
    """For each tile's chains, whether they lead to an edge."""
    firsts = np.cumsum([0, *(chains.max(initial=0) for _, chains in reports)])
    pixels = np.concatenate([pixels for pixels, _ in reports])
    pairs = zip(reports, firsts[:-1], strict=True)
    nodes = np.concatenate([np.where(chains, chains + first, 0) for (_, chains), first in pairs])
    # In a grid with a frame, a step is one difference of indices everywhere.
    framed = tuple(size + 2 for size in shape)
    places = np.ravel_multi_index(np.unravel_index(pixels, shape), framed)
    order = np.argsort(places)
    places, nodes = places[order], nodes[order]
    block = np.ravel_multi_index(tuple(np.indices((3,) * len(shape))), framed).ravel()
    sought = places[nodes > 0, None] + (block - block[len(block) // 2])
    found = np.searchsorted(places, sought).clip(max=len(places) - 1)
    tails, steps = np.nonzero(places[found] == sought)
    ends = nodes[nodes > 0][tails], nodes[found[tails, steps]]
    graph = scipy.sparse.coo_array((np.ones(len(tails), bool), ends), (firsts[-1] + 1,) * 2)
    groups = scipy.sparse.csgraph.connected_components(graph, directed=False)[1]
    return np.split(groups[1:] == groups[0], firsts[1:-1])


def _edges(tile: Tile, are_edges: Mask, found: _Found) -> Mask:
    edges = np.unpackbits(found.edges, 1, tile.shape[-1], "little").view(bool).reshape(-1)
    edges[found.loose[are_edges[found.chains - 1]]] = True
    return edges.reshape(tile.shape)[tile.inner]


def canny(
    image: Any,
    sigma: float = 1.4,
    *,
    low: float | None = None,
    high: float | None = None,
    use_quantiles: bool = False,
    channel_axis: ChannelAxis = "auto",
    spacing: SpacingLike = None,
    mask: Any = None,
    workers: int | None = None,
) -> Lazy:
    """:func:`fastseg.canny`. The work is done now, and the workers keep one bit a pixel."""
    checked, threads = as_chunked(image, channel_axis, spacing, mask), threads_in_a_task(workers)
    loaded, sigma, low, high, _ = _ChunkedDetector.of(
        checked, sigma, low, high, use_quantiles, threads
    )
    tiling = _tiling(loaded, sigma)
    found, reports = keep_and_report(
        over_tiles(functools.partial(_detect, sigma, low, high, threads), loaded, tiling)
    )
    each = zip(tiling.tiles, _link(reports, checked.shape), found, strict=True)
    return tiling.join([task(_edges, tile, sure, of=[own]) for tile, sure, own in each], bool)


def canny_thresholds(
    image: Any,
    sigma: float = 1.4,
    *,
    low: float | None = None,
    high: float | None = None,
    use_quantiles: bool = False,
    channel_axis: ChannelAxis = "auto",
    spacing: SpacingLike = None,
    mask: Any = None,
    workers: int | None = None,
) -> tuple[float, float]:
    """:func:`fastseg.canny_thresholds`, from the whole image."""
    checked, threads = as_chunked(image, channel_axis, spacing, mask), threads_in_a_task(workers)
    found = _ChunkedDetector.of(checked, sigma, low, high, use_quantiles, threads)
    return found.low / found.loaded.unit, found.high / found.loaded.unit
