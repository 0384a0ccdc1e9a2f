"""Costs that are low along edges."""

import math

import numpy as np
from numpy.typing import ArrayLike

from fastseg._arguments import number
from fastseg._arrays import Floats
from fastseg._config import require_memory, resolve_workers
from fastseg._inputs import ChannelAxis, ImageLike, SpacingLike, as_image
from fastseg._sampling import sample_indices
from fastseg.filters.gradient import MAX_SIGMA, gradient_magnitude
from fastseg.filters.row_loader import Color, load_colors
from fastseg.filters.statistics import quantile

# Chosen on the outlines of the GrabCut photographs.
_FLOOR = 0.1  # What the strongest edge still costs, of flat ground's 1.
_TYPICAL_RANK, _EDGE_SHARE = 0.8, 0.15


def edge_cost(
    image: ImageLike,
    sigma: float = 1.0,
    *,
    color: Color = "lab",
    value_range: tuple[float, float] | None = None,
    channel_axis: ChannelAxis = "auto",
    spacing: SpacingLike = None,
    mask: ArrayLike | None = None,
    workers: int | None = None,
) -> Floats:
    """Make a cost array in which paths follow edges.

    It falls from 1 on flat ground toward 0.1 as the gradient's magnitude grows, and is half way at
    a magnitude that a fifth of the pixels pass.

    Parameters
    ----------
    image : array or Image
    sigma : float
        Of the gradient, in pixels.
    color, value_range, channel_axis, spacing, mask, workers
        See docs/conventions.md.

    Returns
    -------
    float32 array of the image's spatial shape
        Infinite outside the mask.

    Examples
    --------
    >>> fs.edge_cost([[0, 0, 0, 0, 5, 10, 10, 10, 10]]).argmin().item()
    4
    """
    sigma = number("sigma", sigma, maximum=MAX_SIGMA)
    workers, checked = resolve_workers(workers), as_image(image, channel_axis, spacing, mask)
    require_memory(4 * math.prod(checked.shape))
    costs = gradient_magnitude(load_colors(checked, color, value_range, workers), sigma, workers)
    sample = costs.ravel()[sample_indices(costs.size, checked.mask, 1 << 14)]
    sloping = sample[sample > 0] if np.count_nonzero(sample) >= 64 else costs[costs > 0]
    # In a drawing, most pixels are flat, and all others are on edges.
    of_edges = _EDGE_SHARE * quantile(sloping, _TYPICAL_RANK)
    typical = max(quantile(sample, _TYPICAL_RANK), of_edges) or 1.0
    costs += typical
    np.divide((1 - _FLOOR) * typical, costs, out=costs)
    costs += _FLOOR
    if checked.mask is not None:
        costs[~checked.mask] = np.inf
    return costs
