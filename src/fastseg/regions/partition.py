"""Partitions of a graph with a low normalized cut: found on a coarse version, then refined."""

import heapq
import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fastseg import _core
from fastseg._arrays import Doubles, Labels
from fastseg._threads import IMPORTING
from fastseg.regions.spectral import embed
from fastseg.regions.weighted_graph import Level, WeightedGraph, ancestors, coarsen

_COARSE_NODES, _NODES_PER_PART = 80, 3  # The coarse graph has at least this many.


class Partition(NamedTuple):
    value: float  # The sum over the parts of cut over volume.
    parts: Labels


def _improved(graph: WeightedGraph, count: int, parts: Labels) -> Partition:
    return Partition(_core.improve_cut(graph, count, parts, np.ones(graph.nodes, np.uint8)), parts)


def _by_pivots(vectors: Doubles) -> Labels:
    """Damle, Minden and Ying 2019: turn the axes toward nodes that lie far apart."""
    with IMPORTING:
        import scipy.linalg

    count = vectors.shape[1]
    pivots = scipy.linalg.qr(vectors.T, mode="r", pivoting=True)[1][:count]
    left, _, right = np.linalg.svd(vectors[pivots].T)
    parts: Labels = np.argmax(vectors @ (left @ right), axis=1).astype(np.int32)
    parts[pivots] = np.arange(count)
    return parts


def _by_threshold(graph: WeightedGraph, vector: Doubles) -> Labels:
    """The best split of the nodes in the order of a vector."""
    order = np.argsort(vector, kind="stable")
    ranks = np.argsort(order)
    owners = ranks[graph.owners()]
    signed = np.where(owners < ranks[graph.neighbors], graph.weights, -graph.weights)
    cuts = np.cumsum(np.bincount(owners, signed, graph.nodes))[:-1]
    volumes = graph.volumes[order]
    values = cuts / np.cumsum(volumes)[:-1] + cuts / np.cumsum(volumes[::-1])[-2::-1]
    return np.asarray(ranks > values.argmin(), np.int32)


def _candidates(levels: list[Level], count: int, workers: int) -> Iterator[Labels]:
    graph = levels[0].graph
    vectors = embed(levels, min(graph.nodes - 1, max(count - 1, 2)), workers).vectors
    if count == 2:
        yield from (_by_threshold(graph, vector) for vector in vectors.T)
        return
    constant = np.full((graph.nodes, 1), graph.volumes.sum() ** -0.5)
    vectors = np.hstack([constant, vectors])
    yield _by_pivots(vectors)
    yield _by_pivots(vectors * np.sqrt(graph.volumes)[:, None])


def _components(levels: list[Level], count: int) -> Labels:
    """The largest first. Beyond ``count``, they share the last part."""
    ranks = np.argsort(np.argsort(-levels[-1].graph.volumes, kind="stable"))
    return np.asarray(ranks.clip(max=count - 1).astype(np.int32)[ancestors(levels)])


def partition(graph: WeightedGraph, count: int, workers: int) -> Partition:
    """Into ``count`` parts, none empty. With as many components, none of them is divided."""
    levels = coarsen(graph, workers)
    if count <= levels[-1].graph.nodes:
        return Partition(0.0, _components(levels, count))
    least = min(graph.nodes, max(_COARSE_NODES, _NODES_PER_PART * count))
    depth = sum(level.graph.nodes >= least for level in levels) - 1
    coarse = levels[depth].graph
    value, parts = min(
        (_improved(coarse, count, start) for start in _candidates(levels[depth:], count, workers)),
        key=lambda found: found.value,
    )
    at_border = np.ones(coarse.nodes, np.uint8)
    for finer, groups in reversed(levels[:depth]):
        assert groups is not None
        parts, at_border = parts.take(groups), at_border.take(groups)
        value = _core.improve_cut(finer, count, parts, at_border)
    return Partition(value, parts)


def split_recursively(graph: WeightedGraph, count: int, max_cut: float, workers: int) -> Labels:
    """Halve the part with the cheapest cut, up to ``count`` parts and the limit on a cut."""
    parts, ages = _components(coarsen(graph, workers), count), itertools.count()
    splits: list[tuple[float, int, WeightedGraph, Labels, Labels]] = []

    def offer(piece: WeightedGraph, nodes: Labels) -> None:
        if piece.nodes > 1 and (halves := partition(piece, 2, workers)).value <= max_cut:
            heapq.heappush(splits, (halves.value, next(ages), piece, nodes, halves.parts))

    if (components := int(parts.max()) + 1) < count:
        for piece, nodes in graph.separated(parts):
            offer(piece, nodes)
    for newest in range(components, count):
        if not splits:
            break
        _, _, piece, nodes, sides = heapq.heappop(splits)
        parts[nodes[sides == 1]] = newest
        for inside in (sides == 0, sides == 1) if newest + 1 < count else ():
            kept = np.where(inside, np.cumsum(inside, dtype=np.int32) - 1, np.int32(-1))
            offer(piece.contracted(kept, int(inside.sum()), workers), nodes[inside])
    return parts
