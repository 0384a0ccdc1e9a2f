"""Labels of any values as consecutive numbers."""

import numpy as np
from numpy.typing import NDArray

from fastseg._arrays import Mask


def number_regions(
    labels: NDArray[np.int32], mask: Mask | None
) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """Return the labels that occur, and each pixel's index among them; -1 if it is left out."""
    if mask is not None or labels.min() < -1:
        labels = np.where(
            labels >= 0 if mask is None else mask & (labels >= 0), labels, np.int32(-1)
        )
    top = int(labels.max())
    if top > 4 * labels.size:
        present = np.unique(labels[labels >= 0])
        return present, np.where(labels < 0, -1, np.searchsorted(present, labels)).astype(np.int32)
    occurs = np.zeros(top + 2, bool)  # Label -1 lands on the last entry.
    flat = labels.ravel()
    occurs[flat[0]] = occurs[flat[1:].compress(flat[1:] != flat[:-1])] = True
    present = np.flatnonzero(occurs[:-1]).astype(np.int32)
    if len(present) == top + 1:
        return present, labels
    if len(present) == top and not occurs[0] and not occurs[-1]:
        return present, labels - 1
    rows = np.cumsum(occurs, dtype=np.int32) - 1
    rows[-1] = -1
    return present, rows.take(labels)


def numbered_in_order(parts: NDArray[np.int32]) -> NDArray[np.int32]:
    """From 1 by their first entries, with 0 for -1."""
    flat = parts.reshape(-1)
    runs = flat[np.flatnonzero(flat[1:] != flat[:-1]) + 1]
    present, firsts = np.unique(np.append(flat[0], runs), return_index=True)
    in_order = present[np.argsort(firsts)]
    numbers = np.zeros(present[-1] + 2, np.int32)
    numbers[in_order[in_order >= 0]] = np.arange(np.count_nonzero(present >= 0)) + 1
    return numbers.take(parts)
