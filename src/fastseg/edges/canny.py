"""Canny's edge detector."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from fastseg import _core
from fastseg._arguments import number
from fastseg._arrays import Mask
from fastseg._config import resolve_workers
from fastseg._inputs import ChannelAxis, ImageLike, SpacingLike, as_image
from fastseg.filters.gradient import MAX_SIGMA
from fastseg.filters.row_loader import load_values, without_constant_alpha

_LOW_OVER_HIGH = 0.5


def canny(
    image: ImageLike,
    sigma: float = 1.4,
    *,
    low: float | None = None,
    high: float | None = None,
    channel_axis: ChannelAxis = "auto",
    spacing: SpacingLike = None,
    mask: ArrayLike | None = None,
    workers: int | None = None,
) -> Mask:
    """Find thin, connected edges in a grey or colour image.

    Takes the derivative-of-Gaussian gradient, keeps the pixels whose magnitude peaks along it,
    and of those the chains above `low` that reach `high`. Channels are averaged in the structure
    tensor, so two colours of equal brightness have an edge between them. Time is
    O(pixels * sigma).

    Parameters
    ----------
    image : (rows, columns[, channels]) array or Image
    sigma : float
        The Gaussian's deviation in pixels, from 0 to 256.
    low, high : float, optional
        Thresholds on the gradient's magnitude, in the image's values per pixel. A step of height
        ``h`` has a magnitude of about ``0.4 * h / sigma``. By default `high` is passed by a tenth
        of the pixels that are not flat, and lies above the noise. If one is left out, `low` is
        half of `high`.
    channel_axis, spacing, mask, workers
        See docs/conventions.md. The mask's outline is not an edge.

    Returns
    -------
    (rows, columns) bool array

    References
    ----------
    J. Canny, "A computational approach to edge detection", 1986.

    Examples
    --------
    >>> step = np.zeros((3, 6))
    >>> step[:, 3:] = 1
    >>> fs.canny(step).astype(int)
    array([[0, 0, 1, 0, 0, 0],
           [0, 0, 1, 0, 0, 0],
           [0, 0, 1, 0, 0, 0]])
    """
    sigma = number("sigma", sigma, maximum=MAX_SIGMA)
    low = None if low is None else number("low", low)
    high = None if high is None else number("high", high)
    if low is not None and high is not None and low > high:
        raise ValueError(f"low must not be above high, but low={low:g} and high={high:g}")
    workers = resolve_workers(workers)
    checked = as_image(image, channel_axis, spacing, mask)
    if len(checked.shape) != 2:
        raise ValueError(f"canny takes 2-D images, not a volume of {checked.shape}: pass one plane")
    loaded = load_values(without_constant_alpha(checked, workers), workers)

    if high is not None:
        upper = high * loaded.unit
    elif low is not None:
        upper = low * loaded.unit / _LOW_OVER_HIGH
    else:
        upper = _core.canny_threshold(loaded.core, sigma, workers)
    lower = upper * _LOW_OVER_HIGH if low is None else low * loaded.unit
    edges = np.empty(checked.shape, bool)
    _core.canny(loaded.core, sigma, lower, upper, edges.view(np.uint8), workers)
    return edges
