"""Max-flow on a general graph."""

from __future__ import annotations

import dataclasses
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastseg import _core
from fastseg._arguments import choice
from fastseg._arrays import Array, ValueRange, as_array, core_array, first_position, packed
from fastseg._config import resolve_workers
from fastseg._inputs import INT32_MAX
from fastseg.cuts.capacities import Bounds, Rounding, as_capacities, check_capacities
from fastseg.cuts.flow import Arcs, Flow, FlowNetwork

Method: TypeAlias = Literal["auto", "bk"]

_MAX_EDGES = INT32_MAX // 2


def is_sparse_matrix(value: Any) -> bool:
    return hasattr(value, "tocoo")


def split_sparse_matrix(name: str, matrix: Any, nodes: int) -> tuple[Array, Array]:
    """A SciPy matrix's entries as (m, 2) edges and their values, in the order of ``tocoo()``."""
    if matrix.shape != (nodes, nodes):
        raise ValueError(f"{name} as a matrix must be {nodes} x {nodes}, not {matrix.shape}")
    entries = matrix.tocoo()
    return np.stack([entries.row, entries.col], axis=1), entries.data


def as_edges(edges: ArrayLike, nodes: int, workers: int) -> NDArray[np.int32]:
    if np.size(edges) == 0:
        return np.empty((0, 2), np.int32)
    array = as_array("edges", edges)
    if array.dtype.kind not in "iu" or array.ndim != 2 or array.shape[1] != 2:
        raise ValueError(
            f"edges must be an (m, 2) array of integers, not {array.dtype} of shape {array.shape}"
        )
    if len(array) > _MAX_EDGES or nodes >= INT32_MAX:
        raise ValueError(f"a graph is limited to {_MAX_EDGES} edges and {INT32_MAX - 1} nodes")
    found = ValueRange.of(core_array(array.ravel("K")), None, workers)
    if found.low < 0 or found.high >= nodes:
        edge, _ = first_position((array < 0) | (array >= nodes))
        raise ValueError(
            f"edges[{edge}] is {array[edge].tolist()}, but the nodes are numbered 0 to {nodes - 1}"
        )
    return packed(array, np.int32)


def per_edge(name: str, values: Any, count: int) -> Array:
    if count == 0 and np.size(values) == 0:
        return np.empty(0, np.int32)
    return as_capacities(name, values, (count,))


class GraphArcs(Arcs):
    """Arcs that are listed one by one."""

    def __init__(
        self,
        nodes: int,
        edges: NDArray[np.int32],
        forward: Array,
        backward: Array | None,
        method: str,
        workers: int,
    ) -> None:
        self.count, self._bk = len(edges), method == "bk"
        self._forward = forward
        self._backward = per_edge("", 0, self.count) if backward is None else backward
        self.bounds = check_capacities("capacities", forward, None, workers)
        if self._backward is not forward:
            reverse = check_capacities("reverse_capacities", self._backward, None, workers)
            self.bounds = Bounds.union((self.bounds, reverse))
        self._graph = _core.Graph(nodes, edges, workers)
        self.degree = self._graph.degree

    def problem(self, source: Array, sink: Array, rounding: Rounding) -> _core.GraphProblem:
        rows = (source.reshape(-1), sink.reshape(-1), self._forward, self._backward)
        from_source, to_sink, forward, backward = map(core_array, rows)
        return _core.GraphProblem(
            self._graph, from_source, to_sink, forward, backward, rounding, self._bk
        )


