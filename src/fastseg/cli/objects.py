"""Which label of a file stands for the object."""

import numpy as np

from fastseg._arrays import Array, Mask

_WHITE = 200


def find_object(labels: Array) -> Mask:
    """What is white, if anything is; else the least label above 0."""
    if (top := int(labels.max())) >= _WHITE:
        return labels > 0.6 * top
    is_least: Mask = labels == int(np.where(labels > 0, labels, max(top, 1)).min())
    return is_least
