"""A checked image whose pixels lie in chunks."""

import functools
import math
from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple, cast

import dask.array as da
import numpy as np

from fastseg._arrays import Array, Indices, Mask, ValueRange, as_array, both
from fastseg._config import resolve_workers
from fastseg._image import Image
from fastseg._inputs import ChannelAxis, CheckedImage, SpacingLike, as_image
from fastseg._lazy import in_chunks
from fastseg._sampling import SAMPLE_SIZE, sample_indices
from fastseg.distributed.tiling import Lazy, Task, Tile, Tiling, compute, task
from fastseg.filters.row_loader import LoadedImage


def threads_in_a_task(workers: int | None) -> int:
    """Dask already runs a task on each core."""
    return resolve_workers(1 if workers is None else workers)


def as_lazy(name: str, value: Any, like: Lazy = None, *, scalar: bool = False) -> Lazy:
    """From a Dask, Zarr or any other array. With ``like``, it must have that shape."""
    if not isinstance(value, da.Array):
        value = value if hasattr(value, "dtype") and value.ndim else as_array(name, value)
        if not value.ndim and scalar:
            return value
        if not value.ndim:
            raise ValueError(f"{name} must be an array, not {value}")
        value = in_chunks(value)
    if any(map(math.isnan, value.shape)):
        raise ValueError(f"{name} has chunks of unknown size; call .compute_chunk_sizes()")
    dtype = as_array(
        name, np.broadcast_to(np.zeros((), value.dtype), np.minimum(value.shape, 2))
    ).dtype
    if like is not None and value.shape != like.shape:
        raise ValueError(
            f"{name} must have the shape of the pixels, {like.shape}, not {value.shape}"
        )
    return value.astype(dtype) if value.dtype != dtype else value


def unmask(array: Lazy) -> tuple[Lazy, Lazy]:
    """The values, and where a masked array is valid or None."""
    if not np.ma.isMaskedArray(getattr(array, "_meta", None)):
        return array, None
    return da.ma.getdata(array), ~da.ma.getmaskarray(array)


def as_lazy_mask(mask: Any, like: Lazy) -> Lazy:
    return None if mask is None else as_lazy("mask", mask, like).astype(bool)


def _take(tile: Tile, indices: Indices, block: Array) -> Array:
    return cast(Array, block[np.unravel_index(tile.to_window(indices), tile.shape)])


def gather(array: Lazy, indices: Indices, ndim: int) -> Array:
    """At flat indices of the first axes. Only the chunks that hold some are read."""
    tiling, found = (
        Tiling(array.chunks[:ndim]),
        np.empty((len(indices), *array.shape[ndim:]), array.dtype),
    )
    blocks, places = tiling.windows(array), tiling.by_owner(indices)
    tasks = (
        task(_take, tiling.tiles[n], indices[own], of=[blocks[n]]) for n, own in places.items()
    )
    for own, values in zip(places.values(), compute(tasks), strict=True):
        found[own] = values
    return found


def nonzero(array: Lazy) -> tuple[Indices, Array]:
    """Ascending flat indices, and the values there."""

    def find(tile: Tile, block: Array) -> tuple[Indices, Array]:
        return tile.to_whole(np.flatnonzero(block)), block[block != 0]

    indices, values = map(
        np.concatenate, zip(*compute(Tiling(array.chunks).tasks(find, array)), strict=True)
    )
    order = np.argsort(indices)
    return indices[order], values[order]


def _nth_valid(tile: Tile, lines: Indices, ranks: Indices, mask: Mask) -> Indices:
    """Each rank counts within the tile's part of a row of the whole."""
    starts = tile.to_window(lines * tile.whole[-1] + tile.origin[-1])
    valid = np.flatnonzero(mask)
    return tile.to_whole(valid[np.searchsorted(valid, starts) + ranks])


class Window(NamedTuple):
    """Turns a tile's pixels and mask into what the kernels take."""

    spacing: tuple[float, ...]
    read: Callable[[CheckedImage], LoadedImage]

    def __call__(self, pixels: Array, mask: Mask | None) -> LoadedImage:
        return self.read(CheckedImage(np.asarray(pixels), True, -1, self.spacing, mask))


