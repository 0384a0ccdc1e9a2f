"""Boxes that may hold an object, of any class."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastseg import _core
from fastseg._arguments import integer, number
from fastseg._arrays import Array, Doubles, as_corners, viewed
from fastseg._config import resolve_workers
from fastseg._inputs import INT32_MAX, ChannelAxis, CheckedImage, ImageLike, SpacingLike, as_image
from fastseg.filters.row_loader import Color
from fastseg.regions.hierarchy import Hierarchy, hierarchy
from fastseg.regions.leaves import default_scale
from fastseg.regions.objectness import Outlines, core_boxes

# In each round, the best boxes so far are each widened to each of the foremost regions they touch.
_ROUNDS, _BEST, _PARTS = 3, 40, 100
_SHARE_OF_CELLS = 0.25  # Boxes need less detail than outlines.


@dataclass(frozen=True, eq=False)
class Proposals:
    """Boxes, the best first.

    Attributes
    ----------
    boxes : (n, 4) int array
        As (top, left, bottom, right), end exclusive; in a volume, (n, 6).
    scores : (n,) array
        From 0 to 1. They rank boxes, and are not chances.
    """

    boxes: NDArray[np.int64]
    scores: Doubles


def _rough_hierarchy(image: CheckedImage, workers: int, **options: Any) -> Hierarchy:
    scale = default_scale(image, _SHARE_OF_CELLS)
    return hierarchy(image.as_public(), scale=scale, workers=workers, **options)


def _best(boxes: Array, scores: Doubles, count: int, overlap: float) -> Array:
    order = np.argsort(-scores, kind="stable")
    kept = _core.suppress_overlaps(core_boxes(boxes[order]), overlap, count)
    return order[np.frombuffer(kept, np.int64)]


def _unions(boxes: Array, parts: Array) -> Array:
    """Of each box with each part that it touches."""
    first, second = boxes[:, None], parts[None]
    touch = ((first[:, :, 0] <= second[:, :, 1]) & (second[:, :, 0] <= first[:, :, 1])).all(axis=2)
    first, second = (
        one[index] for one, index in zip((boxes, parts), np.nonzero(touch), strict=True)
    )
    ends = np.minimum(first[:, 0], second[:, 0]), np.maximum(first[:, 1], second[:, 1])
    return np.stack(ends, axis=1)


def _not_among(boxes: Array, known: Array) -> Array:
    """Each once."""
    rows = np.concatenate([known, boxes]).reshape(len(known) + len(boxes), -1)
    order = np.lexsort(rows.T)
    firsts = order[np.append(True, np.diff(rows[order], axis=0).any(axis=1))]
    return np.asarray(boxes[firsts[firsts >= len(known)] - len(known)])


def search_boxes(outlines: Outlines, workers: int) -> tuple[Array, Doubles]:
    """The regions' boxes and some of their unions, with scores."""
    boxes = _not_among(outlines.boxes, outlines.boxes[:0])
    scores = outlines.scores(boxes, workers)
    for _ in range(_ROUNDS):
        unions = _unions(boxes[_best(boxes, scores, _BEST, 0.7)], outlines.boxes[:_PARTS])
        if len(fresh := _not_among(unions, boxes)):
            boxes = np.concatenate([boxes, fresh])
            scores = np.concatenate([scores, outlines.scores(fresh, workers)])
    return boxes, scores


def object_proposals(
    image: ImageLike | Hierarchy,
    n: int = 1000,
    *,
    max_overlap: float = 0.75,
    color: Color = "lab",
    value_range: tuple[float, float] | None = None,
    channel_axis: ChannelAxis = "auto",
    spacing: SpacingLike = None,
    mask: ArrayLike | None = None,
    rng: Any = 0,
    workers: int | None = None,
) -> Proposals:
    """Propose boxes that may each hold an object, ranked by :func:`objectness`.

    They are the boxes of the :func:`hierarchy`'s regions, and of groups of those. That takes most
    of the time.

    Parameters
    ----------
    image : array, Image or Hierarchy
        An image is measured on at most 125,000 cells. For small objects, pass a finer hierarchy.
    n : int
        The most boxes to give. A photograph has about 600 distinct ones; a plain picture, few.
    max_overlap : float
        A box is left out if its intersection over union with a better one is above this.
    color, value_range, channel_axis, spacing, mask, rng, workers
        See docs/conventions.md.

    Returns
    -------
    Proposals
        With ``.boxes`` and ``.scores``.

    References
    ----------
    C. L. Zitnick and P. Dollar, "Edge boxes: locating object proposals from edges", 2014.

    Examples
    --------
    >>> fs.object_proposals(np.pad(np.ones((20, 30)), 25), 1).boxes
    array([[25, 25, 45, 55]])
    """
    n = min(integer("n", n, minimum=1), INT32_MAX)
    max_overlap, workers = number("max_overlap", max_overlap, maximum=1), resolve_workers(workers)
    if not isinstance(image, Hierarchy):
        checked = as_image(image, channel_axis, spacing, mask)
        image = _rough_hierarchy(checked, workers, color=color, value_range=value_range, rng=rng)
    elif any(option is not None for option in (mask, spacing, value_range)):
        raise TypeError("mask, spacing and value_range apply to an image; pass them to hierarchy()")
    if image.n_leaves == 0:
        return Proposals(np.empty((0, 2 * image.leaves.ndim), np.int64), np.empty(0))
    boxes, scores = search_boxes(Outlines.of(image, workers), workers)
    kept = _best(boxes, scores, n, max_overlap)
    return Proposals(boxes[kept].reshape(len(kept), -1), scores[kept])


def objectness(
    image: ImageLike | Hierarchy,
    boxes: ArrayLike,
    *,
    channel_axis: ChannelAxis = "auto",
    workers: int | None = None,
) -> Doubles:
    """Score your own boxes, from 0 to 1, as :func:`object_proposals` scores its own.

    A box scores high if it encloses strong, closed contours that reach each of its sides, and a
    larger box would add few.

    Parameters
    ----------
    image : array, Image or Hierarchy
        For other options than the defaults, pass the result of :func:`hierarchy`.
    boxes : (n, 4) array
        As (top, left, bottom, right), end exclusive; in a volume, (n, 6). They are clipped to the
        image, and score 0 if nothing is left.
    channel_axis, workers
        See docs/conventions.md.

    Examples
    --------
    >>> square = np.pad(np.ones((20, 20)), 25)
    >>> fs.objectness(square, [(0, 0, 30, 30), (25, 25, 45, 45)]).argmax().item()
    1
    """
    workers = resolve_workers(workers)
    if np.size(viewed(boxes)) == 0:
        return np.empty(0)
    corners = as_corners("boxes", boxes)
    if not isinstance(tree := image, Hierarchy):
        tree = _rough_hierarchy(as_image(tree, channel_axis, None, None), workers)
    if corners.shape[2] != tree.leaves.ndim:
        raise ValueError(f"boxes must have {2 * tree.leaves.ndim} columns for this image")
    corners, scores = corners.clip(0, tree.leaves.shape), np.zeros(len(corners))
    if tree.n_leaves and (solid := (corners[:, 1] - corners[:, 0] > 1e-3).all(axis=1)).any():
        scores[solid] = Outlines.of(tree, workers).scores(corners[solid], workers)
    return scores
