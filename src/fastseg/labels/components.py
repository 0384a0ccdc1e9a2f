"""Connected components."""

import numpy as np
from numpy.typing import NDArray

from fastseg import _core
from fastseg._arrays import Mask, core_mask, three_axes
from fastseg.labels.borders import find_borders


def label_similar(
    values: NDArray[np.float32],
    distance: float,
    mask: Mask | None,
    workers: int,
    cell: float = np.inf,
) -> NDArray[np.int32]:
    """Number, from 1, the sets of axis neighbours whose ``(*shape, channels)`` values are close.

    No set spans more than ``cell`` in a channel.
    """
    pieces = np.empty(values.shape[:-1], np.int32)
    shape, rows = three_axes(pieces.shape, 1), values.reshape(pieces.size, -1)
    _core.label_similar(shape, rows, distance, cell, core_mask(mask), pieces.reshape(-1), workers)
    return pieces


def keep_anchored_pieces(
    classes: NDArray[np.int32],
    anchors: NDArray[np.int64],
    ruled: Mask,
    mask: Mask | None,
    workers: int,
) -> NDArray[np.int32]:
    """Dissolve the pieces of each ``ruled`` class that hold none of the ``anchors``' flat indices.

    Such a piece takes the class of the settled neighbour with which it has the longest border, or
    -1 if the mask parts it from all.
    """
    pieces = label_similar(classes[..., None].astype(np.float32), 0.0, mask, workers)
    class_of = np.zeros(int(pieces.max()) + 1, np.int32)
    class_of[pieces] = classes
    settled = ~ruled[class_of]
    settled[pieces.reshape(-1)[anchors]] = True

    edges, lengths = find_borders(pieces, len(class_of), (1.0,) * pieces.ndim, workers)
    edges = edges[np.argsort(-lengths, kind="stable")]
    edges = edges[edges[:, 0] > 0]  # Piece 0 is the outside.
    while len(front := edges[settled[edges].sum(axis=1) == 1]):
        giver, taker = np.where(settled[front[:, :1]], front, front[:, ::-1]).T
        taker, longest = np.unique(taker, return_index=True)
        class_of[taker], settled[taker] = class_of[giver[longest]], True
        edges = edges[~settled[edges].all(axis=1)]
    class_of[~settled] = -1
    return class_of[pieces]


def keep_largest_pieces(classes: NDArray[np.int32], workers: int) -> NDArray[np.int32]:
    """Dissolve all but each class's largest piece, if they have a neighbour. -1 is outside."""
    mask = classes >= 0 if classes.min() < 0 else None
    pieces = label_similar(classes[..., None].astype(np.float32), 0.0, mask, workers).reshape(-1)
    if pieces.max() == (count := classes.max() + 1):
        return classes
    starts = np.append(0, np.flatnonzero(pieces[1:] != pieces[:-1]) + 1)
    sizes = np.bincount(pieces[starts], np.diff(starts, append=pieces.size))
    starts = starts[np.argsort(-sizes[pieces[starts]], kind="stable")]
    anchors = starts[np.unique(classes.reshape(-1)[starts], return_index=True)[1]]
    kept = keep_anchored_pieces(classes, anchors, np.ones(count, bool), mask, workers)
    return np.where(kept < 0, classes, kept)
