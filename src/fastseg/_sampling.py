"""The fixed sample of pixels that defaults are made from."""

import functools

import numpy as np
from numpy.typing import NDArray

from fastseg._arrays import Mask

SAMPLE_SIZE = 4096


@functools.lru_cache(maxsize=8)
def _jittered_range(count: int) -> NDArray[np.float64]:
    steps = np.arange(count)
    return np.asarray(steps + np.modf(steps * 0.6180339887498949)[0])


def _nth_true(mask: Mask, ranks: NDArray[np.int64]) -> NDArray[np.int64]:
    """``np.flatnonzero(mask)[ranks]``, by counting 64 pixels at a time."""
    packed_bits = np.packbits(mask, axis=None)
    words = np.pad(packed_bits, (0, -len(packed_bits) % 8)).view(np.uint64)
    ends = np.cumsum(np.bitwise_count(words), dtype=np.int64)
    holders = ends.searchsorted(ranks, "right")
    within = np.unpackbits(words[holders].view(np.uint8)).reshape(-1, 64).cumsum(1, np.int8)
    wanted = ranks - ends[holders] + within[:, -1]
    return np.asarray(64 * holders + (within > wanted[:, None].astype(np.int8)).argmax(axis=1))


def sample_indices(size: int, mask: Mask | None, count: int = SAMPLE_SIZE) -> NDArray[np.int64]:
    """Flat indices of up to ``count`` valid pixels, spread evenly but in step with no pattern."""
    size = size if mask is None else int(np.count_nonzero(mask))
    if size > count:
        chosen = (_jittered_range(count) * (size / count)).astype(np.int64)
    else:
        chosen = np.arange(size, dtype=np.int64)
    if mask is None:
        return chosen
    return np.flatnonzero(mask)[chosen] if size < 256 * count else _nth_true(mask, chosen)