class ChunkedImage(CheckedImage):
    """Its pixels and mask are Dask arrays. Each question takes a pass over them."""

    @property
    def chunks(self) -> Any:
        pixels: Lazy = self.pixels
        return pixels.chunks[:-1]

    @cached_property
    def _valid_counts(self) -> Indices:
        """For each row of the whole, in each chunk along it."""
        mask: Lazy = self.mask
        mask = mask.rechunk(self.chunks)
        chunks = *self.chunks[:-1], (1,) * len(self.chunks[-1])
        counts = mask.map_blocks(np.sum, axis=-1, keepdims=True, chunks=chunks, dtype=np.int64)
        return np.asarray(counts.compute()).reshape(-1, len(self.chunks[-1]))

    def count_valid(self) -> int:
        return math.prod(self.shape) if self.mask is None else int(self._valid_counts.sum())

    def sample_indices(self, count: int = SAMPLE_SIZE) -> Indices:
        ranks = sample_indices(self.count_valid(), None, count)
        if self.mask is None or not len(ranks):
            return ranks
        counts, tiling = self._valid_counts, Tiling(self.chunks)
        ends = np.cumsum(counts)
        pieces = np.searchsorted(ends, ranks, "right")
        lines, across = np.divmod(pieces, counts.shape[1])
        ranks -= (ends - counts.ravel())[pieces]
        starts = lines * self.shape[-1] + np.cumsum((0, *self.chunks[-1]))[across]
        masks = tiling.windows(self.mask)
        tasks = (
            task(_nth_valid, tiling.tiles[n], lines[own], ranks[own], of=[masks[n]])
            for n, own in tiling.by_owner(starts).items()
        )
        return np.sort(np.concatenate(compute(tasks)))

    def values_at(self, indices: Indices) -> Array:
        return gather(self.pixels, indices, len(self.shape))

    def valid_at(self, indices: Indices) -> Mask | bool:
        return self.mask is None or gather(self.mask, indices, len(self.shape))

    @cached_property
    def _range(self) -> ValueRange:
        def scan(tile: Tile, loaded: LoadedImage) -> ValueRange:
            return loaded.image.value_range(1)

        lows, *others = zip(
            *compute(over_tiles(scan, LoadedImage(self), Tiling(self.chunks))), strict=True
        )
        return ValueRange(min(lows), *map(max, others))

    def value_range(self, workers: int) -> ValueRange:
        return self._range


def chunks_of(loaded: LoadedImage) -> Any:
    assert isinstance(loaded.image, ChunkedImage)
    return loaded.image.chunks


def over_tiles(
    function: Callable[..., Any], loaded: LoadedImage, tiling: Tiling, *arrays: Lazy
) -> list[Task]:
    """``function(tile, its window as loaded, *its windows of the arrays)``"""
    window = Window(loaded.image.spacing, loaded.reader())

    @functools.wraps(getattr(function, "func", function))
    def run(tile: Tile, pixels: Array, mask: Mask | None, *others: Array) -> Any:
        return function(tile, window(pixels, mask), *others)

    return tiling.tasks(run, loaded.image.pixels, loaded.image.mask, *arrays)


def as_chunked(
    image: Any,
    channel_axis: ChannelAxis,
    spacing: SpacingLike,
    mask: Any,
    name: str = "image",
    *,
    tables: bool = False,
) -> ChunkedImage:
    """As `as_image`, which checks a stand-in of the same shape."""
    given = image if isinstance(image, Image) else None
    pixels, valid = unmask(as_lazy(name, given.pixels if given else image))
    stand_in: Any = np.broadcast_to(np.zeros((), pixels.dtype), pixels.shape)
    if given:
        stand_in = Image(stand_in, given.channel_axis, given.spacing, None, given.is_color)
    layout = as_image(stand_in, channel_axis, spacing, None, name, tables=tables)

    def channels_last(array: Lazy) -> Lazy:
        return (
            da.moveaxis(array, layout.channel_axis, -1)
            if layout.has_channel_axis
            else array[..., None]
        )

    pixels = channels_last(pixels)
    valid = None if valid is None else channels_last(valid).all(axis=-1)
    for more in (mask, given and given.mask):
        valid = both(valid, as_lazy_mask(more, pixels[..., 0]))
    return ChunkedImage(*layout._replace(pixels=pixels.rechunk({-1: -1}), mask=valid))
