"""The pixels at which labels change."""

import numpy as np

from fastseg._arrays import Array, Mask


def find_boundaries(labels: Array) -> Mask:
    """Where the next pixel along some axis has another label, and neither is negative."""
    found = np.zeros(labels.shape, bool)
    for axis in range(labels.ndim):
        lines, marks = np.moveaxis(labels, axis, 0), np.moveaxis(found, axis, 0)
        marks[:-1] |= (lines[:-1] != lines[1:]) & (np.minimum(lines[:-1], lines[1:]) >= 0)
    return found
