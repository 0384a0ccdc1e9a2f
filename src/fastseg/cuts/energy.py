"""The energy of a labelling: one checked model, and one evaluator, for every method."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastseg._arguments import integer
from fastseg._arrays import (
    Array,
    Labels,
    Mask,
    Shape,
    ValueRange,
    as_array,
    as_mask,
    both,
    core_array,
    first_position,
    is_sparse,
    unmasked,
)
from fastseg._inputs import as_labels, require_int32_pixels
from fastseg._offsets import Offset, opposite, tails
from fastseg.cuts.capacities import Bounds, check_capacities
from fastseg.cuts.edges import as_edges, per_edge, split_sparse_matrix
from fastseg.cuts.offsets import as_edge_list, as_offset_arrays, smallest_neighborhood, valid_arcs

_MAX_LABELS = 4096
_SLAB_COSTS = 1 << 22  # In one call of NumPy, which Ctrl-C cannot stop.
_MAX_COST = 1e290  # So that sums fit a float64.


@dataclass(frozen=True, eq=False)
class Energy:
    """Sites outside the mask have no edges, and their unary costs are never read."""

    unary: Array  # (*shape, labels)
    pairwise: Array  # (labels, labels)
    # Either the weights by offset on a grid, or (m, 2) flat site numbers and their weights.
    links: dict[Offset, Array] | tuple[NDArray[np.int32], Array]
    mask: Mask | None
    unary_bounds: Bounds
    weight_bounds: Bounds
    workers: int

    @property
    def shape(self) -> Shape:
        return self.unary.shape[:-1]

    @property
    def label_count(self) -> int:
        return len(self.pairwise)

    @property
    def is_float(self) -> bool:
        arrays_are = self.unary_bounds.is_float or self.weight_bounds.is_float
        return arrays_are or self.pairwise.dtype.kind == "f"

    @cached_property
    def edge_list(self) -> tuple[NDArray[np.int32], Array]:
        if isinstance(self.links, dict):
            return as_edge_list(self.links, self.shape, self.mask)
        return self.links

    def cheapest_labels(self) -> Labels:
        labels = np.empty(self.shape, np.int32)
        step = max(1, _SLAB_COSTS // self.unary[0].size)
        for first in range(0, len(labels), step):
            labels[first : first + step] = self.unary[first : first + step].argmin(axis=-1)
        return labels

    def evaluate(self, labels: Labels) -> int | float:
        """In int64 if every cost is an integer and the sum is sure to fit, else in float64."""
        heaviest = self.weight_bounds.largest * float(np.abs(self.pairwise.astype(float)).max())
        arcs = len(self.links) * labels.size if isinstance(self.links, dict) else len(self.links[1])
        fits = labels.size * self.unary_bounds.largest + arcs * heaviest < 2**63
        wide = np.int64 if fits and not self.is_float else np.float64
        table = self.pairwise.astype(wide).ravel()

        def between(tail: Labels, head: Labels, weights: Array, valid: Mask | None = None) -> Any:
            costs = table.take(tail * self.label_count + head)
            weights = weights if valid is None else np.where(valid, weights, 0)
            return np.multiply(costs, weights, out=costs, casting="unsafe").sum()

        labels = labels.reshape(self.shape)
        own = np.take_along_axis(self.unary, labels[..., None], axis=-1)[..., 0]
        total = (own if self.mask is None else own[self.mask]).sum(dtype=wide)
        if isinstance(self.links, dict):
            for offset, weights in self.links.items():
                here, there = tails(offset, self.shape), tails(opposite(offset), self.shape)
                valid = None if self.mask is None else valid_arcs(offset, self.mask)
                total += between(labels[here], labels[there], weights[here], valid)
        else:
            ends = labels.ravel()[self.links[0]]
            total += between(ends[:, 0], ends[:, 1], self.links[1])
        return int(total) if wide is np.int64 else float(total)

    def checked_labels(self, name: str, labels: ArrayLike) -> Labels:
        """A copy of the caller's labels, with 0 outside the mask."""
        given = as_labels(name, labels, self.shape, missing=-1)
        given = given.copy() if self.mask is None else np.where(self.mask, given, np.int32(0))
        if (wrong := (given < 0) | (given >= self.label_count)).any():
            at = first_position(wrong)
            raise ValueError(
                f"{name} must lie in 0 to {self.label_count - 1}, not {given[at]} at {at}"
            )
        return given


