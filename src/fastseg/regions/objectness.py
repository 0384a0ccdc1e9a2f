"""How much a box looks as if it held one whole object."""

import math
from typing import NamedTuple

import numpy as np

from fastseg import _core
from fastseg._arrays import Array, Doubles, Floats, Shape
from fastseg.labels.region_graph import region_graph
from fastseg.regions.hierarchy import Hierarchy

_REGIONS = 400
# Of a logistic model, from bench/tune_proposals.py.
WEIGHTS = {
    "enclosed contour over the perimeter": 0.95,
    "share of all contour": 5.20,
    "contour that a larger box would add": 1.21,
    "contour that a smaller box would lose": 0.97,
    "fit to one region": 2.51,
    "weakest side": -0.31,
    "mean side": -0.95,
    "size": -0.74,
    "size squared": -0.13,
    "elongation": 0.25,
    "sides at the image's border": -0.45,
    "bias": -7.19,
}


def core_boxes(boxes: Array) -> Floats:
    """From (n, 2, ndim) corners."""
    ends = np.zeros((2, 3, len(boxes)), np.float32)
    ends[1, 0] = 1
    ends[:, 3 - boxes.shape[2] :] = boxes.transpose(1, 2, 0)
    return ends.reshape(6, -1)


def _surface(sides: Array) -> Array:
    return np.asarray(2 * np.prod(sides, axis=-1) * np.sum(1 / sides, axis=-1))


def _resized(boxes: Array, factor: float) -> Array:
    middles = boxes.mean(axis=1, keepdims=True)
    return np.asarray(middles + factor * (boxes - middles))


class Outlines(NamedTuple):
    """The larger regions of a hierarchy, at all levels, those with most contour first."""

    shape: Shape
    boxes: Array  # (n, 2, ndim)
    weights: Floats  # Its outline's length, times the range of levels for which it lasts.
    strengths: Floats  # The level at which it ends.

    @classmethod
    def of(cls, tree: Hierarchy, workers: int) -> Outlines:
        shape, leaves = tree.leaves.shape, tree.n_leaves
        graph = region_graph(tree.leaves, tree.leaves, channel_axis=None, workers=workers)
        parents, boxes = tree.parents, np.empty((len(tree.parents), 2 * len(shape)), np.int64)
        ranks = np.arange(len(parents))
        if parents[-1] != ranks[-1] or not ((ranks < parents) & (parents <= ranks[-1]))[:-1].all():
            raise ValueError("the hierarchy's parents are not a tree with its root last")
        boxes[:leaves] = graph.box
        _core.gather_boxes(parents, boxes)
        # These are the nodes of the cut into `_REGIONS`, and all above it.
        first = max(leaves, len(parents) - _REGIONS + 1)
        nodes = np.flatnonzero((parents >= first) | (ranks == parents))
        corners = boxes[nodes].reshape(len(nodes), 2, -1)
        strengths = np.where(parents[nodes] == nodes, 0, tree.levels[parents[nodes]])
        lifetimes = (strengths - tree.levels[nodes]).clip(0)
        # A region that the image's border cuts off is less likely a part of an object.
        cut_off = np.sum(corners == [np.zeros(len(shape)), shape], axis=(1, 2))
        weights = lifetimes * _surface(corners[:, 1] - corners[:, 0]) * 0.4**cut_off
        order = np.argsort(-weights, kind="stable")
        return cls(
            shape, corners[order], weights[order].astype("f4"), strengths[order].astype("f4")
        )

    def _measure(self, boxes: Array, workers: int) -> Floats:
        spare, out = -len(self.weights) % 16, np.empty((len(boxes), 8), np.float32)
        regions = np.pad(core_boxes(self.boxes), ((0, 0), (0, spare)), "edge")
        weights, strengths = (np.pad(part, (0, spare)) for part in (self.weights, self.strengths))
        _core.measure_boxes(core_boxes(boxes), regions, weights, strengths, out, workers)
        return out

    def features(self, boxes: Array, workers: int) -> Doubles:
        """A column for each of `WEIGHTS` but the bias."""
        sides, ndim = boxes[:, 1] - boxes[:, 0], len(self.shape)
        all_three = np.concatenate([boxes, _resized(boxes, 1.3), _resized(boxes, 0.8)])
        own, larger, smaller = np.split(self._measure(all_three, workers), 3)
        floor = 0.02 * _surface(sides)
        enclosed, reached = own[:, 0] + floor, own[:, 2:].reshape(-1, 2, 3)[..., -ndim:]
        size = np.log(np.prod(sides, axis=1) / math.prod(self.shape)) * 2 / ndim
        size = size.clip(-7, 0)
        margins = np.stack([boxes[:, 0], self.shape - boxes[:, 1]], axis=1) / self.shape
        columns = (
            np.log(enclosed / _surface(sides)),
            own[:, 0] / max(float(self.weights.sum()), 1e-9),
            np.log((larger[:, 0] + floor) / enclosed),
            np.log(enclosed / (smaller[:, 0] + floor)),
            own[:, 1],
            reached.min(axis=(1, 2)),
            reached.mean(axis=(1, 2)),
            size,
            size**2,
            np.log(sides.max(axis=1) / sides.min(axis=1)),
            np.sum(margins < 0.005, axis=(1, 2)) * 2 / ndim,
        )
        return np.stack(columns, axis=1, dtype=np.float64)

    def scores(self, boxes: Array, workers: int) -> Doubles:
        *weights, bias = WEIGHTS.values()
        odds = np.sum(self.features(boxes, workers) * weights, axis=1) + bias
        return np.asarray(1 / (1 + np.exp(-odds.clip(-500))))
