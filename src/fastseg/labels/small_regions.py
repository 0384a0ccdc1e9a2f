"""Absorbing small regions into their neighbours."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from fastseg import _core
from fastseg.labels.region_graph import RegionGraph


def absorb_small_regions(graph: RegionGraph, min_size: int) -> NDArray[np.int32]:
    """Merge each small region into its most similar neighbour. Returns each row's new number."""
    numbers = np.empty(len(graph.size), np.int32)
    _core.absorb_small_regions(graph.size.copy(), graph.mean.copy(), graph.edges, min_size, numbers)
    return numbers
