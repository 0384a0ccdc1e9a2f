"""Minimising a Potts energy whose seeds change: over pixels, or over superpixels."""

import numpy as np
from numpy.typing import NDArray

from fastseg._arrays import Array, Mask, Shape
from fastseg._offsets import Offset, opposite, tails
from fastseg.cuts.contrast import HARD
from fastseg.cuts.grid_max_flow import GridFlow, grid_max_flow
from fastseg.cuts.minimize_energy import minimize_energy
from fastseg.cuts.seeds import Seeds


def terminals(costs: NDArray[np.int32], ties: NDArray[np.int8]) -> tuple[Array, Array]:
    """Being cut from the source costs what the second class does, and the reverse."""
    sink, source = costs.copy()
    source[ties == 1] = sink[ties == -1] = HARD
    return source, sink


class PixelLabeler:
    """``costs`` is (labels, pixels). Each call after the first starts from the last one's work."""

    def __init__(
        self,
        costs: NDArray[np.int32],
        weights: dict[Offset, Array],
        shape: Shape,
        mask: Mask | None,
        workers: int,
    ) -> None:
        self._costs, self._weights, self._shape = costs, weights, shape
        self._mask, self._workers = mask, workers
        self._network: GridFlow | None = None
        self._ties = np.empty(0, np.int8)
        self._last: NDArray[np.int32] | None = None

    def classes(self, seeds: Seeds, *, again: bool) -> NDArray[np.int32]:
        """Each pixel's class, arbitrary outside the mask. With ``again``, more calls follow."""
        if len(self._costs) == 2:
            return np.logical_not(self._first_class(seeds, again)).astype(np.int32)
        unary = self._costs.copy()
        unary[:, seeds.pixels] = HARD
        unary[seeds.classes, seeds.pixels] = 0
        start = None if self._last is None else self._last.copy()
        if start is not None:
            start.reshape(-1)[seeds.pixels] = seeds.classes
        labels = minimize_energy(
            unary.reshape(-1, *self._shape),
            1,
            self._weights,
            label_axis=0,
            init=start,
            mask=self._mask,
            workers=self._workers,
        ).labels
        self._last = labels.copy() if again else None
        return labels

    def _first_class(self, seeds: Seeds, again: bool) -> Mask:
        ties = np.zeros(self._costs.shape[1], np.int8)  # 1 to the source, -1 to the sink.
        ties[seeds.pixels] = 1 - 2 * seeds.classes
        network, self._network = self._network, None  # An interrupt leaves none half changed.
        if network:
            changed = np.flatnonzero(ties != self._ties)
            where = np.unravel_index(changed, self._shape)
            network.set_terminals(where, *self._terminals(ties, changed))
        else:
            source, sink = (t.reshape(self._shape) for t in self._terminals(ties, slice(None)))
            mask, workers = self._mask, self._workers
            if not again:
                return grid_max_flow(
                    source, sink, self._weights, mask=mask, workers=workers
                ).source_side
            network = GridFlow(source, sink, self._weights, mask=mask, workers=workers)
        self._ties, self._network = ties, network
        return network.solve().source_side

    def _terminals(self, ties: NDArray[np.int8], pixels: Array | slice) -> tuple[Array, Array]:
        return terminals(self._costs[:, pixels], ties[pixels])


class SuperpixelLabeler:
    """The same energy, over the labellings that are constant on each region."""

    def __init__(
        self,
        costs: NDArray[np.int32],
        weights: dict[Offset, Array],
        regions: NDArray[np.int32],  # From 0, and -1 outside the mask.
        workers: int,
    ) -> None:
        self._costs, self._weights, self._regions, self._workers = costs, weights, regions, workers

    def classes(self, seeds: Seeds, *, again: bool) -> NDArray[np.int32]:
        nodes = self._split_where_seeds_disagree(seeds)
        flat = nodes.reshape(-1)
        unary = np.stack([np.bincount(flat, costs) for costs in self._costs], axis=1)
        unary[flat[seeds.pixels]] = np.inf
        unary[flat[seeds.pixels], seeds.classes] = 0
        edges, weights = self._sum_weights(nodes, len(unary))
        return minimize_energy(unary, 1, weights, edges=edges, workers=self._workers).labels[nodes]

    def _split_where_seeds_disagree(self, seeds: Seeds) -> NDArray[np.intp]:
        """Number the regions from 1. One with seeds of two labels falls apart into its pixels."""
        nodes = np.add(self._regions, 1, dtype=np.intp)
        count, seeded = int(nodes.max()) + 1, nodes.reshape(-1)[seeds.pixels]
        some_class = np.zeros(count, np.int32)
        some_class[seeded] = seeds.classes
        disputed = np.zeros(count, bool)
        disputed[seeded[some_class[seeded] != seeds.classes]] = True
        if disputed.any():
            loose = disputed[nodes]
            nodes[loose] = count + np.arange(np.count_nonzero(loose))
        return nodes

    def _sum_weights(self, nodes: NDArray[np.intp], count: int) -> tuple[Array, Array]:
        pairs, weights = [], []
        for offset, values in self._weights.items():
            here = tails(offset, nodes.shape)
            first, second = nodes[here], nodes[tails(opposite(offset), nodes.shape)]
            crossing = first != second
            first, second = first[crossing], second[crossing]
            pairs.append(np.minimum(first, second) * count + np.maximum(first, second))
            weights.append(values[here][crossing])
        distinct, index = np.unique(np.concatenate(pairs), return_inverse=True)
        valid = distinct >= count  # Node 0 is the outside.
        sums = np.bincount(index, np.concatenate(weights), len(distinct))
        return np.stack(np.divmod(distinct[valid], count), axis=1), sums[valid]
