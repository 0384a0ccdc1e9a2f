"""The cheapest of all cuts of a graph."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from fastseg import _core
from fastseg._arrays import Mask
from fastseg._config import resolve_workers
from fastseg.regions.weighted_graph import ancestors, as_graph, coarsen


@dataclass(frozen=True, eq=False)
class MinimumCut:
    """The cheapest way to part a graph in two.

    Attributes
    ----------
    value : float
        The sum of the affinities between the two sides.
    side : (n,) bool array
        True for the nodes of the smaller side.
    """

    value: float
    side: Mask


def minimum_cut(affinity: Any, *, workers: int | None = None) -> MinimumCut:
    """Divide a graph in two at the least total affinity, exactly and without terminals.

    The cut mostly takes off a single node, since a short border is cheap. :func:`normalized_cut`
    mends that. Time is about O(entries log n) on images, and n times that at worst.

    Parameters
    ----------
    affinity : (n, n) sparse or dense array
        Symmetric and not negative, with ``n`` at least 2.
    workers
        See docs/conventions.md.

    Returns
    -------
    MinimumCut

    References
    ----------
    H. Nagamochi and T. Ibaraki, "Computing edge-connectivity in multigraphs and capacitated
    graphs", 1992.

    Examples
    --------
    >>> fs.minimum_cut([[0, 5, 1], [5, 0, 2], [1, 2, 0]])
    MinimumCut(value=3.0, side=array([False, False,  True]))
    """
    workers, graph = resolve_workers(workers), as_graph(affinity)
    if graph.nodes < 2:
        raise ValueError("affinity must have at least 2 nodes to be cut")
    matrix = graph.sparse()
    graph = as_graph(matrix / 2 + matrix.T / 2)  # The search needs exact symmetry.
    levels = coarsen(graph, workers)
    if (components := levels[-1].graph).nodes > 1:
        value, side = 0.0, ancestors(levels) == components.volumes.argmin()
    else:
        value, holders = np.inf, ancestors(levels[:1])
        while graph.nodes > 1:
            degrees, groups = graph.degrees(), np.empty(graph.nodes, np.int32)
            if degrees.min() < value:
                value, side = float(degrees.min()), holders == degrees.argmin()
            graph = graph.contracted(groups, _core.group_inseparable(graph, value, groups), workers)
            holders = groups[holders]
    return MinimumCut(value, ~side if 2 * np.count_nonzero(side) > len(side) else side)
