"""Offsets from a pixel to its neighbours."""

import functools
import operator
from collections.abc import Iterator, Mapping
from typing import Any

from numpy.typing import ArrayLike

from fastseg import _core
from fastseg._arrays import Shape

type Offset = tuple[int, ...]
type ByOffset = Mapping[Any, ArrayLike]


@functools.lru_cache
def opposite(offset: Offset) -> Offset:
    return tuple(-step for step in offset)


@functools.cache
def neighbor_offsets(count: int, ndim: int) -> tuple[Offset, ...]:
    """In the core's order: opposite pairs, shortest first."""
    return tuple(offset[-ndim:] for offset in _core.neighbor_offsets(count))


@functools.lru_cache
def tails(offset: Offset, shape: Shape) -> tuple[slice, ...]:
    """The pixels whose arc along ``offset`` stays in the grid."""
    return tuple(
        slice(max(0, -step), max(0, min(size, size - step)))
        for step, size in zip(offset, shape, strict=True)
    )


def by_offset(name: str, given: ByOffset, ndim: int) -> Iterator[tuple[Offset, ArrayLike]]:
    """The items of a mapping from offsets, with its keys checked."""
    if not isinstance(given, Mapping):
        raise TypeError(
            f"{name} must map offsets to values, as in {{(0, 1): right, (1, 0): down}}; "
            f"not a {type(given).__name__}"
        )
    for key, values in given.items():
        try:
            offset = tuple(map(operator.index, key))
        except TypeError:
            offset = ()
        if len(offset) != ndim or not any(offset):
            raise ValueError(f"an offset in {name} must be {ndim} integers, not all 0: {key!r}")
        yield offset, values
