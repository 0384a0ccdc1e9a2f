"""Checking capacities, and choosing the integers that stand for them."""

import math
import sys
from typing import Any, NamedTuple

import numpy as np

from fastseg._arrays import (
    Array,
    Mask,
    Shape,
    ValueRange,
    as_filled,
    core_array,
    core_mask,
    first_position,
)

# A node may hold its own terminal capacity and as much again from its arcs.
_TERMINAL_BITS = 62


class Bounds(NamedTuple):
    """What the choice of a `Rounding` needs to know of some capacities."""

    largest: float = 0.0  # Finite.
    has_infinity: bool = False
    has_fraction: bool = False
    is_float: bool = False

    def __or__(self, other: Bounds) -> Bounds:
        """Of both together."""
        return Bounds(
            max(self.largest, other.largest),
            self.has_infinity or other.has_infinity,
            self.has_fraction or other.has_fraction,
            self.is_float or other.is_float,
        )


class Rounding(NamedTuple):
    """The core's struct of the same name."""

    is_float: bool
    scale: float
    arc_limit: int
    terminal_limit: int

    @property
    def dtype(self) -> np.dtype[Any]:
        """In which the solvers work."""
        return np.dtype(np.int32 if self.terminal_limit < 2**30 else np.int64)


def as_capacities(name: str, values: Any, shape: Shape) -> Array:
    """View an array of ``shape``, or a scalar, as such an array. Masked entries are 0."""
    array = as_filled(name, values)
    if array.shape == shape:
        return array
    if array.ndim:
        raise ValueError(f"{name} must be a scalar or have shape {shape}, not {array.shape}")
    return np.broadcast_to(array, shape)


def check_capacities(
    name: str, array: Array, mask: Mask | None, workers: int, origin: Shape | None = None
) -> Bounds:
    """Refuse NaN and negative values. ``origin`` is where a slice starts in the caller's array."""
    is_float = array.dtype.kind == "f"
    if array.size == 0:
        return Bounds(is_float=is_float)
    scanned, scanned_mask = array, mask
    if not any(array.strides):
        scanned, scanned_mask = array.flat[:1], None
    elif array.ndim > 3 or array.shape[-1] < 8:
        scanned, scanned_mask = array.ravel(), None if mask is None else mask.ravel()
    found = ValueRange.of(core_array(scanned), core_mask(scanned_mask), workers)
    if found.has_nan or found.low < 0:
        at = first_position(~(array >= 0), mask)
        position = tuple(map(sum, zip(at, origin, strict=True))) if origin else at
        raise ValueError(f"{name} must not be negative or NaN, but is {array[at]} at {position}")
    if found.high >= 2**63 and array.dtype == np.uint64 and int(array.max()) >= 2**63:
        raise ValueError(f"{name} must be below 2**63; use floats for larger values or infinity")
    return Bounds(max(found.high, 0.0), found.has_infinity, found.has_fraction, is_float)


def safe_ceiling(arcs: Bounds, terminals: Bounds, nodes: int, degree: int) -> float:
    """A capacity that arcs can be cut down to without changing the minimum cut."""
    if not arcs.has_infinity:
        return arcs.largest
    every_finite_cut = nodes * (degree * arcs.largest + terminals.largest)
    return min(2 * every_finite_cut + 1, sys.float_info.max)


def choose_rounding(arcs: Bounds, terminals: Bounds, degree: int, ceiling: float) -> Rounding:
    """Whole numbers stay as they are. Others get the finest power-of-two scale that fits."""
    both = arcs | terminals
    bits = _TERMINAL_BITS - (degree + 1).bit_length()
    # A limit must survive conversion to and from float64.
    if not both.has_fraction and (degree + 1) * ceiling < 2**53:
        limit = math.ceil(ceiling)
        return Rounding(both.is_float, 1.0, limit, degree * limit + 1)
    if not both.is_float and ceiling >= 2**bits:
        raise ValueError(
            f"integer capacities between nodes must be below 2**{bits} here, not {ceiling:g}; "
            "use floats for larger values or infinity"
        )
    exponent = min(bits - math.frexp(ceiling)[1], 1023) if both.is_float else 0
    return Rounding(both.is_float, math.ldexp(1.0, exponent), 2**bits, (degree + 1) * 2**bits)
