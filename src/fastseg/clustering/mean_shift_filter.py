"""Mean shift in the joint space of position and value."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastseg import _core
from fastseg._arguments import integer, number
from fastseg._arrays import Shape
from fastseg._config import resolve_workers
from fastseg._image import Image
from fastseg._inputs import (
    INT32_MAX,
    ChannelAxis,
    ImageLike,
    SpacingLike,
    as_image,
    require_int32_pixels,
)
from fastseg.filters.row_loader import Color, LoadedImage, load_colors, load_values
from fastseg.filters.statistics import Sample, quantile
from fastseg.labels.components import label_similar
from fastseg.labels.region_graph import region_graph
from fastseg.labels.small_regions import absorb_small_regions

_MAX_SPATIAL_RADIUS = 1024
_MAX_ITER = 100
_TOLERANCE = 0.1

# The defaults of mean_shift_segment, chosen on the BSDS500 training set.
_RADIUS_OVER_SPREAD = 0.2
_RADIUS_OVER_NOISE = 1.5
_LINK_OVER_RADIUS = 0.25
_MIN_SIZE_SHARE = 0.002


def _find_modes(
    loaded: LoadedImage,
    shape: Shape,
    workers: int,
    *,
    spatial_radius: float,
    range_radius: float,
    max_iterations: int = _MAX_ITER,
    tolerance: float = _TOLERANCE,
    output_offset: float = 0.0,
    output_scale: float = 1.0,
) -> NDArray[np.float32]:
    spatial_radius = number(
        "spatial_radius", spatial_radius, maximum=_MAX_SPATIAL_RADIUS, positive=True
    )
    options = {
        "spatial_radius": max(spatial_radius, 1e-3),
        "range_radius": range_radius,
        "tolerance": tolerance,
        "max_iterations": max_iterations,
        "output_offset": output_offset,
        "output_scale": output_scale,
    }
    modes = np.empty((*shape, loaded.channels), np.float32)
    _core.mean_shift_filter(loaded.core, options, modes.reshape(-1), workers)
    return modes


def mean_shift_filter(
    image: ImageLike,
    spatial_radius: float,
    range_radius: float,
    *,
    max_iter: int = _MAX_ITER,
    tol: float = _TOLERANCE,
    channel_axis: ChannelAxis = "auto",
    spacing: SpacingLike = None,
    mask: ArrayLike | None = None,
    workers: int | None = None,
) -> NDArray[np.float32]:
    """Smooth an image without blurring its edges: replace each pixel by its mode.

    A window starts at each pixel and moves, again and again, to the mean position and value of the
    pixels within both radii. It stops when it has converged, or has strayed more than four spatial
    radii. An iteration takes O(pixels * spatial_radius ** ndim), and photographs need about three.

    Parameters
    ----------
    image : array or Image
    spatial_radius : float
        In pixels, up to 1024.
    range_radius : float
        The Euclidean distance over all channels, in the image's units.
    max_iter : int
    tol : float
        A window has converged after a shift shorter than this, with both radii counted as 1.
    channel_axis, spacing, mask, workers
        See docs/conventions.md.

    Returns
    -------
    float32 array of the image's shape
        0 outside the mask.

    References
    ----------
    D. Comaniciu and P. Meer, "Mean shift: a robust approach toward feature space analysis", 2002.

    Examples
    --------
    >>> fs.mean_shift_filter([[10, 12, 50, 54]], spatial_radius=2, range_radius=8)
    array([[11., 11., 52., 52.]], dtype=float32)
    """
    range_radius = number("range_radius", range_radius, positive=True)
    max_iter = integer("max_iter", max_iter, minimum=1, maximum=INT32_MAX)
    tol = number("tol", tol)
    workers = resolve_workers(workers)
    checked = as_image(image, channel_axis, spacing, mask)
    loaded = load_values(checked, workers)
    modes = _find_modes(
        loaded,
        checked.shape,
        workers,
        spatial_radius=spatial_radius,
        range_radius=range_radius * loaded.unit,
        max_iterations=max_iter,
        tolerance=tol,
        output_offset=loaded.offset,
        output_scale=1 / loaded.unit,
    )
    return checked.in_callers_layout(modes)


def _default_range_radius(sample: Sample) -> float:
    return max(
        _RADIUS_OVER_SPREAD * quantile(sample.spreads, 0.9),
        _RADIUS_OVER_NOISE * quantile(sample.contrasts, 0.5),
    )


def mean_shift_segment(
    image: ImageLike,
    spatial_radius: float = 8,
    range_radius: float | None = None,
    *,
    min_size: int | None = None,
    color: Color = "lab",
    value_range: tuple[float, float] | None = None,
    channel_axis: ChannelAxis = "auto",
    spacing: SpacingLike = None,
    mask: ArrayLike | None = None,
    workers: int | None = None,
) -> NDArray[np.int32]:
    """Divide an image into connected regions of like colour.

    Runs :func:`mean_shift_filter`, joins neighbours whose modes are close, and merges each small
    region into the neighbour that is most like it.

    Parameters
    ----------
    image : array or Image
    spatial_radius : float
        In pixels.
    range_radius : float, optional
        In the image's units; CIELAB is scaled so that L spans them from black to white. Larger
        gives fewer regions. By default it follows the spread of the values, and their noise.
    min_size : int, optional
        The fewest pixels that a region with a neighbour may have. By default 1/500 of the image,
        and no more than 2000.
    color, value_range, channel_axis, spacing, mask, workers
        See docs/conventions.md.

    Returns
    -------
    int32 array of the image's spatial shape
        Regions count from 1, with 0 outside the mask.

    Examples
    --------
    >>> fs.mean_shift_segment([[10, 12, 50, 54]], spatial_radius=2, range_radius=8)
    array([[1, 1, 2, 2]], dtype=int32)
    """
    if range_radius is not None:
        range_radius = number("range_radius", range_radius, positive=True)
    workers = resolve_workers(workers)
    checked = as_image(image, channel_axis, spacing, mask)
    shape, valid = checked.shape, checked.mask
    require_int32_pixels(shape)
    if min_size is None:
        pixels = math.prod(shape) if valid is None else np.count_nonzero(valid)
        min_size = max(1, min(round(_MIN_SIZE_SHARE * pixels), 2000))
    min_size = min(integer("min_size", min_size, minimum=0), INT32_MAX)
    loaded = load_colors(checked, color, value_range, workers)
    if range_radius is None:
        radius = _default_range_radius(Sample.of(checked, loaded))
    else:
        radius = range_radius * loaded.unit

    modes = _find_modes(loaded, shape, workers, spatial_radius=spatial_radius, range_radius=radius)
    pieces = label_similar(modes, _LINK_OVER_RADIUS * radius, valid, workers)
    graph = region_graph(Image(modes, -1, mask=valid), pieces - 1, workers=workers)
    regions = np.concatenate([np.zeros(1, np.int32), absorb_small_regions(graph, min_size) + 1])
    return regions[pieces]