def _check_unary(unary: Array, mask: Mask | None, workers: int) -> Bounds:
    values = unary.ravel("K") if mask is None else unary[mask].ravel()
    if values.size == 0:
        return Bounds(is_float=unary.dtype.kind == "f")
    found = ValueRange.of(core_array(values), None, workers)
    if found.has_nan or found.low == -math.inf:
        at = first_position(~(unary > -np.inf).all(axis=-1), mask)
        raise ValueError(f"unary has NaN or -inf at site {at}; leave such sites out with mask=")
    if found.has_infinity:
        hopeless = both((unary == np.inf).all(axis=-1), mask)
        if hopeless is not None and hopeless.any():
            raise ValueError(f"unary forbids every label at site {first_position(hopeless)}")
    largest = max(-found.low, found.high)
    return Bounds(largest, found.has_infinity, found.has_fraction, unary.dtype.kind == "f")


def _as_pairwise(pairwise: ArrayLike, count: int) -> Array:
    table = as_array("pairwise", pairwise)
    if not np.isfinite(table).all():
        raise ValueError("pairwise must be finite; use a large cost to keep two labels apart")
    if table.ndim == 0:
        return np.where(np.eye(count, dtype=bool), np.zeros((), table.dtype), table)
    if table.shape != (count, count):
        raise ValueError(
            f"pairwise must be a scalar or {count} x {count}, as unary has {count} labels along "
            f"label_axis; not {table.shape}"
        )
    return table


def _as_edge_links(
    edges: Any, weights: Any, shape: Shape, mask: Mask | None, workers: int
) -> tuple[tuple[NDArray[np.int32], Array], Bounds]:
    sites = math.prod(shape)
    if is_sparse(edges):
        if weights is not None:
            raise ValueError("a sparse matrix as edges holds the weights; leave weights out")
        edges, weights = split_sparse_matrix("edges", edges, sites)
    ends = as_edges(edges, sites, workers)
    if (loops := ends[:, 0] == ends[:, 1]).any():
        raise ValueError(f"edges[{loops.argmax()}] joins a site to itself; put that cost in unary")
    values = per_edge("weights", 1 if weights is None else weights, len(ends))
    valid = None if mask is None else np.asarray(mask.ravel()[ends].all(axis=1))
    bounds = check_capacities("weights", values, valid, workers)
    return (ends, values) if valid is None else (ends[valid], values[valid]), bounds


def as_energy(
    unary: ArrayLike,
    pairwise: ArrayLike,
    weights: Any,
    edges: Any,
    label_axis: int,
    mask: ArrayLike | None,
    workers: int,
) -> Energy:
    costs = as_array("unary", unary)
    if costs.ndim < 2:
        raise ValueError(f"unary must have a cost for each site and label, not shape {costs.shape}")
    axis = integer("label_axis", label_axis, minimum=-costs.ndim, maximum=costs.ndim - 1)
    costs = np.moveaxis(costs, axis, -1)
    shape, count = costs.shape[:-1], costs.shape[-1]
    require_int32_pixels(shape)
    if count > _MAX_LABELS:
        raise ValueError(f"unary has {count} labels along label_axis; the limit is {_MAX_LABELS}")
    valid = as_mask(mask, shape)
    if (shown := unmasked(unary)) is not None:
        valid = both(valid, np.asarray(shown.all(axis=axis)))

    links: dict[Offset, Array] | tuple[NDArray[np.int32], Array]
    if edges is not None:
        links, bounds = _as_edge_links(edges, weights, shape, valid, workers)
    else:
        if weights is None or np.isscalar(weights) or getattr(weights, "ndim", None) == 0:
            axes = map(tuple, np.eye(len(shape), dtype=int).tolist())
            weights = dict.fromkeys(axes, 1 if weights is None else weights)
        # Opposite offsets are two terms of the energy, which an edge list can hold.
        links, bounds = as_offset_arrays("weights", weights, shape, valid, False, workers)
        doubled = any(opposite(offset) in links for offset in links)
        if doubled or not smallest_neighborhood(set(links), len(shape)):
            links = as_edge_list(links, shape, valid)
    if bounds.has_infinity:
        raise ValueError("weights must be finite; use a large one to tie two sites together")
    table, of_unary = _as_pairwise(pairwise, count), _check_unary(costs, valid, workers)
    if max(of_unary.largest, float(np.abs(table * 1.0).max()) * max(bounds.largest, 1)) > _MAX_COST:
        raise ValueError(f"unary, and pairwise times weights, must be within {_MAX_COST:g}")
    return Energy(costs, table, links, valid, of_unary, bounds, workers)
