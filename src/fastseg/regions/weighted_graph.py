"""A graph of affinities as the core sees it, and its coarser versions."""

import itertools
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from fastseg import _core
from fastseg._arrays import Doubles, Labels, as_array, is_sparse, packed
from fastseg._inputs import INT32_MAX
from fastseg._threads import IMPORTING

type SparseArray = Any  # SciPy has no type information, and is imported on first use.

_ASYMMETRY = 1e-5  # Of a node's volume. float32 sums may leave this much.


def or_one(volumes: Doubles) -> Doubles:
    """A node with no affinity at all has the volume 1."""
    volumes[volumes == 0] = 1
    return volumes


class WeightedGraph(NamedTuple):
    """Compressed sparse rows, without loops or zeros. A loop counts in its node's volume."""

    starts: Labels
    neighbors: Labels
    weights: Doubles
    volumes: Doubles

    @classmethod
    def of_edges(
        cls, edges: Labels, weights: Doubles, volumes: Doubles | None = None, nodes: int = 0
    ) -> WeightedGraph:
        """From distinct pairs. Without volumes, there are so many nodes and no loops."""
        nodes, owners = nodes if volumes is None else len(volumes), edges.T.ravel()
        order, both = np.lexsort((others := edges.T[::-1].ravel(), owners)), np.tile(weights, 2)
        starts = np.cumsum(np.bincount(owners + 1, minlength=nodes + 1), dtype=np.int32)
        if volumes is None:
            volumes = or_one(np.bincount(owners, both, nodes).astype(np.float64))
        return cls(starts, others[order], both[order], volumes)

    @property
    def nodes(self) -> int:
        return len(self.volumes)

    def scaled(self, exponent: int) -> WeightedGraph:
        """By a power of two, which keeps the inverses of extreme volumes finite."""
        weights, volumes = np.ldexp(self.weights, exponent), np.ldexp(self.volumes, exponent)
        return self._replace(weights=weights, volumes=volumes)

    def owners(self) -> Labels:
        """The node in whose row each entry stands."""
        return np.repeat(np.arange(self.nodes, dtype=np.int32), np.diff(self.starts))

    def degrees(self) -> Doubles:
        return np.bincount(self.owners(), self.weights, self.nodes).astype(np.float64)

    def dense(self) -> Doubles:
        matrix = np.zeros((self.nodes, self.nodes))
        matrix[self.owners(), self.neighbors] = self.weights
        return matrix

    def sparse(self) -> SparseArray:
        with IMPORTING:
            import scipy.sparse

        arrays = self.weights, self.neighbors, self.starts
        return scipy.sparse.csr_array(arrays, (self.nodes, self.nodes))

    def contracted(self, groups: Labels, count: int, workers: int) -> WeightedGraph:
        """With a node for each group, and without the nodes of group -1."""
        starts, volumes = np.empty(count + 1, np.int32), np.empty(count)
        # Pages that are never written cost nothing.
        neighbors, weights = np.empty_like(self.neighbors), np.empty_like(self.weights)
        _core.contract(self, groups, starts, neighbors, weights, volumes, workers)
        return WeightedGraph(starts, neighbors[: starts[-1]], weights[: starts[-1]], volumes)

    def separated(self, parts: Labels) -> Iterator[tuple[WeightedGraph, Labels]]:
        """The graph and the nodes of each of some parts that no edge joins."""
        order = np.argsort(parts, kind="stable").astype(np.int32)
        matrix = self.sparse()[order][:, order] if parts.any() else self.sparse()
        starts, neighbors = packed(matrix.indptr, np.int32), packed(matrix.indices, np.int32)
        for first, last in itertools.pairwise([0, *np.cumsum(np.bincount(parts)).tolist()]):
            entries, nodes = slice(starts[first], starts[last]), order[first:last]
            rows = starts[first : last + 1] - starts[first], neighbors[entries] - first
            yield WeightedGraph(*rows, matrix.data[entries], self.volumes[nodes]), nodes


class Level(NamedTuple):
    graph: WeightedGraph
    groups: Labels | None  # Each node's in the next level.


def coarsen(graph: WeightedGraph, workers: int) -> list[Level]:
    """Ever smaller graphs. The last has no edge, and so a node for each connected component."""
    levels = []
    while len(graph.weights):
        groups = np.empty(graph.nodes, np.int32)
        count = _core.group_nodes(graph, groups, workers)
        levels.append(Level(graph, groups))
        graph = graph.contracted(groups, count, workers)
    return [*levels, Level(graph, None)]


def ancestors(levels: list[Level]) -> Labels:
    """For each node of the first level, the one that holds it in the last."""
    holders = np.arange(levels[-1].graph.nodes, dtype=np.int32)
    for level in reversed(levels[:-1]):
        holders = holders[level.groups]
    return holders


def _require_symmetry(graph: WeightedGraph) -> None:
    """Any difference between the two triangles shows in the products with a random vector."""
    matrix, probe = graph.sparse(), np.random.default_rng(0).uniform(-1, 1, graph.nodes)
    if (wrong := np.abs(matrix @ probe - probe @ matrix) > _ASYMMETRY * graph.volumes).any():
        raise ValueError(
            f"affinity must be symmetric, but row {wrong.argmax()} differs from its column. "
            "Pass (affinity + affinity.T) / 2"
        )


def as_graph(affinity: Any) -> WeightedGraph:
    """Check a sparse or dense matrix of affinities. It is copied only if it must be."""
    with IMPORTING:
        import scipy.sparse

    given = affinity if is_sparse(affinity) else as_array("affinity", affinity)
    if given.ndim != 2 or given.shape[0] != given.shape[1] or given.shape[0] == 0:
        raise ValueError(f"affinity must be a square matrix, not of shape {given.shape}")
    if given.dtype.kind not in "buif":
        raise TypeError(f"affinity must hold real numbers, not dtype {given.dtype}")
    matrix = scipy.sparse.csr_array(given.astype(np.float64, copy=False))
    matrix.check_format()
    if max(matrix.nnz, matrix.shape[0]) > INT32_MAX:
        raise ValueError(f"affinity is above the limit of {INT32_MAX} entries or rows")
    if not matrix.has_canonical_format:
        matrix = matrix.copy()
        matrix.sum_duplicates()
    with np.errstate(over="ignore", invalid="ignore"):
        volumes, least = matrix @ np.ones(matrix.shape[0]), matrix.data.min(initial=1)
        if not (least >= 0 and volumes.sum() < np.inf):
            fault = f"sums to {volumes.sum()}" if least >= 0 else f"has {least}"
            raise ValueError(f"affinity must be finite and at least 0, but {fault}")
    if (loops := matrix.diagonal()).any() or least == 0:
        matrix = matrix - scipy.sparse.diags_array(loops)  # This also drops the zeros.
    starts, neighbors = (packed(part, np.int32) for part in (matrix.indptr, matrix.indices))
    graph = WeightedGraph(starts, neighbors, packed(matrix.data, np.float64), or_one(volumes))
    _require_symmetry(graph)
    return graph
