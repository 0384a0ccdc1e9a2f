"""An array's chunks as tiles with halos, and a Dask task for each."""

import functools
import itertools
import uuid
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import dask
import dask.array as da
import numpy as np
from dask.highlevelgraph import HighLevelGraph
from numpy.typing import DTypeLike, NDArray

from fastseg._arrays import Array, Indices, Shape, three_axes
from fastseg._lazy import Lazy as Lazy

type Task = Any  # A Dask `Delayed`.
type Box = tuple[slice, ...]


def extent(box: Box) -> Shape:
    return tuple(span.stop - span.start for span in box)


def _counted_from(origin: Shape, box: Box) -> Box:
    return tuple(slice(s.start - o, s.stop - o) for s, o in zip(box, origin, strict=True))


def common(first: Box, second: Box) -> Box:
    return tuple(
        slice(max(a.start, b.start), min(a.stop, b.stop))
        for a, b in zip(first, second, strict=True)
    )


@dataclass(frozen=True, eq=False)
class Tile:
    """A chunk, the core, within a window that adds its halo."""

    number: int
    position: Shape  # Among the tiles.
    whole: Shape
    core: Box
    window: Box

    @property
    def shape(self) -> Shape:
        return extent(self.window)

    @property
    def origin(self) -> Shape:
        return tuple(span.start for span in self.window)

    @property
    def color(self) -> int:
        """Tiles that touch differ in it."""
        return sum(place % 2 << axis for axis, place in enumerate(self.position))

    def local(self, box: Box) -> Box:
        return _counted_from(self.origin, box)

    @property
    def inner(self) -> Box:
        return self.local(self.core)

    @property
    def part(self) -> tuple[Shape, ...]:
        """The core's struct."""
        first, last = zip(*((span.start, span.stop) for span in self.inner), strict=True)
        return (
            three_axes(self.whole, 1),
            three_axes(self.origin),
            three_axes(first),
            three_axes(last, 1),
        )

    def to_whole(self, indices: Indices) -> Indices:
        points = np.add(np.unravel_index(indices, self.shape), np.c_[list(self.origin)])
        return np.asarray(np.ravel_multi_index(tuple(points), self.whole))

    def to_window(self, indices: Indices) -> Indices:
        points = np.subtract(np.unravel_index(indices, self.whole), np.c_[list(self.origin)])
        return np.asarray(np.ravel_multi_index(tuple(points), self.shape))

    def in_core(self, indices: Indices) -> NDArray[np.bool_]:
        """For indices in the window."""
        along = zip(np.unravel_index(indices, self.shape), self.inner, strict=True)
        return np.asarray(np.all([(i >= s.start) & (i < s.stop) for i, s in along], axis=0))

    def border(self) -> Indices:
        """The core's pixels, ascending, that touch another core."""
        return _faces(self.inner, self.inner, self.shape, 1)

    def seam(self, depth: int) -> Indices:
        """The window's pixels, ascending, that lie within ``depth`` of a border between cores."""
        return _faces(self.local(self.window), self.inner, self.shape, depth)


def _faces(box: Box, core: Box, shape: Shape, depth: int) -> Indices:
    """The pixels of a box that are less than ``depth`` inside a side of the core with a halo."""
    slabs = []
    for axis, (span, size) in enumerate(zip(core, shape, strict=True)):
        along = [np.arange(side.start, side.stop) for side in box]
        first, last = (
            (span.start + depth) * (span.start > 0),
            span.stop - depth * (span.stop < size),
        )
        along[axis] = along[axis][(along[axis] < first) | (along[axis] >= last)]
        slabs.append(np.ravel_multi_index(np.ix_(*along), shape).ravel())
    return distinct(np.concatenate(slabs))


def distinct(indices: Indices) -> Indices:
    """Ascending. It merges sorted runs, which `np.unique` does not."""
    ordered = np.sort(indices, kind="stable")
    return ordered[np.diff(ordered, prepend=-1) > 0]


def _borders(chunks: Shape, least: int, cell: int) -> list[int]:
    """On whole cells, and at least that far apart."""
    borders, size = [0], sum(chunks)
    for border in itertools.accumulate(chunks):
        border -= border % cell
        if min(border - borders[-1], size - border) >= max(least, 1):
            borders.append(border)
    return [*borders, size]


def _run(function: Callable[..., Any], tile: Tile, fixed: tuple[Any, ...], *fetched: Any) -> Any:
    windows = [_stitch(tile, *each) if isinstance(each, list) else each for each in fetched]
    try:
        return function(tile, *fixed, *windows)
    except ValueError as error:
        if " at (" not in str(error) or not any(tile.origin):
            raise
        raise ValueError(f"{error} (that position counts from {tile.origin})") from None


def task(function: Callable[..., Any], tile: Tile, *fixed: Any, of: Iterable[Any] = ()) -> Task:
    """``function(tile, *fixed, *of)``. Only ``of`` may hold other tasks."""
    name = f"{getattr(function, 'func', function).__name__.strip('_')}-{uuid.uuid4().hex}"
    call = functools.partial(_run, function, tile, fixed)
    return dask.delayed(call, name=f"call-{name}")(*of, dask_key_name=name)


def compute(tasks: Iterable[Task]) -> list[Any]:
    return list(dask.compute(*tasks))


