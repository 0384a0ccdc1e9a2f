"""How well a division into regions agrees with true ones (Arbelaez et al. 2011)."""

import numpy as np
from numpy.typing import ArrayLike

from fastseg._arrays import Array
from fastseg.metrics.contingency import Truths, contingencies


def covering(
    labels: ArrayLike, truths: Truths, *, mask: ArrayLike | None = None, workers: int | None = None
) -> float:
    """The mean, by area, of each true region's best intersection over union with a region.

    Parameters
    ----------
    labels : int array
        Every value that is not negative is a region, 0 included.
    truths : int array of the same shape, or a list of them
        With several, as from several people, all their regions are pooled.
    mask, workers
        See docs/conventions.md.

    Returns
    -------
    float
        From 0 to 1, which is best.

    Examples
    --------
    >>> round(fs.metrics.covering([[1, 1, 1, 2]], [[5, 5, 7, 7]]), 4)
    0.5833
    """
    covered = total = 0.0
    for table in contingencies(labels, truths, mask, workers):
        true_sizes, best = table.true_sizes, np.zeros(table.true_region.max() + 1)
        unions = table.sizes[table.region] + true_sizes[table.true_region] - table.pixels
        np.maximum.at(best, table.true_region, table.pixels / unions)
        covered, total = covered + float(best @ true_sizes), total + float(true_sizes.sum())
    return covered / total


def rand_index(
    labels: ArrayLike, truths: Truths, *, mask: ArrayLike | None = None, workers: int | None = None
) -> float:
    """The share of the pairs of pixels that both put together, or both apart. 1 is best.

    With several truths it is their mean, the probabilistic Rand index. The arguments are those of
    :func:`covering`.

    Examples
    --------
    >>> fs.metrics.rand_index([[1, 1, 1, 2]], [[5, 5, 7, 7]])
    0.5
    """
    scores = []
    for table in contingencies(labels, truths, mask, workers):
        ours, theirs, both = (n @ n for n in (table.sizes, table.true_sizes, table.pixels))
        total = table.pixels.sum()
        scores.append(1 - (ours + theirs - 2 * both) / max(total * (total - 1), 1))
    return float(np.mean(scores))


def variation_of_information(
    labels: ArrayLike, truths: Truths, *, mask: ArrayLike | None = None, workers: int | None = None
) -> float:
    """The bits that each division leaves open about the other, summed. 0 is best.

    With several truths it is their mean. The arguments are those of :func:`covering`.

    Examples
    --------
    >>> fs.metrics.variation_of_information([[1, 1, 1, 1]], [[5, 5, 7, 7]])
    1.0
    """
    scores = []
    for table in contingencies(labels, truths, mask, workers):
        sizes: Array = table.sizes[table.region] * table.true_sizes[table.true_region]
        scores.append(np.average(np.log2(sizes / table.pixels**2), weights=table.pixels))
    return float(np.mean(scores))
