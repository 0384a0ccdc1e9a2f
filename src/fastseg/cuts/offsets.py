"""Values on the arcs of a grid, given as a mapping from an offset to an array."""

import numpy as np
from numpy.typing import NDArray

from fastseg._arrays import Array, Mask, Shape
from fastseg._offsets import ByOffset, Offset, by_offset, neighbor_offsets, opposite, tails
from fastseg.cuts.capacities import Bounds, as_capacities, check_capacities

NEIGHBORHOODS = {2: (4, 8), 3: (6, 18, 26)}


def smallest_neighborhood(offsets: set[Offset], ndim: int) -> int | None:
    for count in NEIGHBORHOODS.get(ndim, ()):
        if offsets.issubset(neighbor_offsets(count, ndim)):
            return count
    return None


def valid_arcs(offset: Offset, mask: Mask) -> Mask:
    """For each of `tails`, whether both ends of its arc are in the mask."""
    return mask[tails(offset, mask.shape)] & mask[tails(opposite(offset), mask.shape)]


def as_offset_arrays(
    name: str, given: ByOffset, shape: Shape, mask: Mask | None, symmetric: bool, workers: int
) -> tuple[dict[Offset, Array], Bounds]:
    """Check non-negative values by offset, but for the arcs that leave the grid or the mask."""
    arrays, bounds = {}, Bounds()
    for offset, values in by_offset(name, given, len(shape)):
        if symmetric and opposite(offset) in arrays:
            raise ValueError(
                f"{name} has both {opposite(offset)} and {offset}, which are the same symmetric "
                "arcs. Give one of them"
            )
        label, inside = f"{name}[{offset}]", tails(offset, shape)
        arrays[offset] = array = as_capacities(label, values, shape)
        valid = None if mask is None else valid_arcs(offset, mask)
        origin = tuple([part.start for part in inside])
        bounds |= check_capacities(label, array[inside], valid, workers, origin)
    return arrays, bounds


def as_edge_list(
    arrays: dict[Offset, Array], shape: Shape, mask: Mask | None
) -> tuple[NDArray[np.int32], Array]:
    """The same arcs as (m, 2) flat indices, and their values."""
    numbers = np.arange(np.prod(shape), dtype=np.int32).reshape(shape)
    edges, values = [np.empty((0, 2), np.int32)], [np.empty(0, bool)]
    for offset, array in arrays.items():
        valid = ... if mask is None else valid_arcs(offset, mask)
        ends = [numbers[tails(way, shape)][valid].ravel() for way in (offset, opposite(offset))]
        edges.append(np.stack(ends, axis=1))
        values.append(array[tails(offset, shape)][valid].ravel())
    return np.concatenate(edges), np.concatenate(values)