def keep_and_report(tasks: Sequence[Task]) -> tuple[list[Task], list[Any]]:
    """Of pairs, the first stays with the workers and the second comes back."""
    halves = dask.persist(*(each[half] for half in (0, 1) for each in tasks))
    return list(halves[: len(tasks)]), compute(halves[len(tasks) :])


def _rim(tile: Tile, others: list[Tile], block: Array) -> dict[int, tuple[Box, Array]]:
    """For each of the others, its window's part of this core."""
    boxes = {other.number: common(other.window, tile.core) for other in others}
    corner = tuple(span.start for span in tile.core)
    return {n: (box, np.array(block[_counted_from(corner, box)])) for n, box in boxes.items()}


def _stitch(tile: Tile, block: Array, *rims: dict[int, tuple[Box, Array]]) -> Array:
    window = np.empty(tile.shape + block.shape[len(tile.shape) :], block.dtype)
    for box, values in ((tile.core, block), *(rim[tile.number] for rim in rims)):
        window[tile.local(box)] = values
    return window


class Tiling:
    """Chunks are joined where they are smaller than the halo, or than ``least``."""

    def __init__(
        self,
        chunks: Sequence[Shape],
        halo: int | Shape = 0,
        *,
        least: Shape | None = None,
        cell: Shape | None = None,
    ) -> None:
        self._given, self.shape = tuple(chunks), tuple(map(sum, chunks))
        ones = (1,) * len(chunks)
        self._halo = tuple(halo * one for one in ones) if isinstance(halo, int) else halo
        self._borders = list(map(_borders, chunks, least or self._halo, cell or ones, strict=True))
        self._chunks = tuple(tuple(np.diff(borders).tolist()) for borders in self._borders)
        self._counts = tuple(map(len, self._chunks))
        self.tiles = [self._tile(*each) for each in enumerate(np.ndindex(self._counts))]

    def _tile(self, number: int, position: Shape) -> Tile:
        core = tuple(slice(*b[i : i + 2]) for b, i in zip(self._borders, position, strict=True))
        grown = tuple(slice(s.start - h, s.stop + h) for s, h in zip(core, self._halo, strict=True))
        window = common(grown, tuple(slice(0, size) for size in self.shape))
        return Tile(number, position, self.shape, core, window)

    def around(self, tile: Tile) -> list[Tile]:
        """Itself, and those that touch it."""
        spans = (
            range(max(0, i - 1), min(n, i + 2))
            for i, n in zip(tile.position, self._counts, strict=True)
        )
        return [
            self.tiles[np.ravel_multi_index(at, self._counts)] for at in itertools.product(*spans)
        ]

    def by_owner(self, indices: Indices) -> dict[int, Indices]:
        """For each tile that holds some of these pixels, their places in the list."""
        along = zip(self._borders, np.unravel_index(indices, self.shape), strict=True)
        positions = [np.searchsorted(borders, i, "right") - 1 for borders, i in along]
        owners = np.ravel_multi_index(positions, self._counts)
        order = np.argsort(owners, kind="stable")
        numbers, starts = np.unique(owners[order], return_index=True)
        return dict(zip(numbers.tolist(), np.split(order, starts[1:]), strict=False))

    def windows(self, array: Lazy) -> list[Any]:
        """For the ``of`` of a task. Further axes come whole, and None and scalars as they are."""
        if not np.ndim(array):
            return [array] * len(self.tiles)
        array = array.rechunk(self._chunks + (-1,) * (array.ndim - len(self.shape)))
        blocks = list(array.to_delayed().ravel())
        if not any(self._halo) or len(blocks) == 1:
            return blocks
        # Dask's own overlap has a task for each side and corner, which takes as long as a kernel.
        others = [[n for n in self.around(tile) if n is not tile] for tile in self.tiles]
        rims = [
            task(_rim, *each[:2], of=each[2:])
            for each in zip(self.tiles, others, blocks, strict=True)
        ]
        return [
            [block, *(rims[n.number] for n in near)]
            for block, near in zip(blocks, others, strict=True)
        ]

    def tasks(self, function: Callable[..., Any], *arrays: Lazy) -> list[Task]:
        """``function(tile, *its windows)``"""
        each = zip(self.tiles, *map(self.windows, arrays), strict=True)
        return [task(function, tile, of=windows) for tile, *windows in each]

    def join(self, cores: Sequence[Task], dtype: DTypeLike, *channels: int) -> Lazy:
        """In the chunks that were given."""
        name, last = f"fastseg-{uuid.uuid4().hex}", (0,) * len(channels)
        pairs = zip(self.tiles, cores, strict=True)
        layer = {(name, *tile.position, *last): core.key for tile, core in pairs}
        graph = HighLevelGraph.from_collections(name, layer, cores)
        whole = tuple((count,) for count in channels)
        return da.Array(graph, name, self._chunks + whole, dtype).rechunk(self._given + whole)


class Seams:
    """The pixels along the borders between cores, about which tiles must agree."""

    def __init__(self, tiling: Tiling, depth: int) -> None:
        seen = [tile.to_whole(tile.seam(depth)) for tile in tiling.tiles]
        self.pixels = distinct(np.concatenate(seen))
        self.places = [np.searchsorted(self.pixels, own) for own in seen]  # Of each window's.
