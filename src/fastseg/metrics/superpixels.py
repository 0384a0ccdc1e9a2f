"""How well superpixels respect the true regions."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from fastseg.metrics.contingency import Truths, contingencies


def achievable_accuracy(
    labels: ArrayLike,
    truths: Truths,
    *,
    mask: ArrayLike | None = None,
    workers: int | None = None,
) -> float:
    """The share of pixels that are right if each superpixel takes its most common true label.

    Parameters
    ----------
    labels : int array
        Every value that is not negative is a region, 0 included.
    truths : int array of the same shape, or a list of them
        With several, as from several people, the result is their mean.
    mask, workers
        See docs/conventions.md.

    Returns
    -------
    float
        Achievable segmentation accuracy, at most 1. It rises with the number of superpixels.

    References
    ----------
    M.-Y. Liu et al., "Entropy rate superpixel segmentation", 2011.

    Examples
    --------
    >>> fs.metrics.achievable_accuracy([[1, 1, 1, 2]], [[5, 5, 7, 7]])
    0.75
    """
    scores = []
    for table in contingencies(labels, truths, mask, workers):
        starts = np.flatnonzero(np.diff(table.region, prepend=-1))
        scores.append(np.maximum.reduceat(table.pixels, starts).sum() / table.pixels.sum())
    return float(np.mean(scores))
