"""Thinning a gradient to its ridges."""

import math

import numpy as np

from fastseg import _core
from fastseg._arrays import Array, ValueRange, as_array, core_array, packed, three_axes
from fastseg._config import resolve_workers
from fastseg._inputs import as_spacing, steps_of
from fastseg.filters.gradient import Gradient


def _finite_reach(arrays: list[Array], workers: int) -> float:
    ranges = [ValueRange.of(core_array(array), None, workers) for array in arrays]
    if any(found.has_nan or found.has_infinity or found.low == -math.inf for found in ranges):
        raise ValueError("gradient has NaN or infinity; fs.gradient leaves pixels out with mask=")
    return max(max(found.high, -found.low) for found in ranges)


def non_max_suppression(gradient: Gradient, *, workers: int | None = None) -> Array:
    """Keep the magnitude where it peaks along the gradient, and make it 0 elsewhere.

    A pixel is compared with the magnitudes one pixel away on either side, interpolated. Of two that
    tie, the one with the lower index stays.

    Parameters
    ----------
    gradient : Gradient
        From :func:`gradient`, or made of your own components and magnitude.
    workers : int, optional

    Returns
    -------
    array like the magnitude

    Examples
    --------
    >>> fs.non_max_suppression(fs.gradient([[0, 0, 2, 8, 8]], sigma=0))
    array([[0., 0., 4., 0., 0.]], dtype=float32)
    """
    if not isinstance(gradient, Gradient):
        came = type(gradient).__name__
        raise TypeError(f"gradient must be what fs.gradient returns, not a {came}")
    workers, given = resolve_workers(workers), as_array("magnitude", gradient.magnitude)
    components, shape = as_array("components", gradient.components), given.shape
    if len(shape) not in (2, 3) or components.shape != (len(shape), *shape):
        raise ValueError(
            f"gradient must have a 2-D or 3-D magnitude and a component for each axis, not the "
            f"shapes {shape} and {components.shape}"
        )
    spacing = as_spacing(gradient.spacing, len(shape))
    steps = three_axes(steps_of(spacing), 1.0)

    def narrowed(values: Array, parts: list[Array]) -> Array:
        """As float32, of a size whose products stay in range. A power of two changes no result."""
        exponent = math.frexp(_finite_reach(parts, workers))[1]
        fits = values.dtype == np.float32 and -30 < exponent < 56
        return packed(
            values if fits else np.ldexp(np.asarray(values, np.float64), 24 - exponent), np.float32
        )

    magnitude, rows = narrowed(given, [given]), narrowed(components, list(components))
    thinned = np.empty(shape, np.float32)
    flat = magnitude.reshape(-1), rows.reshape(len(shape), -1), thinned.reshape(-1)
    _core.non_max_suppression(three_axes(shape, 1), steps, *flat, workers)
    return thinned if np.may_share_memory(magnitude, given) else given * (thinned > 0)
