"""Merging regions that are small, or like a neighbour."""

import numpy as np
from numpy.typing import NDArray

from fastseg import _core
from fastseg.labels.region_graph import RegionGraph


def merge_regions(
    graph: RegionGraph, alike: float, min_size: int, distinct: float, min_distinct_size: int
) -> NDArray[np.int32]:
    """Return each row's new number.

    Neighbours whose means are within ``alike`` merge. A region below ``min_size`` joins its closest
    neighbour, unless it has ``min_distinct_size`` and that one is farther than ``distinct``.
    """
    rules = {
        "alike": alike,
        "min_size": min_size,
        "distinct": distinct,
        "min_distinct_size": min_distinct_size,
    }
    numbers = np.empty(len(graph.size), np.int32)
    _core.merge_regions(graph.size.copy(), graph.mean.copy(), graph.edges, rules, numbers)
    return numbers
