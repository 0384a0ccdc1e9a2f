"""The exact minimum of a submodular energy with two labels, by one cut."""

import numpy as np

from fastseg._arrays import Array, Labels
from fastseg._offsets import opposite
from fastseg.cuts.energy import Energy
from fastseg.cuts.grid_max_flow import grid_max_flow
from fastseg.cuts.max_flow import max_flow


def submodular_pairs(pairwise: Array) -> Array:
    """For each two labels, whether agreeing on them is no dearer than disagreeing."""
    table = pairwise.astype(np.float64)
    same = np.diag(table)
    slack: Array = table + table.T - same - same[:, None]
    return slack >= -1e-14 * float(np.abs(table).max())


def _unary_gain(energy: Energy) -> Array:
    """What each site saves by label 1."""
    exact = not energy.unary_bounds.is_float and energy.unary_bounds.largest < 2**62
    first, second = energy.unary[..., 0], energy.unary[..., 1]
    with np.errstate(invalid="ignore"):  # Sites outside the mask may hold anything.
        wide = np.int64 if exact else np.float64
        gain: Array = np.subtract(first, second, dtype=wide, casting="unsafe", order="C")
    if energy.mask is not None:
        gain[~energy.mask] = 0
    return gain


def _scaled(weights: Array, factor: float) -> Array:
    with np.errstate(invalid="ignore"):  # As may arcs that leave the grid.
        return weights if factor == 1 else np.multiply(weights, factor, dtype=np.float64)


def cut_two_labels(energy: Energy) -> Labels:
    """Label 1 is the source's side, so a tie goes to label 0."""
    (neither, head_only), (tail_only, both) = energy.pairwise.astype(np.float64).tolist()
    # An edge is an arc each way, plus a cost for label 1 at each end. The ends take as little as
    # keeps the arcs from being negative, since a huge cost there would swamp the unary ones.
    at_tail = min(max((both - neither) / 2, both - head_only), tail_only - neither)
    forward, backward = tail_only - neither - at_tail, max(head_only - both + at_tail, 0)
    gain = _unary_gain(energy)
    for end, cost in enumerate((at_tail, both - neither - at_tail)):
        if cost:
            edges, weights = energy.edge_list
            gain = gain - cost * np.bincount(edges[:, end], weights, gain.size).reshape(gain.shape)
    source, sink = np.maximum(gain, 0), np.maximum(np.negative(gain, out=gain), 0, out=gain)

    if isinstance(energy.links, dict):
        arcs = {offset: _scaled(weights, forward) for offset, weights in energy.links.items()}
        for offset, weights in energy.links.items() if backward != forward else ():
            at_heads = np.roll(weights, offset, tuple(range(weights.ndim)))
            arcs[opposite(offset)] = _scaled(at_heads, backward)
        cut = grid_max_flow(
            source,
            sink,
            arcs,
            symmetric=backward == forward,
            mask=energy.mask,
            workers=energy.workers,
        )
    else:
        edges, weights = energy.links
        there, back = _scaled(weights, forward), _scaled(weights, backward)
        cut = max_flow(source.ravel(), sink.ravel(), edges, there, back, workers=energy.workers)
    return cut.source_side.reshape(energy.shape).astype(np.int32)
