"""How well masks and boxes overlap true ones."""

import numpy as np
from numpy.typing import ArrayLike

from fastseg._arguments import number
from fastseg._arrays import as_array, as_binary, as_corners, as_mask, both, unmasked, viewed


def _areas(found: ArrayLike, truth: ArrayLike, mask: ArrayLike | None) -> tuple[int, int]:
    """Of the intersection, and of the two together."""
    first, second = as_array("found", found), as_array("truth", truth)
    if first.shape != second.shape:
        raise ValueError(
            f"found and truth must have one shape, not {first.shape} and {second.shape}"
        )
    valid = both(as_mask(mask, first.shape), both(unmasked(found), unmasked(truth)))
    first, second = as_binary("found", first, valid), as_binary("truth", second, valid)
    common, *each = (int(np.count_nonzero(where)) for where in (first & second, first, second))
    return common, sum(each)


def iou(found: ArrayLike, truth: ArrayLike, *, mask: ArrayLike | None = None) -> float:
    """The intersection over union, or Jaccard index, of two masks; 1 if both are empty.

    Parameters
    ----------
    found, truth : bool arrays of one shape
        Or arrays of 0 and one other value.
    mask : bool array, optional
        True at the pixels that count.

    Examples
    --------
    >>> fs.metrics.iou([[1, 1, 1, 0]], [[0, 1, 1, 1]])
    0.5
    """
    common, total = _areas(found, truth, mask)
    return common / (total - common) if total else 1.0


def dice(found: ArrayLike, truth: ArrayLike, *, mask: ArrayLike | None = None) -> float:
    """The intersection of two masks over their mean area; 1 if both are empty. As :func:`iou`.

    Examples
    --------
    >>> fs.metrics.dice([[1, 1, 1, 0]], [[0, 0, 1, 0]])
    0.5
    """
    common, total = _areas(found, truth, mask)
    return 2 * common / total if total else 1.0


def box_recall(boxes: ArrayLike, truths: ArrayLike, threshold: float = 0.7) -> float:
    """The share of the true boxes that some box overlaps by an IoU of at least ``threshold``.

    Parameters
    ----------
    boxes, truths : (n, 4) arrays
        As (top, left, bottom, right), end exclusive; in a volume, (n, 6).
    threshold : float

    Examples
    --------
    >>> fs.metrics.box_recall([(0, 0, 10, 8)], [(0, 0, 10, 10), (20, 20, 30, 30)])
    0.5
    """
    threshold, wanted = (
        number("threshold", threshold, positive=True, maximum=1),
        as_corners("truths", truths),
    )
    if np.size(viewed(boxes)) == 0:
        return 0.0
    given = as_corners("boxes", boxes)
    if given.shape[2] != wanted.shape[2]:
        raise ValueError("boxes and truths must have the same number of columns")
    areas, hits = np.prod(given[:, 1] - given[:, 0], axis=1), 0
    for first, last in wanted:
        sides = np.minimum(given[:, 1], last) - np.maximum(given[:, 0], first)
        common = np.prod(sides.clip(0), axis=1)
        union = areas + np.prod(last - first) - common
        hits += bool((common[common > 0] / union[common > 0] >= threshold).any())
    return hits / len(wanted)
