"""The exact minimum of a submodular energy with two labels, by one cut."""

from __future__ import annotations

import numpy as np

from fastseg._arrays import Array
from fastseg.cuts.energy import Energy, Labels
from fastseg.cuts.grid_max_flow import grid_max_flow
from fastseg.cuts.max_flow import max_flow


def submodular_pairs(pairwise: Array) -> Array:
    """For each two labels, whether agreeing on them is no dearer than disagreeing."""
    table = pairwise.astype(np.float64)
    same = np.diag(table)
    slack: Array = table + table.T - same - same[:, None]
    return slack >= -1e-14 * float(np.abs(table).max())


def cut_two_labels(energy: Energy) -> Labels:
    """Label 1 is the source's side, so a tie goes to label 0."""
    (neither, head_only), (tail_only, both) = energy.pairwise.astype(np.float64).tolist()
    apart = max(tail_only + head_only - neither - both, 0) / 2
    # Each edge is `apart` if its ends differ, plus a cost for label 1 at either end.
    end_costs = (tail_only - neither - apart, head_only - neither - apart)
    with np.errstate(invalid="ignore"):  # Sites outside the mask may hold anything.
        gain = np.subtract(energy.unary[..., 0], energy.unary[..., 1], dtype=np.float64, order="C")
    if energy.mask is not None:
        gain[~energy.mask] = 0
    for end, cost in enumerate(end_costs):
        if cost:
            edges, weights = energy.edge_list
            gain -= cost * np.bincount(edges[:, end], weights, gain.size).reshape(gain.shape)
    source, sink = np.maximum(gain, 0), np.maximum(np.negative(gain, out=gain), 0, out=gain)

    def scaled(weights: Array) -> Array:
        with np.errstate(invalid="ignore"):
            return weights if apart == 1 else np.multiply(weights, apart, dtype=np.float64)

    if isinstance(energy.links, dict):
        capacities = {offset: scaled(weights) for offset, weights in energy.links.items()}
        cut = grid_max_flow(source, sink, capacities, mask=energy.mask, workers=energy.workers)
    else:
        edges, capacity = energy.links[0], scaled(energy.links[1])
        cut = max_flow(
            source.ravel(), sink.ravel(), edges, capacity, capacity, workers=energy.workers
        )
    return cut.source_side.reshape(energy.shape).astype(np.int32)
