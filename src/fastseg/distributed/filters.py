"""Filters whose reach is bounded, so that overlapping chunks give the whole image's answer."""

import math
from typing import Any

import dask.array as da
import numpy as np
from numpy.typing import ArrayLike

from fastseg import _core
from fastseg._arguments import number
from fastseg._arrays import Array, Mask
from fastseg._image import Image
from fastseg._inputs import ChannelAxis, SpacingLike
from fastseg.clustering.mean_shift_filter import MAX_ITER, TOLERANCE, mode_filter
from fastseg.clustering.pixel_features import FeatureColor, Recipe, as_extra
from fastseg.distributed.image import Window, as_chunked, over_tiles, threads_in_a_task
from fastseg.distributed.tiling import Lazy, Tile, Tiling
from fastseg.filters.gradient import MAX_SIGMA, Gradient, gradient_dtype, gradient_of
from fastseg.filters.planes import gaussian_reach
from fastseg.filters.row_loader import LoadedImage, load_values, without_constant_alpha

# The kernel picks an order of summing for each run of columns, so a chunk starts where a run does.
_MEAN_SHIFT_RUN = 16


def gradient(
    image: Any,
    sigma: float = 1.4,
    *,
    channel_axis: ChannelAxis = "auto",
    spacing: SpacingLike = None,
    mask: Any = None,
    workers: int | None = None,
) -> Gradient:
    """:func:`fastseg.gradient`, with lazy arrays."""
    sigma, threads = number("sigma", sigma, maximum=MAX_SIGMA), threads_in_a_task(workers)
    checked = as_chunked(image, channel_axis, spacing, mask)
    loaded = load_values(without_constant_alpha(checked, threads), threads)

    def slopes(tile: Tile, window: LoadedImage) -> Array:
        found = gradient_of(window, sigma, threads)
        planes = np.stack([plane[tile.inner] for plane in (found.magnitude, *found.components)])
        return np.moveaxis(planes, 0, -1)

    tiling = Tiling(checked.chunks, gaussian_reach(sigma))
    both = tiling.join(
        over_tiles(slopes, loaded, tiling), gradient_dtype(loaded), 1 + len(checked.shape)
    )
    return Gradient(da.moveaxis(both[..., 1:], -1, 0), both[..., 0], checked.spacing)


def mean_shift_filter(
    image: Any,
    spatial_radius: float,
    range_radius: float,
    *,
    max_iter: int = MAX_ITER,
    tol: float = TOLERANCE,
    channel_axis: ChannelAxis = "auto",
    spacing: SpacingLike = None,
    mask: Any = None,
    workers: int | None = None,
) -> Lazy:
    """:func:`fastseg.mean_shift_filter`, as a lazy array."""
    shift, threads = (
        mode_filter(spatial_radius, range_radius, max_iter, tol),
        threads_in_a_task(workers),
    )
    checked = as_chunked(image, channel_axis, spacing, mask)
    cell = (*(1 for _ in checked.shape[:-1]), _MEAN_SHIFT_RUN)
    halo = tuple(
        math.ceil(_core.mean_shift_reach(spatial_radius / step) / side) * side
        for step, side in zip(checked.steps, cell, strict=True)
    )

    def modes(tile: Tile, window: LoadedImage) -> Array:
        return shift(window, threads)[tile.inner]

    tiling = Tiling(checked.chunks, halo, cell=cell)
    cores = over_tiles(modes, load_values(checked, threads), tiling)
    return checked.in_callers_layout(tiling.join(cores, np.float32, checked.channels))


def pixel_features(
    image: Any,
    *,
    color: FeatureColor = "lab",
    position: float = 0.0,
    gradient: float = 0.0,
    texture: float = 0.0,
    texture_scale: float | None = None,
    extra: Any = None,
    extra_weight: ArrayLike = 1.0,
    value_range: tuple[float, float] | None = None,
    channel_axis: ChannelAxis = "auto",
    spacing: SpacingLike = None,
    mask: Any = None,
    workers: int | None = None,
) -> Image:
    """:func:`fastseg.pixel_features`, with lazy pixels.

    The halo is about four times ``texture_scale``, whose default grows with the image.
    """
    threads, checked = threads_in_a_task(workers), as_chunked(image, channel_axis, spacing, mask)
    further = None if extra is None else as_extra(extra, checked, as_chunked)
    weights = position, gradient, texture, texture_scale, extra_weight
    sources, recipe = Recipe.of(checked, further, color, *weights, value_range, threads)
    windows = [Window(checked.spacing, source.reader()) for source in sources]

    def features(tile: Tile, valid: Mask | None, *pixels: Array) -> Array:
        loaded = [window(own, valid) for window, own in zip(windows, pixels, strict=True)]
        return np.moveaxis(recipe.planes(loaded, tile.origin, threads), 0, -1)[tile.inner]

    halo, cell = recipe.context(checked)
    tiling, valid = Tiling(checked.chunks, halo, cell=cell), sources[0].image.mask
    cores = tiling.tasks(features, valid, *(source.image.pixels for source in sources))
    return Image(
        tiling.join(cores, np.float32, sum(recipe.counts)),
        -1,
        checked.spacing,
        valid,
        is_color=False,
    )
