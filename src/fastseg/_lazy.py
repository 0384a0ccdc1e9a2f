"""Dask arrays. This module needs the `dask` extra."""

from __future__ import annotations

from typing import Any, TypeAlias

import numpy as np

try:
    import dask.array as da
except ImportError as error:
    raise ImportError('this needs Dask: pip install "dask[array,distributed]" zarr') from error

Lazy: TypeAlias = Any  # A Dask array.

_CHUNK_VALUES = 1 << 25


def in_chunks(array: Any) -> Lazy:
    """Of a size that suits a task, and made of whole chunks of the store if it has any."""
    stored = getattr(array, "shards", None) or getattr(array, "chunks", None)
    chunks = da.core.normalize_chunks("auto", array.shape, _CHUNK_VALUES, np.dtype("u1"), stored)
    return da.from_array(array, chunks, name=False, asarray=not np.ma.isMaskedArray(array))
