"""Max-flow on a grid."""

import copy
from collections.abc import Iterable
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastseg import _core
from fastseg._arguments import choice
from fastseg._arrays import (
    Array,
    Mask,
    Shape,
    as_mask,
    both,
    core_array,
    core_mask,
    unmasked,
    viewed,
)
from fastseg._config import require_memory, resolve_workers
from fastseg._inputs import require_int32_pixels
from fastseg._offsets import ByOffset, Offset, neighbor_offsets
from fastseg.cuts.capacities import Bounds, Rounding, as_capacities
from fastseg.cuts.flow import Arcs, Flow, FlowNetwork
from fastseg.cuts.max_flow import GraphArcs
from fastseg.cuts.offsets import as_edge_list, as_offset_arrays, smallest_neighborhood

type Method = Literal["auto", "push_relabel", "bk"]

# The core works along rows, so a grid with shorter ones than this is turned on its side.
_NARROW = 32


def grid_problem(
    terminals: Iterable[Array],
    mask: Mask | None,
    arcs: Iterable[Array | None],
    symmetric: bool,
    rounding: Rounding,
    *,
    bk: bool = False,
) -> _core.GridProblem:
    """With an entry of ``arcs`` for each neighbour."""
    source, sink = map(core_array, terminals)
    arrays = [None if array is None else core_array(array) for array in arcs]
    return _core.GridProblem(source, sink, core_mask(mask), arrays, symmetric, rounding, bk)


class _GridArcs(Arcs):
    """Arcs to some of the nearest 8 or 26 neighbours, which need no list."""

    def __init__(
        self,
        arrays: dict[Offset, Array],
        bounds: Bounds,
        shape: Shape,
        mask: Mask | None,
        degree: int,
        *,
        symmetric: bool,
        method: Method,
    ) -> None:
        self.bounds, self.degree = bounds, degree
        self._shape, self._symmetric, self._method = shape, symmetric, method
        self._order = order = list(range(len(shape)))  # Of the axes, in the core.
        if shape[-1] < min(_NARROW, max(shape)):
            longest = shape.index(max(shape))
            order[longest], order[-1] = order[-1], order[longest]
        self._turned_shape = [shape[axis] for axis in order]
        self._mask = None if mask is None else self._turned(mask)
        turned = {
            tuple(offset[axis] for axis in order): self._turned(a) for offset, a in arrays.items()
        }
        self._arrays = [turned.get(offset) for offset in neighbor_offsets(degree, len(shape))]

    def _turned(self, array: Array) -> Array:
        """An exchange of two axes, so also its own inverse."""
        return array.transpose(self._order)

    def problem(self, source: Array, sink: Array, rounding: Rounding) -> _core.GridProblem:
        require_memory(source.size * (self.degree + 2) * rounding.dtype.itemsize)
        terminals, rules = map(self._turned, (source, sink)), (self._symmetric, rounding)
        return grid_problem(terminals, self._mask, self._arrays, *rules, bk=self._method == "bk")

    def node_numbers(self, flat_indices: NDArray[np.int64]) -> NDArray[np.int64]:
        if self._order == sorted(self._order):
            return flat_indices
        points = np.unravel_index(flat_indices, self._shape)
        return np.asarray(
            np.ravel_multi_index([points[a] for a in self._order], self._turned_shape)
        )

    def arrange(self, per_node: Mask, shape: Shape) -> Mask:
        return np.ascontiguousarray(self._turned(per_node.reshape(self._turned_shape)))


def _grid_shape(source: ArrayLike, sink: ArrayLike, capacities: ByOffset) -> Shape:
    others = capacities.values() if hasattr(capacities, "values") else ()
    shape = next(filter(None, (np.shape(viewed(each)) for each in (source, sink, *others))), None)
    if shape is None:
        raise ValueError("source or sink must be an array, which gives the grid its shape")
    return tuple(shape)


