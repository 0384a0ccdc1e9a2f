"""Max-flow on a general graph."""

import dataclasses
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastseg import _core
from fastseg._arguments import choice
from fastseg._arrays import Array, core_array, is_sparse, viewed
from fastseg._config import resolve_workers
from fastseg.cuts.capacities import Rounding, as_capacities, check_capacities
from fastseg.cuts.edges import as_edges, per_edge, split_sparse_matrix
from fastseg.cuts.flow import Arcs, Flow, FlowNetwork

type Method = Literal["auto", "bk"]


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
        self.count, self.trees_only = len(edges), method == "bk"
        self._forward = forward
        self._backward = per_edge("", 0, self.count) if backward is None else backward
        self.bounds = check_capacities("capacities", forward, None, workers)
        if self._backward is not forward:
            self.bounds |= check_capacities("reverse_capacities", self._backward, None, workers)
        self._graph = _core.Graph(nodes, edges, workers)
        self.degree = self._graph.degree

    def problem(self, source: Array, sink: Array, rounding: Rounding) -> _core.GraphProblem:
        rows = (source.reshape(-1), sink.reshape(-1), self._forward, self._backward)
        from_source, to_sink, forward, backward = map(core_array, rows)
        return _core.GraphProblem(
            self._graph, from_source, to_sink, forward, backward, rounding, self.trees_only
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
        shape = np.shape(viewed(source)) or np.shape(viewed(sink))
        if len(shape) != 1:
            raise ValueError(f"source and sink must have one value a node, not shape {shape}")
        if is_sparse(edges) != (capacities is None):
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
        """Return the maximum flow. It starts from the last one, unless ``edge_flows`` is set."""
        with self._lock:
            if not edge_flows:
                return self._solve()
            # Push-relabel, and any change of terminals, leave excess stranded at nodes. The cut
            # does not mind, but only augmenting paths from nothing make a flow that is conserved.
            usual, self._network, self._arcs.trees_only = self._arcs.trees_only, None, True
            try:
                result, network = self._solve(), self._network
            finally:
                self._network, self._arcs.trees_only = None, usual
            assert network
            flows = np.empty(self._arcs.count, np.int64)
            problem = self._arcs.problem(self._source, self._sink, self._rounding)
            problem.edge_flows(network, flows, self._workers)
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
        Whether to report the flow along each edge, which implies ``method="bk"``.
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
