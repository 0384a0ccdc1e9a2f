"""Separable filters on contiguous float32 arrays, with leading axes for several at once."""

import math
from collections.abc import Sequence

import numpy as np

from fastseg import _core
from fastseg._arrays import Floats, Mask, Shape, three_axes


def gaussian_filter(planes: Floats, sigma: float, steps: Sequence[float], workers: int) -> Floats:
    """Filter the last ``len(steps)`` axes, whose pixels lie that far apart."""
    shape, out = planes.shape[-len(steps) :], np.empty_like(planes)
    rows, filtered = (array.reshape(-1, math.prod(shape)) for array in (planes, out))
    spacing = three_axes(tuple(steps), 1.0)
    _core.gaussian_filter(three_axes(shape, 1), spacing, sigma, rows, filtered, workers)
    return out


def smooth_inside(
    plane: Floats, mask: Mask | None, sigma: float, steps: Sequence[float], workers: int
) -> Floats:
    """Smooth with no weight outside the mask. Values reach a pixel or more beyond it."""
    if mask is None:
        return gaussian_filter(plane, sigma, steps, workers)
    both = np.stack([np.where(mask, plane, 0), mask], dtype=np.float32)
    sums, weights = gaussian_filter(both, sigma, steps, workers)
    return np.asarray(np.divide(sums, np.maximum(weights, 1e-30, out=weights), out=sums))


def count_cells(shape: Shape, cell: Shape) -> Shape:
    return tuple(-(-size // side) for size, side in zip(shape, cell, strict=True))


def shrink(plane: Floats, factors: Shape) -> Floats:
    """The sums over cells of the last axes, which are smaller at the far sides."""
    for axis, factor in enumerate(factors, -len(factors)):
        if factor > 1:
            slices = np.moveaxis(plane, axis, 0)
            sums = slices[::factor].copy("K")
            for first in range(1, factor):
                sums[: len(slices[first::factor])] += slices[first::factor]
            plane = np.moveaxis(sums, 0, axis)
    return np.ascontiguousarray(plane)


def enlarge(small: Floats, factors: Shape, out: Floats, workers: int) -> None:
    """Interpolate linearly between values that each stood for a cell of the last axes."""
    for axis in range(-1, -len(factors) - 1, -1):
        shape = (*small.shape[:axis], *out.shape[axis:])
        large = out if axis == -len(factors) else np.empty(shape, np.float32)
        outer = math.prod(small.shape[:axis])
        before, after = (array.reshape(outer, array.shape[axis], -1) for array in (small, large))
        _core.stretch_rows(before, factors[axis], after, workers)
        small = large


def gaussian_reach(sigma: float) -> int:
    """The radius of the core's filters."""
    return _core.gaussian_radius(sigma)
