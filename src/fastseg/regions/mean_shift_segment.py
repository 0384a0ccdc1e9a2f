"""Regions from the modes of mean shift."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastseg._arguments import integer, number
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
from fastseg.clustering.mean_shift_filter import find_modes
from fastseg.filters.row_loader import Color, load_colors
from fastseg.filters.statistics import Sample, quantile
from fastseg.labels.components import label_similar
from fastseg.labels.merge_regions import merge_regions
from fastseg.labels.region_graph import region_graph

# Chosen on the BSDS500 training set.
_RADIUS_OVER_SPREAD = 0.2
_RADIUS_OVER_NOISE = 1.5
_LINK_OVER_RADIUS = 0.25
_CELL_OVER_RADIUS = 2.0  # Ends the chains of links along a slow gradient.
_ALIKE_OVER_RADIUS = 1.5
_MIN_SIZE_SHARE = 0.002
_DISTINCT_OVER_RADIUS, _MIN_DISTINCT_SIZE = 8.0, 16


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

    Runs :func:`mean_shift_filter`, joins neighbours whose modes are close, and merges regions that
    are alike, or small.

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
        and no more than 2000; but regions that stand out strongly then stay, from 16 pixels up.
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
    distinct, min_distinct_size = (
        _DISTINCT_OVER_RADIUS,
        _MIN_DISTINCT_SIZE if min_size is None else INT32_MAX,
    )
    if min_size is None:
        pixels = math.prod(shape) if valid is None else np.count_nonzero(valid)
        min_size = max(1, min(round(_MIN_SIZE_SHARE * pixels), 2000))
    min_size = min(integer("min_size", min_size, minimum=0), INT32_MAX)
    loaded = load_colors(checked, color, value_range, workers)
    if range_radius is None:
        radius = _default_range_radius(Sample.of(loaded))
    else:
        radius = range_radius * loaded.unit

    modes = find_modes(loaded, shape, workers, spatial_radius=spatial_radius, range_radius=radius)
    pieces = label_similar(
        modes, _LINK_OVER_RADIUS * radius, valid, workers, _CELL_OVER_RADIUS * radius or 1.0
    )
    graph = region_graph(Image(modes, -1, mask=valid), pieces - 1, workers=workers)
    merged = merge_regions(
        graph, _ALIKE_OVER_RADIUS * radius, min_size, distinct * radius, min_distinct_size
    )
    return np.concatenate([np.zeros(1, np.int32), merged + 1]).take(pieces, out=pieces, mode="clip")