class _GraphNetwork(FlowNetwork):
    _arcs: GraphArcs

    def __init__(
        self,
        source: ArrayLike,
        sink: ArrayLike,
        edges: Any,
        capacities: ArrayLike | None,
        reverse_capacities: ArrayLike | None,
        method: Method,
        workers: int | None,
        *,
        keep: bool,
    ) -> None:
        choice("method", method, ("auto", "bk"))
        workers = resolve_workers(workers)
        shape = np.shape(source) or np.shape(sink)
        if len(shape) != 1:
            raise ValueError(f"source and sink must have one value a node, not shape {shape}")
        if is_sparse_matrix(edges) != (capacities is None):
            raise ValueError("give either edges and capacities, or a sparse matrix alone as edges")
        if capacities is None:
            edges, capacities = split_sparse_matrix("edges", edges, shape[0])

        def own(array: Array) -> Array:
            return np.array(array) if keep else array

        ends = own(as_edges(edges, shape[0], workers))
        forward = backward = own(per_edge("capacities", capacities, len(ends)))
        if reverse_capacities is not capacities:
            reverse = 0 if reverse_capacities is None else reverse_capacities
            backward = own(per_edge("reverse_capacities", reverse, len(ends)))
        super().__init__(
            own(as_capacities("source", source, shape)),
            own(as_capacities("sink", sink, shape)),
            GraphArcs(shape[0], ends, forward, backward, method, workers),
            None,
            workers,
        )

    def solve(self, *, edge_flows: bool = False) -> Flow:
        """Return the maximum flow, starting from the last one if there is one."""
        with self._lock:
            result = self._solve()
            if not edge_flows:
                return result
            assert self._network
            flows = np.empty(self._arcs.count, np.int64)
            problem = self._arcs.problem(self._source, self._sink, self._rounding)
            problem.edge_flows(self._network, flows, self._workers)
            is_float, scale, *_ = self._rounding
            return dataclasses.replace(result, edge_flows=flows / scale if is_float else flows)


class GraphFlow(_GraphNetwork):
    """Max-flow on a graph that is solved again after its terminals change.

    Takes the arguments of :func:`max_flow`, and copies them. It reuses the flow and the search
    trees (Kohli and Torr 2007), so a small change is quick.

    Examples
    --------
    >>> network = fs.GraphFlow([5, 0], [0, 5], [(0, 1)], [3])
    >>> network.solve().flow
    3
    >>> network.set_terminals([0], source=1, sink=0)
    >>> network.solve().flow
    1
    """

    def __init__(
        self,
        source: ArrayLike,
        sink: ArrayLike,
        edges: Any,
        capacities: ArrayLike | None = None,
        reverse_capacities: ArrayLike | None = None,
        *,
        method: Method = "auto",
        workers: int | None = None,
    ) -> None:
        super().__init__(
            source, sink, edges, capacities, reverse_capacities, method, workers, keep=True
        )


def max_flow(
    source: ArrayLike,
    sink: ArrayLike,
    edges: Any,
    capacities: ArrayLike | None = None,
    reverse_capacities: ArrayLike | None = None,
    *,
    edge_flows: bool = False,
    method: Method = "auto",
    workers: int | None = None,
) -> Flow:
    """Find the maximum flow and the minimum cut of any graph.

    As exact as :func:`grid_max_flow`, which is faster where the graph is a grid.

    Parameters
    ----------
    source, sink : (nodes,) array
        Each node's capacity from the source and to the sink. Infinity is a hard constraint.
    edges : (m, 2) integer array, or SciPy sparse matrix
        Pairs of node numbers. A matrix's entry ``[i, j]`` is the capacity from ``i`` to ``j``, and
        its edges are in the order of ``tocoo()``.
    capacities : (m,) array or scalar
        From each edge's first node to its second. Left out with a matrix.
    reverse_capacities : (m,) array or scalar, optional
        In the other direction; 0 by default.
    edge_flows : bool
        Whether to report the flow along each edge.
    method : {"auto", "bk"}
        "auto" starts with Boykov-Kolmogorov, and goes on with push-relabel if that is slow. "bk"
        keeps to the former. The flow's value and the cut are the same.
    workers : int, optional

    Returns
    -------
    Flow
        With ``.flow``, ``.source_side`` and, on request, ``.edge_flows``.

    Examples
    --------
    >>> cut = fs.max_flow([5, 0, 0], [0, 0, 5], [(0, 1), (1, 2)], [3, 2], edge_flows=True)
    >>> cut.flow, cut.source_side, cut.edge_flows
    (2, array([ True,  True, False]), array([2, 2]))
    """
    network = _GraphNetwork(
        source, sink, edges, capacities, reverse_capacities, method, workers, keep=False
    )
    return network.solve(edge_flows=edge_flows)
