"""The pixels that a caller names."""

from typing import TypeGuard

import numpy as np
from numpy.typing import ArrayLike

from fastseg._arrays import Indices, Shape, as_filled, unmasked, viewed
from fastseg.paths.path import points_of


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


def as_indices(name: str, pixels: ArrayLike, shape: Shape) -> Indices:
    """The flat indices of one point, several, or the pixels of a mask."""
    if is_plain_point(pixels, shape):
        return np.array([flat_index(pixels, shape)], np.int64)
    array = as_filled(name, pixels)
    if array.dtype == bool:
        if array.shape != shape or not array.any():
            raise ValueError(f"{name} as a mask must have shape {shape}, and a True in it")
        return np.flatnonzero(array).astype(np.int64, copy=False)
    if unmasked(pixels) is not None:
        raise ValueError(f"{name} has masked coordinates; leave those points out")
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
    return np.asarray(np.ravel_multi_index(tuple(array.T.astype(np.int64)), shape), np.int64)


def as_point(name: str, point: ArrayLike, shape: Shape) -> tuple[int, ...]:
    if is_plain_point(point, shape):
        return point
    indices = as_indices(name, point, shape)
    if len(indices) != 1:
        raise ValueError(f"{name} must be one point, not {len(indices)}")
    return tuple(points_of(indices, shape)[0].tolist())


def has_waypoints(via: ArrayLike | None) -> TypeGuard[ArrayLike]:
    if via is None or not np.size(viewed(via)):
        return False
    if np.asarray(viewed(via)).dtype == bool:
        raise ValueError("via must be points in the order of passing them, not a mask")
    return True
