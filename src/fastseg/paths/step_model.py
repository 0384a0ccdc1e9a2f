"""A checked cost array with the steps that cross it, and points on it."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastseg import _core
from fastseg._arguments import choice
from fastseg._arrays import (
    Array,
    Shape,
    ValueRange,
    as_array,
    core_array,
    first_position,
    packed,
    three_axes,
)
from fastseg._image import Image
from fastseg._inputs import ImageLike, SpacingLike, as_image

_NEIGHBORS = {2: (4, 8, 16), 3: (6, 18, 26)}
_DEFAULT_NEIGHBORS = {2: 8, 3: 26}


class Steps(NamedTuple):
    """The geometry that turns direction codes into a path."""

    shape: Shape
    spacing: tuple[float, ...]
    neighbors: int


class CostMap(NamedTuple):
    core: _core.Costs
    values: Array
    steps: Steps

    def indices_of(self, name: str, points: NDArray[np.int64]) -> NDArray[np.int64]:
        """The flat indices of checked points, none of which may lie on a wall."""
        indices = np.asarray(np.ravel_multi_index(tuple(points.T), self.steps.shape), np.int64)
        passable = self.values.reshape(-1)[indices] < np.inf
        if not passable.all():
            point = tuple(points[passable.argmin()].tolist())
            raise ValueError(f"{name} {point} is on a wall: its cost is infinite, NaN or masked")
        return indices


def as_cost_map(
    cost: ImageLike,
    neighbors: int | None,
    cut_corners: bool,
    spacing: SpacingLike,
    mask: ArrayLike | None,
    workers: int,
) -> CostMap:
    checked = as_image(cost, "auto" if isinstance(cost, Image) else None, spacing, mask, "cost")
    if checked.channels != 1:
        raise ValueError(f"cost must have one value a pixel, not {checked.channels} channels")
    ndim = len(checked.shape)
    if neighbors is None:
        neighbors = _DEFAULT_NEIGHBORS[ndim]
    neighbors = int(choice(f"neighbors in {ndim}-D", neighbors, _NEIGHBORS[ndim]))

    values = checked.pixels[..., 0]
    exact_float = np.result_type(values.dtype, np.float32)
    if checked.mask is not None:
        values = np.where(checked.mask, values, exact_float.type(np.inf))
    values = packed(values, exact_float)
    array = core_array(values)
    found = ValueRange.of(array, None, workers)
    if found.low < 0:
        position = first_position(values < 0)
        raise ValueError(f"cost must not be negative, but is {values[position]} at {position}")
    if 16 * max(found.high, 0) * values.size * max(1, *checked.spacing) == math.inf:
        raise ValueError(f"a cost of {found.high:g} could overflow a sum; use infinity for a wall")

    has_walls = found.has_nan or found.has_infinity
    core_spacing = three_axes(checked.spacing, 1.0)
    core = _core.Costs(array, core_spacing, neighbors, bool(cut_corners), has_walls, found.low)
    return CostMap(core, values, Steps(checked.shape, checked.spacing, neighbors))


def as_points(name: str, points: ArrayLike, shape: Shape) -> NDArray[np.int64]:
    """Return one point or several as an (n, ndim) array."""
    array = as_array(name, points)
    if array.ndim not in (1, 2) or array.shape[-1] != len(shape) or array.dtype == bool:
        raise ValueError(
            f"{name} must have {len(shape)} coordinates a point, not shape {array.shape}: the cost "
            f"has shape {shape}, with no channels. A mask of sources must be of dtype bool"
        )
    array = array.reshape(-1, len(shape))
    fits = (array >= 0) & (array < shape) & (array == array.round())
    if not fits.all():
        point = tuple(array[fits.all(axis=1).argmin()].tolist())
        raise ValueError(
            f"{name} {point} is not a pixel of an array of shape {shape}. "
            "Coordinates are whole numbers in NumPy's order, row before column"
        )
    return array.astype(np.int64, copy=False)


def as_point(name: str, point: ArrayLike, shape: Shape) -> NDArray[np.int64]:
    """Return exactly one point, as a (1, ndim) array."""
    points = as_points(name, point, shape)
    if len(points) != 1:
        raise ValueError(f"{name} must be one point, not {len(points)}")
    return points
