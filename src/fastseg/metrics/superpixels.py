"""How well superpixels respect the true regions."""

import numpy as np
from numpy.typing import ArrayLike

from fastseg._arguments import number
from fastseg._config import resolve_workers
from fastseg._inputs import SpacingLike, as_spacing, steps_of
from fastseg.labels.boundaries import find_boundaries
from fastseg.labels.distance_transform import distance_to_outside
from fastseg.metrics.contingency import Truths, contingencies, paired_labels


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


def undersegmentation_error(
    labels: ArrayLike,
    truths: Truths,
    *,
    mask: ArrayLike | None = None,
    workers: int | None = None,
) -> float:
    """How much superpixels leak across true borders, as a share of the pixels. 0 is best.

    For each superpixel and true region that overlap, it counts the part inside or the part outside,
    whichever is smaller. The arguments are those of :func:`achievable_accuracy`.

    References
    ----------
    P. Neubert and P. Protzel, "Superpixel benchmark and comparison", 2012.

    Examples
    --------
    >>> fs.metrics.undersegmentation_error([[1, 1, 1, 2]], [[5, 5, 7, 7]])
    0.5
    """
    scores = []
    for table in contingencies(labels, truths, mask, workers):
        outside = table.sizes[table.region] - table.pixels
        scores.append(np.minimum(table.pixels, outside).sum() / table.pixels.sum())
    return float(np.mean(scores))


def boundary_recall(
    labels: ArrayLike,
    truths: Truths,
    tolerance: float = 2,
    *,
    spacing: SpacingLike = None,
    mask: ArrayLike | None = None,
    workers: int | None = None,
) -> float:
    """The share of the true regions' boundary that lies within ``tolerance`` pixels of the labels'.

    A boundary pixel is one whose next neighbour along some axis has another label. With no true
    boundary the result is 1. The other arguments are those of :func:`achievable_accuracy`.

    Examples
    --------
    >>> fs.metrics.boundary_recall([[1, 2, 2, 2, 2, 2]], [[5, 5, 6, 6, 6, 7]], tolerance=1)
    0.5
    """
    tolerance, workers = number("tolerance", tolerance), resolve_workers(workers)
    regions, people = paired_labels(labels, truths, mask)
    if regions.ndim not in (2, 3):
        raise ValueError(f"labels must have 2 or 3 axes, not shape {regions.shape}")
    if regions.max() < 0:
        raise ValueError("labels has no valid pixel")
    steps = steps_of(as_spacing(spacing, regions.ndim))
    near = distance_to_outside(~find_boundaries(regions), steps, workers) <= min(tolerance, 1e30)
    hits = [near[find_boundaries(np.where(regions < 0, -1, truth))] for truth in people]
    return float(np.mean([hit.mean() if hit.size else 1 for hit in hits]))
