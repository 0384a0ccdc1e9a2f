"""Which label of a file stands for the object."""

from __future__ import annotations

import numpy as np

from fastseg._arrays import Array, Mask

_WHITE = 200


def find_object(labels: Array) -> Mask:
    """What is white, if anything is; else the least label above 0."""
    if (top := labels.max()) >= _WHITE:
        return np.asarray(labels > 0.6 * top)
    return np.asarray(labels == labels.min(where=labels > 0, initial=max(top, 1)))
