"""The pixels that a caller names."""

from __future__ import annotations

from typing import TypeGuard

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastseg._arrays import Shape, as_array


def is_plain_point(point: object, shape: Shape) -> TypeGuard[tuple[int, ...]]:
    """Whether it is a tuple of ints that names a pixel, which spares the checks of an array."""
    return (
        type(point) is tuple
        and len(point) == len(shape)
        and all(type(i) is int and 0 <= i < size for i, size in zip(point, shape, strict=True))
    )


def flat_index(point: tuple[int, ...], shape: Shape) -> int:
    index = 0
    for place, size in zip(point, shape, strict=True):
        index = index * size + place
    return index


def as_points(name: str, points: ArrayLike, shape: Shape) -> NDArray[np.int64]:
    """Return one point, several, or the pixels of a mask, as an (n, ndim) array."""
    array = as_array(name, points)
    if array.dtype == bool:
        if array.shape != shape or not array.any():
            raise ValueError(f"{name} as a mask must have shape {shape}, and a True in it")
        return np.argwhere(array).astype(np.int64, copy=False)
    if array.ndim not in (1, 2) or array.shape[-1] != len(shape):
        raise ValueError(
            f"{name} must have {len(shape)} coordinates a point, not shape {array.shape}: the cost "
            f"has shape {shape}, with no channels. A mask must be of dtype bool"
        )
    array = array.reshape(-1, len(shape))
    fits = (array >= 0) & (array < shape) & (array == array.round())
    if not fits.all():
        point = tuple(array[fits.all(axis=1).argmin()].tolist())
        raise ValueError(
            f"{name} {point} is not a pixel of an array of shape {shape}. "
            "Coordinates are whole numbers in NumPy's order, row before column"
        )
    return array.astype(np.int64, copy=False)


def as_point(name: str, point: ArrayLike, shape: Shape) -> tuple[int, ...]:
    if is_plain_point(point, shape):
        return point
    points = as_points(name, point, shape)
    if len(points) != 1:
        raise ValueError(f"{name} must be one point, not {len(points)}")
    return tuple(points[0].tolist())
