"""Segmentation from seeds of two labels: the in-memory energy, built and cut chunk by chunk."""

import functools
from typing import Any

import dask.array as da
import numpy as np
from numpy.typing import NDArray

from fastseg._arrays import Array, Indices
from fastseg._inputs import ChannelAxis, SpacingLike, as_labels, as_table
from fastseg.cuts.contrast import Contrast, forward_offsets, typical_contrast
from fastseg.cuts.distance_prior import (
    DEFAULT_PRIOR,
    NEIGHBORS,
    ground_costs,
    prior_limit,
    prior_of,
)
from fastseg.cuts.graph_cut import REFITS, SMOOTHNESS, Model, Regional, in_steps
from fastseg.cuts.labelers import terminals
from fastseg.cuts.regional import Pricing
from fastseg.cuts.seeds import Seeds
from fastseg.distributed.image import (
    as_chunked,
    as_lazy,
    chunks_of,
    gather,
    nonzero,
    over_tiles,
    threads_in_a_task,
    unmask,
)
from fastseg.distributed.max_flow import grid_max_flow
from fastseg.distributed.path_search import Search, Terrain
from fastseg.distributed.tiling import Lazy, Tile, Tiling
from fastseg.filters.row_loader import Color, LoadedImage, load_colors
from fastseg.filters.statistics import Sample


def _last(tile: Tile, planes: Any) -> Array:
    """The core of some flat planes over the window, with those last."""
    return np.moveaxis(np.reshape(planes, (-1, *tile.shape)), 0, -1)[tile.inner]


def _prior(
    loaded: LoadedImage, contrast_of: Any, pricing: Pricing, seeds: Seeds, workers: int
) -> Lazy:
    def ground(tile: Tile, window: LoadedImage) -> Array:
        return _last(tile, ground_costs(pricing(window, workers), contrast_of(window).steepness))

    def prior(tile: Tile, *distances: Array) -> Array:
        return _last(tile, prior_of(distances, limit, np.empty((2, distances[0].size), np.float32)))

    image, distances = loaded.image, []
    of_seeds = loaded.reader()(as_table(image.values_at(seeds.pixels)))
    limit, tiling = prior_limit(pricing(of_seeds, workers), seeds), Tiling(chunks_of(loaded), 1)
    costs = tiling.join(over_tiles(ground, loaded, tiling), np.float32, 2).persist()
    for label, pixels in enumerate(seeds.by_class()):
        neighbors = NEIGHBORS[len(image.shape)]
        terrain = Terrain(
            costs[..., label], neighbors, True, "mean", None, image.steps, image.mask, workers
        )
        (search := Search(terrain, ("seeds",), pixels, np.inf, traced=False)).run()
        distances.append(search.field())
    plain = Tiling(chunks_of(loaded))
    return plain.join(plain.tasks(prior, *distances), np.float32, 2).persist()


def graph_cut(
    image: Any,
    seeds: Any,
    *,
    smoothness: float | None = None,
    model: Model = "histogram",
    prior: float = DEFAULT_PRIOR,
    refits: int = REFITS,
    neighbors: int | None = None,
    color: Color = "lab",
    value_range: tuple[float, float] | None = None,
    channel_axis: ChannelAxis = "auto",
    spacing: SpacingLike = None,
    mask: Any = None,
    rng: Any = 0,
    workers: int | None = None,
) -> Lazy:
    """:func:`fastseg.graph_cut`, for two labels. The work is done now.

    The seeds' positions and colours come to this process, so they must fit its memory. It has no
    ``connected`` or ``superpixels``.
    """
    regional, threads = Regional.of(model, prior, refits, rng), threads_in_a_task(workers)
    checked = as_chunked(image, channel_axis, spacing, mask)
    strokes, shown = unmask(as_lazy("seeds", seeds, checked.pixels[..., 0]))
    for valid in (shown, checked.mask):
        strokes = strokes if valid is None else da.where(valid, strokes, 0)
    pixels, labels = nonzero(strokes)
    if not (labels == np.round(labels)).all():
        raise ValueError("seeds must be whole numbers")
    found = Seeds.at(
        pixels, as_labels("seeds", labels, labels.shape, missing=0) if len(labels) else labels
    )
    found.require_two_labels()
    if len(found.values) > 2:
        raise ValueError(f"in chunks, seeds must have two labels, not {len(found.values)}")
    (first, second), ndim = found.values, len(checked.shape)

    loaded = load_colors(checked, color, value_range, threads)
    sample, tiling = Sample.of(loaded), Tiling(checked.chunks, 1)
    smoothness = SMOOTHNESS[ndim] if smoothness is None else smoothness
    contrast_of = functools.partial(
        Contrast.of,
        typical=typical_contrast(sample),
        smoothness=smoothness,
        neighbors=neighbors,
        workers=threads,
    )
    offsets = forward_offsets(neighbors, ndim)
    nearness, weight = None, regional.prior

    def source_side(pricing: Pricing) -> Lazy:
        def capacities(tile: Tile, window: LoadedImage, marks: Array, near: Array | None) -> Array:
            extra = 0.0 if near is None else near.reshape(-1, 2).T * np.float32(weight)
            ties = (marks == first).astype(np.int8) - (marks == second)
            ends = terminals(in_steps(pricing(window, threads), extra), ties.reshape(-1))
            arcs = (values.reshape(-1) for values in contrast_of(window).weights.values())
            return _last(tile, [*ends, *arcs])

        cores = over_tiles(capacities, loaded, tiling, strokes, nearness)
        source, sink, *arcs = da.moveaxis(
            tiling.join(cores, np.int32, 2 + len(offsets)).persist(), -1, 0
        )
        by_offset = dict(zip(offsets, arcs, strict=True))
        return grid_max_flow(
            source, sink, by_offset, mask=checked.mask, workers=threads
        ).source_side

    def classes_at(pricing: Pricing, indices: Indices) -> NDArray[np.int32]:
        return np.logical_not(gather(source_side(pricing), indices, ndim)).astype(np.int32)

    pricings = regional.pricings(loaded, sample, found, classes_at, threads)
    by_seeds = next(pricings)
    nearness = _prior(loaded, contrast_of, by_seeds, found, threads) if weight else None
    result = da.where(source_side([by_seeds, *pricings][-1]), first, second)
    return result if checked.mask is None else da.where(checked.mask, result, np.int32(0))
