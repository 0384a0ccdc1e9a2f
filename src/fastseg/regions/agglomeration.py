"""Merging regions into a tree, the weakest borders first."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastseg import _core
from fastseg._arrays import Array, Floats, Labels
from fastseg.labels.numbering import numbered_in_order

MERGE = np.dtype([("leaves", np.int32, 2), ("level", np.float32)])
_CAREFUL_SHARE = 0.2  # Of the regions, that merge in one round.


class BorderModel(NamedTuple):
    """See ``BorderModel`` in the core."""

    floors: Floats
    weights: Floats | None

    @classmethod
    def of_means(cls, speck: float) -> BorderModel:
        """A border is as strong as its first cue; half that if one region is of size ``speck``."""
        return cls(np.array([speck], np.float32), None)


class RegionSums(NamedTuple):
    """What is known of regions and their borders, as sums. See ``RegionSums`` in the core."""

    ndim: int
    edges: Labels
    borders: Floats
    sizes: Floats
    descriptors: Floats
    widths: NDArray[np.int64]
    histograms: int

    @classmethod
    def of_strengths(cls, sizes: Floats, edges: Labels, lengths: Array, sums: Array) -> RegionSums:
        """With nothing but a strength, summed along each border."""
        borders = np.stack([lengths, sums], axis=1, dtype=np.float32)
        none = np.empty((len(sizes), 0), np.float32), np.empty(0, np.int64)
        return cls(2, edges, borders, sizes, *none, 0)

    def merges(self, model: BorderModel, share: float = _CAREFUL_SHARE, until: int = 1) -> Array:
        """An array of `MERGE`, by rising level."""
        found = np.frombuffer(_core.agglomerate(self, *model, share, until), MERGE)
        return found[np.argsort(found["level"], kind="stable")]

    def average_levels(self, model: BorderModel, shares: list[float], workers: int) -> Floats:
        """For each edge, the mean level at which it vanishes over a run with each share."""
        levels = np.empty(len(self.edges), np.float32)
        _core.average_levels(self, *model, shares, levels, workers)
        return levels

    def features(self, floors: Floats) -> Floats:
        out = np.empty((len(self.edges), len(floors)), np.float32)
        _core.describe_borders(self, floors, out)
        return out

    def strengths(self, model: BorderModel) -> Floats:
        out = np.empty(len(self.edges), np.float32)
        _core.border_strengths(self, *model, out)
        return out

    def grouped(self, groups: Labels) -> tuple[RegionSums, Labels]:
        """With a region for each group; and the edge that each edge joins, or -1."""
        count, ends = int(groups.max()) + 1, np.sort(groups[self.edges], axis=1)
        apart = ends[:, 0] != ends[:, 1]
        places, pairs = np.full(len(ends), -1, np.int32), ends[:, 0] * np.int64(count) + ends[:, 1]
        keys, places[apart] = np.unique(pairs[apart], return_inverse=True)
        merged = self._replace(
            edges=np.stack(np.divmod(keys, count), axis=1).astype(np.int32),
            borders=sum_rows(self.borders, places, len(keys)),
            sizes=sum_rows(self.sizes[:, None], groups, count)[:, 0],
            descriptors=sum_rows(self.descriptors, groups, count),
        )
        return merged, places


def sum_rows(rows: Floats, groups: Array, count: int) -> Floats:
    sums = np.zeros((count, rows.shape[1]), np.float32)
    if len(rows):
        _core.sum_over_regions(groups.astype(np.int32)[None, None], (1, 1, 1), rows, sums)
    return sums


def meeting_levels(leaves: int, merges: Array, edges: Labels) -> Floats:
    """The level at which the two leaves of each edge come together."""
    levels = np.empty(len(edges), np.float32)
    _core.meeting_levels(leaves, merges.view(np.uint8), edges, levels)
    return levels


def find_parents(leaves: int, merges: Array) -> Labels:
    """The leaves are the first nodes, and each merge makes the next. A root is its own parent."""
    parents = np.empty(leaves + len(merges), np.int32)
    _core.find_parents(leaves, merges.view(np.uint8), parents)
    return parents


def merged_groups(leaves: int, merges: Array) -> Labels:
    """Each leaf's region after all of these merges."""
    return group_leaves(find_parents(leaves, merges), leaves, len(merges))


def group_leaves(parents: Labels, leaves: int, merges: int) -> Labels:
    """Each leaf's region after so many merges, from 0 in the order of their first leaves."""
    nodes = np.arange(leaves + merges, dtype=np.int32)
    tops = np.where(parents[: len(nodes)] < len(nodes), parents[: len(nodes)], nodes)
    while not np.array_equal(higher := tops[tops], tops):
        tops = higher
    return numbered_in_order(tops[:leaves]) - 1 if leaves else tops