def _checked(
    source: ArrayLike,
    sink: ArrayLike,
    capacities: ByOffset,
    symmetric: bool,
    mask: ArrayLike | None,
    method: Method,
    workers: int | None,
    *,
    keep: bool,
) -> tuple[Array, Array, Arcs, Mask | None, int]:
    """The arguments of a `FlowNetwork`. With ``keep``, they share no memory with the caller's."""
    choice("method", method, ("auto", "push_relabel", "bk"))
    workers = resolve_workers(workers)
    shape = _grid_shape(source, sink, capacities)
    require_int32_pixels(shape)
    terminals = as_capacities("source", source, shape), as_capacities("sink", sink, shape)
    valid = as_mask(mask, shape)
    for hidden in filter(np.ndim, (source, sink)):
        valid = both(valid, unmasked(hidden))
    arrays, bounds = as_offset_arrays("capacities", capacities, shape, valid, symmetric, workers)
    if keep:
        terminals = np.array(terminals[0]), np.array(terminals[1])
        valid, arrays = copy.deepcopy((valid, arrays))

    arcs: Arcs
    if degree := smallest_neighborhood(set(arrays), len(shape)):
        arcs = _GridArcs(arrays, bounds, shape, valid, degree, symmetric=symmetric, method=method)
    else:
        if method == "push_relabel":
            raise ValueError("method='push_relabel' takes offsets of -1, 0 or 1 in 2-D or 3-D")
        edges, forward = as_edge_list(arrays, shape, valid)
        arcs = GraphArcs(
            terminals[0].size, edges, forward, forward if symmetric else None, method, workers
        )
        if valid is not None:
            terminals = np.where(valid, terminals[0], 0), np.where(valid, terminals[1], 0)
    return *terminals, arcs, valid, workers


class GridFlow(FlowNetwork):
    """Max-flow on a grid that is solved again, from the last flow, after its terminals change.

    Takes the arguments of :func:`grid_max_flow`, and copies them. ``method="bk"`` also keeps its
    search trees (Kohli and Torr 2007).

    Examples
    --------
    >>> network = fs.GridFlow([[5, 0, 0]], [[0, 0, 5]], {(0, 1): [[3, 2, 0]]})
    >>> network.solve().flow
    2
    >>> network.set_terminals((0, 1), source=0, sink=9)
    >>> network.solve().flow
    3
    """

    def __init__(
        self,
        source: ArrayLike,
        sink: ArrayLike,
        capacities: ByOffset,
        *,
        symmetric: bool = True,
        mask: ArrayLike | None = None,
        method: Method = "auto",
        workers: int | None = None,
    ) -> None:
        super().__init__(
            *_checked(source, sink, capacities, symmetric, mask, method, workers, keep=True)
        )


def grid_max_flow(
    source: ArrayLike,
    sink: ArrayLike,
    capacities: ByOffset,
    *,
    symmetric: bool = True,
    mask: ArrayLike | None = None,
    method: Method = "auto",
    workers: int | None = None,
) -> Flow:
    """Find the maximum flow and the minimum cut of a graph whose nodes are pixels.

    Exact for integers. Floats are rounded once, to about 17 digits of the largest capacity
    between pixels; docs/max-flow.md gives the bound. Time is near-linear on images.

    Parameters
    ----------
    source, sink : array of the grid's shape, or scalar
        Each pixel's capacity from the source and to the sink. Infinity is a hard constraint.
    capacities : mapping from offset to scalar or array
        As in ``{(0, 1): right, (1, 0): down}``. Entry ``p`` is for the arc from ``p`` to
        ``p + offset``; arcs that leave the grid are ignored. Offsets beyond the nearest 8 or 26
        neighbours go through :func:`max_flow`, which is slower.
    symmetric : bool
        Whether each entry also serves the opposite direction.
    mask : bool array, optional
        True where a pixel is part of the graph. The others are on the sink's side.
    method : {"auto", "push_relabel", "bk"}
        Vectorised push-relabel, which is the default, or Boykov-Kolmogorov. The result is the same.
    workers : int, optional

    Returns
    -------
    Flow
        With ``.flow`` and ``.source_side``.

    References
    ----------
    A. Goldberg and R. Tarjan, "A new approach to the maximum-flow problem", 1988.
    Y. Boykov and V. Kolmogorov, "An experimental comparison of min-cut/max-flow algorithms for
    energy minimization in vision", 2004.

    Examples
    --------
    >>> cut = fs.grid_max_flow([[5, 0, 0]], [[0, 0, 5]], {(0, 1): [[3, 2, 0]]})
    >>> cut.flow, cut.source_side
    (2, array([[ True,  True, False]]))
    """
    checked = _checked(source, sink, capacities, symmetric, mask, method, workers, keep=False)
    return FlowNetwork(*checked).solve()
