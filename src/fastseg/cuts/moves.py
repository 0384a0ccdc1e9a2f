"""Expansion and swap moves."""

import dataclasses
import functools
import itertools
import math
import sys
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from fastseg import _core
from fastseg._arguments import Progress
from fastseg._arrays import Labels, core_array
from fastseg._config import require_memory
from fastseg._offsets import neighbor_offsets
from fastseg.cuts.binary_energy import submodular_pairs
from fastseg.cuts.capacities import Rounding
from fastseg.cuts.energy import Energy
from fastseg.cuts.flow import Problem
from fastseg.cuts.grid_max_flow import grid_problem
from fastseg.cuts.offsets import smallest_neighborhood

# In units of the dearest edge, for each edge at a site: the limit on its unary costs, and the most
# excess that it can hold in a cut.
_UNARY_LIMIT, _EXCESS_LIMIT = 2, 10
_WEIGHT_BITS = 60
# Edges this much dearer than any unary cost stand for constraints.
_CONSTRAINT_RATIO = 2.0**20


class _Scales(NamedTuple):
    """How an energy becomes integers."""

    weights: Rounding
    costs: float  # The scale of the unary costs, and of a weight times a table entry.
    dearest_edge: int  # After scaling.
    fits_32_bits: bool


def _affordable(energy: Energy, labels: Labels) -> float:
    """More than any edge costs in a labelling as good as the start, or as a constant one."""
    sites = (
        energy.unary.reshape(-1, energy.label_count)
        if energy.mask is None
        else energy.unary[energy.mask]
    )
    constant = np.full_like(labels, sites.sum(axis=0, dtype=np.float64).argmin())
    known = min(energy.evaluate(labels), energy.evaluate(constant))
    return 2 * (known - float(sites.min(axis=1).sum(dtype=np.float64))) + 1e-9 * abs(known)


def _choose_scales(energy: Energy, labels: Labels, degree: int) -> _Scales:
    """``energy`` has a float table whose least entry is 0."""
    table, heaviest = energy.pairwise, energy.weight_bounds.largest
    entry, room = float(table.max()), _EXCESS_LIMIT * max(degree, 1)
    fractions = energy.weight_bounds.has_fraction or energy.unary_bounds.has_fraction
    whole_edge = math.ceil(max(heaviest, 1)) * math.ceil(max(entry, 1))
    if not (fractions or (table % 1).any()) and room * whole_edge < 2**53:
        return _Scales(
            Rounding(True, 1.0, math.ceil(heaviest), 0), 1.0, whole_edge, room * whole_edge < 2**31
        )

    dearest = min(heaviest * entry, sys.float_info.max)
    if dearest > _CONSTRAINT_RATIO * energy.unary_bounds.largest:
        dearest = min(dearest, _affordable(energy, labels) or dearest)
        heaviest = min(heaviest, dearest / float(table[table > 0].min()))

    def filling(bits: int, largest: float) -> float:
        return math.ldexp(1.0, max(-500, min(bits - math.frexp(largest)[1], 500)))

    bits = 62 - room.bit_length()
    weights = Rounding(True, filling(_WEIGHT_BITS, heaviest), 2**_WEIGHT_BITS, 0)
    return _Scales(weights, filling(bits, dearest), 2**bits, False)


def _on_grid(energy: Energy) -> int | None:
    """The neighbourhood whose implicit arcs can carry the energy, if there is one."""
    if not isinstance(energy.links, dict):
        return None
    degree = smallest_neighborhood(set(energy.links), len(energy.shape))
    forward = neighbor_offsets(degree or 0, len(energy.shape))[::2]
    # The core's edges point forward. One that points backward would see the table transposed.
    symmetric = (energy.pairwise == energy.pairwise.T).all()
    return degree if symmetric or set(energy.links).issubset(forward) else None


def _start(energy: Energy, labels: Labels) -> _core.Moves:
    table = energy.pairwise.astype(np.float64, order="C")
    energy = dataclasses.replace(energy, pairwise=table - table.min())
    unary, shape = energy.unary, energy.shape
    zeros = np.broadcast_to(np.int32(0), shape if len(shape) <= 3 else 1)
    # The weights reach the core as the capacities of a flow problem.
    weights: Problem
    if isinstance(energy.links, dict) and (degree := _on_grid(energy)):
        scales, edge_count = _choose_scales(energy, labels, degree), degree // 2 * labels.size
        arrays = [energy.links.get(offset) for offset in neighbor_offsets(degree, len(shape))]
        weights = grid_problem((zeros, zeros), energy.mask, arrays, True, scales.weights)
    else:
        edges, values = energy.edge_list
        graph = _core.Graph(labels.size, edges, energy.workers)
        degree, edge_count = graph.degree, len(edges)
        scales, forward = _choose_scales(energy, labels, degree), core_array(values)
        no_terminals = core_array(zeros)
        weights = _core.GraphProblem(
            graph, no_terminals, no_terminals, forward, forward, scales.weights, False
        )
        unary = unary if energy.mask is None else np.where(energy.mask[..., None], unary, 0)
        unary = unary.reshape(labels.size, energy.label_count)
    values_each = (labels.size + edge_count) * (energy.label_count + 5)
    require_memory(values_each * (4 if scales.fits_32_bits else 8))
    with np.errstate(over="ignore"):
        scaled_table = np.minimum(energy.pairwise * (scales.costs / scales.weights.scale), 2.0**62)
    return _core.Moves(
        core_array(unary, channels=True),
        scales.costs,
        _UNARY_LIMIT * max(degree, 1) * scales.dearest_edge + 1,
        scaled_table,
        scales.dearest_edge,
        scales.fits_32_bits,
        weights,
        labels.reshape(-1),
        energy.workers,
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
