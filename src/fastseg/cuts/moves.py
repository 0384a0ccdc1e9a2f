"""Expansion and swap moves."""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from fastseg import _core
from fastseg._arrays import core_array, core_mask
from fastseg.cuts.binary_energy import submodular_pairs
from fastseg.cuts.capacities import Rounding
from fastseg.cuts.energy import Energy, Labels, Progress
from fastseg.cuts.flow import Problem
from fastseg.cuts.offsets import neighbor_offsets, smallest_neighborhood

# In units of the dearest edge, for each edge at a site: the limit on its unary costs, and the most
# excess that it can hold in a cut.
_UNARY_LIMIT, _EXCESS_LIMIT = 2, 8


def _integer_scales(energy: Energy, table: NDArray[np.float64], degree: int) -> tuple[float, float]:
    """The scales of the weights and of the table. The unary costs take their product."""
    bits = 62 - (_EXCESS_LIMIT * degree).bit_length()
    weight, entry = energy.weight_bounds.largest, float(table.max())
    whole_table = not (table % 1).any()
    whole = whole_table and not (
        energy.weight_bounds.has_fraction or energy.unary_bounds.has_fraction
    )
    if whole and max(weight, 1) * max(entry, 1) < 2**bits:
        return 1.0, 1.0

    def filling(count: int, largest: float) -> float:
        return math.ldexp(1.0, min(count - math.frexp(largest)[1], 500))

    # A table that is exact in a few bits leaves the rest to the weights.
    if entry > 1e-150 and np.isin(table, (0, entry)).all():
        return filling(bits, weight), 1 / entry
    if whole_table and entry < 2 ** (bits // 2):
        return filling(bits - math.frexp(entry)[1], weight), 1.0
    return filling(bits // 2, weight), filling(bits // 2, entry)


def _start(energy: Energy, labels: Labels) -> _core.Moves:
    table = energy.pairwise.astype(np.float64)
    table -= table.min()
    unary, links, workers = energy.unary, energy.links, energy.workers
    if isinstance(links, dict):
        degree = smallest_neighborhood(set(links), len(energy.shape)) or 0
        forward = neighbor_offsets(degree, len(energy.shape))[::2]
        # The core's edges point forward. One that points backward sees the table transposed.
        if not set(links).issubset(forward) and (table != table.T).any():
            links = energy.edge_list
    if not isinstance(links, dict):
        graph = _core.Graph(labels.size, links[0], workers)
        degree = graph.degree
        unary = unary if energy.mask is None else np.where(energy.mask[..., None], unary, 0)
        unary = unary.reshape(labels.size, energy.label_count)

    weight_scale, table_scale = _integer_scales(energy, table, degree)
    rounded_table = np.rint(table * table_scale).astype(np.int64, order="C")
    heaviest = math.ceil(energy.weight_bounds.largest * weight_scale)
    dearest = max(heaviest, 1) * max(int(rounded_table.max()), 1) * max(degree, 1)
    rounding = Rounding(True, weight_scale, heaviest, 0)
    weights: Problem
    if isinstance(links, dict):
        nothing = core_array(np.broadcast_to(np.int32(0), energy.shape))
        offsets = neighbor_offsets(degree, len(energy.shape))
        arrays = [core_array(links[offset]) if offset in links else None for offset in offsets]
        mask = core_mask(energy.mask)
        weights = _core.GridProblem(nothing, nothing, mask, arrays, True, rounding, False)
    else:
        values = core_array(links[1])
        weights = _core.GraphProblem(graph, values, values, values, values, rounding, False)
    return _core.Moves(
        core_array(unary, channels=True),
        weight_scale * table_scale,
        _UNARY_LIMIT * dearest + 1,
        rounded_table,
        _EXCESS_LIMIT * dearest < 2**31,
        weights,
        labels.reshape(-1),
        workers,
    )


def _cycle(
    energy: Energy,
    state: _core.Moves,
    moves: Sequence[Callable[[], int]],
    max_iter: int,
    progress: Progress | None,
) -> Labels:
    """Make the moves in turn, until each has been tried since the last change."""
    labels = np.empty(energy.shape, np.int32)
    settled = 0
    for cycle in range(1, max_iter + 1):
        for move in moves:
            if settled < len(moves):
                settled = 0 if move() else settled + 1
        if progress:
            state.read_labels(labels.reshape(-1))
            progress(cycle, energy.evaluate(labels))
        if settled >= len(moves):
            break
    state.read_labels(labels.reshape(-1))
    return labels


def expand_labels(
    energy: Energy, labels: Labels, max_iter: int, progress: Progress | None
) -> Labels:
    state = _start(energy, labels)
    moves = [functools.partial(state.expand, label) for label in range(energy.label_count)]
    return _cycle(energy, state, moves, max_iter, progress)


def swap_labels(energy: Energy, labels: Labels, max_iter: int, progress: Progress | None) -> Labels:
    if not (allowed := submodular_pairs(energy.pairwise)).all():
        a, b = np.argwhere(~allowed)[0]
        raise ValueError(
            f"method='swap' needs pairwise[a, b] + pairwise[b, a] >= pairwise[a, a] + "
            f"pairwise[b, b], which fails for labels {a} and {b}. Use method='bp' or 'expansion'"
        )
    state = _start(energy, labels)
    # Distant labels go first: near ones would spread shapes that no later swap can remove.
    pairs = sorted(itertools.combinations(range(energy.label_count), 2), key=lambda p: p[0] - p[1])
    moves = [functools.partial(state.swap, a, b) for a, b in pairs]
    return _cycle(energy, state, moves, max_iter, progress)
