"""Which regions touch, and along how much border."""

import math

import numpy as np
from numpy.typing import NDArray

from fastseg import _core
from fastseg._arrays import three_axes

LABEL_PAIR = np.dtype([("labels", np.int32, 2), ("amount", np.float64)])


def face_sizes(spacing: tuple[float, ...]) -> tuple[float, ...]:
    """The length, or the area, of a pixel's side across each of three axes."""
    return three_axes(tuple(math.prod(spacing) / step for step in spacing))


def find_borders(
    rows: NDArray[np.int32], count: int, spacing: tuple[float, ...], workers: int
) -> tuple[NDArray[np.int32], NDArray[np.float64]]:
    """The sorted pairs of regions that touch, and the lengths of their borders."""
    faces = face_sizes(spacing)
    raw = _core.find_borders(three_axes(rows.shape, 1), rows.reshape(-1), count, faces, workers)
    borders = np.frombuffer(raw, LABEL_PAIR)
    return borders["labels"].copy(), borders["amount"].copy()
