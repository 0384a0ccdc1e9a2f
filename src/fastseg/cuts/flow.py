"""What max-flow on grids and on graphs share: the result, rounding, and solving again."""

import abc
import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastseg import _core
from fastseg._arrays import Array, Mask, Shape, core_array, viewed
from fastseg._threads import Lock
from fastseg.cuts.capacities import (
    Bounds,
    Rounding,
    as_capacities,
    check_capacities,
    choose_rounding,
    safe_ceiling,
)

type Problem = _core.GridProblem | _core.GraphProblem

# Floats are rounded relative to the largest arc. A flow this far below it is found again, finer.
_COARSEST_FLOW = 2.0**-20


@dataclass(frozen=True, eq=False)
class Flow:
    """A maximum flow.

    Attributes
    ----------
    flow : int or float
        Its value, which is also the capacity of the cut. An int if all capacities are integers.
    source_side : bool array, one entry a node
        The nodes that the source still reaches: the smallest minimum cut, which is unique.
    edge_flows : (edges,) array or None
        On request, the net flow along each edge, negative where it runs backward.
    """

    flow: int | float
    source_side: Mask
    edge_flows: Array | None = None


class Arcs(abc.ABC):
    """The checked arcs between the nodes of a network."""

    bounds: Bounds
    degree: int  # The most neighbours that a node has.

    @abc.abstractmethod
    def problem(self, source: Array, sink: Array, rounding: Rounding) -> Problem: ...

    def node_numbers(self, flat_indices: NDArray[np.int64]) -> NDArray[np.int64]:
        """How the core numbers the nodes at these indices of the terminal arrays."""
        return flat_indices

    def arrange(self, per_node: Mask, shape: Shape) -> Mask:
        """Give values in the core's order the terminal arrays' shape."""
        return per_node.reshape(shape)


def _selected(where: Any, shape: Shape) -> NDArray[np.int64]:
    """The flat indices that ``where`` picks, in the shape of the selection."""
    if not isinstance(where, tuple | slice):
        where = np.asarray(where)
        if where.dtype == bool and where.shape == shape:
            return np.flatnonzero(where)
        if where.size == 0:
            return np.empty(0, np.int64)
        if where.dtype.kind not in "iu" or (len(shape) > 1 and where.shape[-1:] != (len(shape),)):
            raise ValueError(
                f"where must be a boolean mask of shape {shape}, integer positions, or a tuple "
                f"of indices; not {where.dtype} of shape {where.shape}"
            )
        if where.min() < 0:
            raise ValueError(f"where must not be negative, but has {where.min()}")
        where = tuple(np.moveaxis(where, -1, 0)) if len(shape) > 1 else where
    try:
        coordinates = [
            np.broadcast_to(axis, shape)[where] for axis in np.indices(shape, sparse=True)
        ]
    except IndexError as error:
        raise ValueError(f"where does not fit the shape {shape}: {error}") from None
    return np.asarray(np.ravel_multi_index(coordinates, shape), np.int64)


def is_final(flow: float, given: Bounds, rounding: Rounding, ceiling: float) -> bool:
    """If not, it is to be found again with a ceiling of twice the flow."""
    if flow == math.inf:
        raise ValueError(
            "the flow is infinite: infinite capacities join the source to the sink"
            if given.has_infinity
            else "the flow is too large for a float64; scale the capacities down"
        )
    rounded = given.has_fraction or rounding.scale != 1
    return not (rounded and 0 < flow < ceiling * _COARSEST_FLOW)


class FlowNetwork:
    """A network that can be solved, given new terminal capacities, and solved again."""

    def __init__(
        self, source: Array, sink: Array, arcs: Arcs, mask: Mask | None, workers: int
    ) -> None:
        self._source, self._sink, self._arcs, self._mask = source, sink, arcs, mask
        self._workers = workers
        self._terminals = self._check_terminals(source, sink, mask)
        self._ceiling = self._safe_ceiling()
        self._rounding = self._choose_rounding()
        self._network: _core.Network | None = None
        self._lock = Lock()

    def solve(self) -> Flow:
        """Return the maximum flow, starting from the last one if there is one."""
        with self._lock:
            return self._solve()

    def set_terminals(self, where: Any, source: ArrayLike, sink: ArrayLike) -> None:
        """Replace the terminal capacities of some nodes.

        Parameters
        ----------
        where : bool array, integer array or tuple
            A mask over the nodes; node numbers, or (n, ndim) points of a grid; or a NumPy index.
        source, sink : scalar or array
            One value for each node selected. With a mask, also an array over all nodes.
        """
        shape = self._source.shape
        nodes = _selected(where, shape)
        if nodes.size == 0:
            return

        def selected_values(name: str, values: ArrayLike) -> Array:
            if np.shape(viewed(values)) == shape != nodes.shape:
                return as_capacities(name, values, shape).take(nodes.ravel())
            return as_capacities(name, values, nodes.shape).ravel()

        source, sink = selected_values("source", source), selected_values("sink", sink)
        nodes = nodes.ravel()
        if self._mask is not None:
            valid = self._mask.flat[nodes]
            nodes, source, sink = nodes[valid], source[valid], sink[valid]
        bounds = self._check_terminals(source, sink, None)
        with self._lock:
            self._replace_terminals(nodes, source, sink, bounds)

    def _check_terminals(self, source: Array, sink: Array, mask: Mask | None) -> Bounds:
        of_source = check_capacities("source", source, mask, self._workers)
        return of_source | check_capacities("sink", sink, mask, self._workers)

    def _safe_ceiling(self) -> float:
        arcs = self._arcs
        return safe_ceiling(arcs.bounds, self._terminals, self._source.size, arcs.degree)

    def _choose_rounding(self) -> Rounding:
        return choose_rounding(self._arcs.bounds, self._terminals, self._arcs.degree, self._ceiling)

    def _solve(self) -> Flow:
        side = np.empty(self._source.size, np.uint8)
        given = self._arcs.bounds | self._terminals
        while True:
            problem = self._arcs.problem(self._source, self._sink, self._rounding)
            # An interrupted network is dropped, and the next call builds a new one.
            network, self._network = self._network, None
            network = network or problem.network(self._workers)
            network.solve(side, self._workers)
            flow = problem.cut_value(side, self._workers)
            self._network = network
            if is_final(flow, given, self._rounding, self._ceiling):
                return Flow(flow, self._arcs.arrange(side.view(bool), self._source.shape))
            self._ceiling, self._network = 2 * flow, None
            self._rounding = self._choose_rounding()

    def _replace_terminals(
        self, nodes: NDArray[np.int64], source: Array, sink: Array, bounds: Bounds
    ) -> None:
        network, self._network = self._network, None
        self._terminals |= bounds
        self._ceiling = self._safe_ceiling()
        rounding, self._rounding = self._rounding, self._choose_rounding()
        wide = np.float64 if self._terminals.is_float else np.int64
        self._source = self._source.astype(wide, "C", copy=False)
        self._sink = self._sink.astype(wide, "C", copy=False)
        changed = nodes if (nodes[1:] > nodes[:-1]).all() else np.unique(nodes)

        def net_capacities() -> Array:
            with np.errstate(invalid="ignore"):
                return np.subtract(self._source.take(changed), self._sink.take(changed))

        before = net_capacities()
        self._source.put(nodes, source)
        self._sink.put(nodes, sink)
        if network and changed.size and rounding[1:] == self._rounding[1:]:
            numbers, after = self._arcs.node_numbers(changed), net_capacities()
            network.change_terminals(numbers, core_array(before), core_array(after), self._rounding)
            self._network = network
