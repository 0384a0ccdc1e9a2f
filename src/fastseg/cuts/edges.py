"""The edges of a general graph, as the user gives them."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastseg._arrays import (
    Array,
    ValueRange,
    as_array,
    core_array,
    first_position,
    packed,
    viewed,
)
from fastseg._inputs import INT32_MAX
from fastseg.cuts.capacities import as_capacities

_MAX_EDGES = INT32_MAX // 2


def split_sparse_matrix(name: str, matrix: Any, nodes: int) -> tuple[Array, Array]:
    """A SciPy matrix's entries as (m, 2) edges and their values, in the order of ``tocoo()``."""
    if matrix.shape != (nodes, nodes):
        raise ValueError(f"{name} as a matrix must be {nodes} x {nodes}, not {matrix.shape}")
    entries = matrix.tocoo()
    return np.stack([entries.row, entries.col], axis=1), entries.data


def as_edges(edges: ArrayLike, nodes: int, workers: int) -> NDArray[np.int32]:
    if np.size(viewed(edges)) == 0:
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
    if count == 0 and np.size(viewed(values)) == 0:
        return np.empty(0, np.int32)
    return as_capacities(name, values, (count,))
