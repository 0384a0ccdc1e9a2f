"""Dask arrays. This module needs the `dask` extra."""

import math
import uuid
from typing import Any

import numpy as np

try:
    import dask as dask
    import dask.array as da
except ImportError as error:
    raise ImportError('this needs Dask: pip install "dask[array,distributed]" zarr') from error

type Lazy = Any  # A Dask array.

_CHUNK_VALUES = 1 << 25


def _near_cube(shape: tuple[int, ...], stored: tuple[int, ...], most: int) -> tuple[int, ...]:
    """Whole stored chunks, with the shortest side doubled while it fits. That keeps halos small."""
    sides = list(map(min, stored, shape, strict=True))
    while axes := [axis for axis, side in enumerate(sides) if side < shape[axis]]:
        axis = min(axes, key=sides.__getitem__)
        longer = min(2 * sides[axis], shape[axis])
        if math.prod(sides) // sides[axis] * longer > most:
            break
        sides[axis] = longer
    return tuple(sides)


def in_chunks(array: Any, values: int | None = None) -> Lazy:
    """Of about so many values."""
    stored = getattr(array, "shards", None) or getattr(array, "chunks", None) or (1,) * array.ndim
    sides = _near_cube(array.shape, stored, values or _CHUNK_VALUES) if all(array.shape) else -1
    if not isinstance(array, np.ndarray):
        return da.from_array(
            array, sides, name=False, meta=np.empty((0,) * array.ndim, array.dtype)
        )
    # Views, since `from_array` would copy it, and so load a memory map.
    name, chunks = f"array-{uuid.uuid4().hex}", da.core.normalize_chunks(sides, array.shape)
    boxes = zip(np.ndindex(*map(len, chunks)), da.core.slices_from_chunks(chunks), strict=True)
    plain = array if np.ma.isMaskedArray(array) else np.asarray(array)
    return da.Array({(name, *at): plain[box] for at, box in boxes}, name, chunks, meta=plain)
