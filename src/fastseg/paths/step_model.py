"""A checked cost array with the steps that cross it, and points on it."""

import copy
import math
from typing import Literal, NamedTuple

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
    core_mask,
    first_position,
    packed,
    three_axes,
)
from fastseg._config import require_memory
from fastseg._inputs import ImageLike, SpacingLike, as_map, require_int32_pixels
from fastseg._offsets import ByOffset, by_offset, neighbor_offsets, tails
from fastseg.paths.path import points_of
from fastseg.paths.points import as_indices

_NEIGHBORS = {2: (4, 8, 16), 3: (6, 18, 26)}
_DEFAULT_NEIGHBORS = {2: 8, 3: 26}
_BYTES_PER_PIXEL = 13

type Charge = Literal["mean", "entered"]


def on_a_wall(name: str, point: Array, hint: str = "") -> ValueError:
    place = tuple(point.tolist())
    return ValueError(f"{name} {place} is on a wall: its cost is infinite, NaN or masked{hint}")


class Steps(NamedTuple):
    """The geometry that turns direction codes into a path."""

    shape: Shape
    spacing: tuple[float, ...]
    neighbors: int


class CostArray(NamedTuple):
    """Floats that are not negative, with NaN or infinity at the walls."""

    values: Array
    spacing: tuple[float, ...]
    found: ValueRange

    @classmethod
    def of(
        cls, cost: ImageLike, spacing: SpacingLike, mask: ArrayLike | None, workers: int
    ) -> CostArray:
        checked = as_map("cost", cost, spacing, mask)
        require_int32_pixels(checked.shape)
        require_memory(_BYTES_PER_PIXEL * math.prod(checked.shape))
        given = checked.pixels[..., 0]
        found = ValueRange.of(core_array(given), core_mask(checked.mask), workers)
        if found.low < 0:
            position = first_position(given < 0, checked.mask)
            raise ValueError(
                f"cost must not be negative, but is {given[position]} at {position}. If that "
                "stands for no data, leave it out with mask="
            )
        is_narrow = given.dtype == np.float32 or (not found.has_fraction and found.high <= 2**24)
        if checked.mask is None and given.dtype.kind == "f":
            return cls(given, checked.spacing, found)
        values = np.full(given.shape, np.inf, np.float32 if is_narrow else np.float64)
        np.copyto(values, given, "unsafe", True if checked.mask is None else checked.mask)
        has_infinity = found.has_infinity or checked.mask is not None
        return cls(values, checked.spacing, found._replace(has_infinity=has_infinity))

    def require_finite_sums(self, factor: float = 1.0) -> None:
        dearest = max(self.found.high, 0) * factor
        if 16 * dearest * self.values.size * max(1, *self.spacing) == math.inf:
            raise ValueError(f"a cost of {dearest:g} could overflow a sum; use infinity for a wall")

    def indices_of(self, name: str, pixels: ArrayLike) -> NDArray[np.int64]:
        """The flat indices of one point, several, or a mask. None may lie on a wall."""
        indices = as_indices(name, pixels, self.values.shape)
        if self.found.has_nan or self.found.has_infinity:
            passable = self.values.flat[indices] < np.inf
            if not passable.all():
                hint = ". Leave such points out, as by `& np.isfinite(cost)`" * (len(indices) > 1)
                raise on_a_wall(name, points_of(indices[~passable][:1], self.values.shape)[0], hint)
        return indices


class CostMap(NamedTuple):
    core: _core.Costs
    array: CostArray
    steps: Steps

    @classmethod
    def of(
        cls,
        array: CostArray,
        neighbors: int | None,
        cut_corners: bool,
        charge: Charge = "mean",
        by_direction: ByOffset | None = None,
        *,
        keep: bool = False,
    ) -> CostMap:
        """With ``keep``, it shares no memory with the caller's arrays."""
        shape, found = array.values.shape, array.found
        count = _DEFAULT_NEIGHBORS[len(shape)] if neighbors is None else neighbors
        count = int(choice(f"neighbors in {len(shape)}-D", count, _NEIGHBORS[len(shape)]))
        entered = choice("charge", charge, ("mean", "entered")) == "entered"
        factors = _Factors.of({} if by_direction is None else by_direction, shape, count)
        array.require_finite_sums(factors.greatest)
        array = array._replace(values=packed(array.values, array.values.dtype))
        if keep:
            array, factors = copy.deepcopy((array, factors))
        least = found.low * factors.least if max(found.low, factors.least) < math.inf else 0.0
        core = _core.Costs(
            core_array(array.values),
            three_axes(array.spacing, 1.0),
            bool(cut_corners),
            found.has_nan or found.has_infinity,
            (least, max(found.high, 0) * factors.greatest),
            entered,
            factors.scales,
            factors.arrays,
        )
        return cls(core, array, Steps(shape, array.spacing, count))


class _Factors(NamedTuple):
    """For each neighbour, a number and perhaps a flat array that multiply the step to it."""

    scales: list[float]
    arrays: list[NDArray[np.float64] | None]
    least: float
    greatest: float  # Of the finite ones.

    @classmethod
    def of(cls, given: ByOffset, shape: Shape, neighbors: int) -> _Factors:
        offsets, scales = neighbor_offsets(neighbors, len(shape)), [1.0] * neighbors
        arrays: list[NDArray[np.float64] | None] = [None] * neighbors
        lows, highs = scales.copy(), scales.copy()
        for offset, value in by_offset("by_direction", given, len(shape)):
            if offset not in offsets:
                raise ValueError(f"by_direction has {offset}, which is no step of the {neighbors}")
            name, k = f"by_direction[{offset}]", offsets.index(offset)
            factor = packed(as_array(name, value), np.float64)
            if factor.shape not in ((), shape):
                raise ValueError(f"{name} must be a number or of shape {shape}, not {factor.shape}")
            used = factor[tails(offset, shape)] if factor.ndim else factor
            lows[k] = float(used.min(initial=np.inf))
            highs[k] = float(used.max(initial=0, where=used < np.inf))
            if not lows[k] >= 0:
                raise ValueError(f"{name} must be at least 0 or infinite, but has {lows[k]}")
            scales[k], arrays[k] = (1.0, factor.ravel()) if factor.ndim else (float(factor), None)
        return cls(scales, arrays, min(lows), max(highs))
