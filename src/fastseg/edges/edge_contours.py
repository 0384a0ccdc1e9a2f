"""Edges as curves."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastseg import _core
from fastseg._arguments import integer
from fastseg._arrays import three_axes
from fastseg._config import resolve_workers
from fastseg._inputs import ChannelAxis, ImageLike, SpacingLike, as_image, require_int32_pixels
from fastseg.edges.canny import Detector
from fastseg.filters.gradient import gradient_times


@dataclass(frozen=True, eq=False)
class Contour:
    """An ordered chain of points on an edge, one for each of its pixels.

    It runs with the brighter side on its left, as the image is displayed.

    Attributes
    ----------
    points : (n, 2) float array
        Row and column, in pixels.
    strength : (n,) array
        The gradient's magnitude.
    direction : (n,) array
        The gradient's orientation, across the edge: ``arctan2(d_row, d_column)``.
    closed : bool
        Whether the last point leads on to the first, which is not repeated.
    """

    points: NDArray[np.float64]
    strength: NDArray[np.float64]
    direction: NDArray[np.float32]
    closed: bool


def edge_contours(
    image: ImageLike,
    sigma: float = 1.4,
    *,
    low: float | None = None,
    high: float | None = None,
    use_quantiles: bool = False,
    min_points: int = 1,
    channel_axis: ChannelAxis = "auto",
    spacing: SpacingLike = None,
    mask: ArrayLike | None = None,
    workers: int | None = None,
) -> list[Contour]:
    """Find the edges of :func:`canny` as ordered chains of sub-pixel points, for measuring shapes.

    A chain ends at a junction or a sharp corner. The shrinking of bends by the Gaussian is undone.

    Parameters
    ----------
    image : (rows, columns[, channels]) array or Image
    sigma, low, high, use_quantiles
        As for :func:`canny`.
    min_points : int
        Shorter chains are left out.
    channel_axis, spacing, mask, workers
        See docs/conventions.md.

    Returns
    -------
    list of Contour
        The one with the most points first.

    References
    ----------
    F. Devernay, "A non-maxima suppression method for edge detection with sub-pixel accuracy", 1995.

    Examples
    --------
    >>> step = np.repeat([[0, 0, 0, 0, 0, 25, 100, 100, 100, 100, 100, 100]], 3, axis=0)
    >>> (contour,) = fs.edge_contours(step)
    >>> contour.points.round(1).tolist(), contour.closed
    ([[0.0, 5.3], [1.0, 5.3], [2.0, 5.3]], False)
    """
    min_points = integer("min_points", min_points, minimum=1)
    workers, checked = resolve_workers(workers), as_image(image, channel_axis, spacing, mask)
    if len(checked.shape) != 2:
        raise ValueError(
            f"edge_contours takes 2-D images, not a volume of {checked.shape}, whose edges are "
            "surfaces. Pass one plane, or use canny"
        )
    require_int32_pixels(checked.shape)
    detector = Detector.of(checked, sigma, low, high, use_quantiles, workers)
    slope = gradient_times(detector.loaded, detector.sigma, 1, workers)
    magnitude, components = slope.magnitude.reshape(-1), slope.components.reshape(2, -1)
    grid = three_axes(checked.shape, 1), three_axes(checked.steps, 1.0)
    pixels = np.flatnonzero(detector.edges())
    places, ordered = np.empty((len(pixels), 2)), np.empty_like(pixels)
    raw = _core.link_edges(
        *grid, detector.sigma, magnitude, components, pixels, places, ordered, workers
    )
    ends, closed = np.frombuffer(raw, np.int64).reshape(-1, 2).T
    strength = np.divide(magnitude.take(ordered), detector.loaded.unit, dtype=np.float64)
    direction = np.arctan2(*components.take(ordered, axis=1))
    sizes = np.diff(ends, prepend=0)
    order = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes >= min_points)]
    spans = map(slice, (ends - sizes)[order].tolist(), ends[order].tolist(), strict=True)
    return [
        Contour(places[span], strength[span], direction[span], is_closed)
        for span, is_closed in zip(spans, (closed[order] == 1).tolist(), strict=True)
    ]
