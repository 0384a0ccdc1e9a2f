"""Mean shift in the joint space of position and value."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastseg import _core
from fastseg._arguments import integer, number
from fastseg._arrays import Shape
from fastseg._config import require_memory, resolve_workers
from fastseg._inputs import (
    INT32_MAX,
    ChannelAxis,
    ImageLike,
    SpacingLike,
    as_image,
)
from fastseg.filters.row_loader import LoadedImage, load_values

_MAX_SPATIAL_RADIUS = 1024
MAX_ITER = 100
TOLERANCE = 0.1


def find_modes(
    loaded: LoadedImage,
    shape: Shape,
    workers: int,
    *,
    spatial_radius: float,
    range_radius: float,
    max_iterations: int = MAX_ITER,
    tolerance: float = TOLERANCE,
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
    require_memory(8 * loaded.channels * math.prod(shape))
    modes = np.empty((*shape, loaded.channels), np.float32)
    _core.mean_shift_filter(loaded.core, options, modes.reshape(-1), workers)
    return modes


def mode_filter(
    spatial_radius: float, range_radius: float, max_iter: int = MAX_ITER, tol: float = TOLERANCE
) -> Callable[[LoadedImage, int], NDArray[np.float32]]:
    """Check the options. The filter takes an image and workers, and keeps the image's units."""
    number("spatial_radius", spatial_radius, maximum=_MAX_SPATIAL_RADIUS, positive=True)
    range_radius, tol = number("range_radius", range_radius, positive=True), number("tol", tol)
    max_iter = integer("max_iter", max_iter, minimum=1, maximum=INT32_MAX)
    return lambda loaded, workers: find_modes(
        loaded,
        loaded.image.shape,
        workers,
        spatial_radius=spatial_radius,
        range_radius=range_radius * loaded.unit,
        max_iterations=max_iter,
        tolerance=tol,
        output_offset=loaded.offset,
        output_scale=1 / loaded.unit,
    )


def mean_shift_filter(
    image: ImageLike,
    spatial_radius: float,
    range_radius: float,
    *,
    max_iter: int = MAX_ITER,
    tol: float = TOLERANCE,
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
    shift = mode_filter(spatial_radius, range_radius, max_iter, tol)
    workers, checked = resolve_workers(workers), as_image(image, channel_axis, spacing, mask)
    return checked.in_callers_layout(shift(load_values(checked, workers), workers))
