"""Superpixels without seams.

Tiles take turns by colour. Each divides what is still free in its window, and claims the
superpixels that reach its core. So the next one's region ends at their outlines.
"""

import math
from typing import Any

import numpy as np

from fastseg._arguments import integer
from fastseg._arrays import Array, Mask, both
from fastseg._inputs import ChannelAxis, SpacingLike
from fastseg.clustering.slic import Slic
from fastseg.distributed.image import Window, as_chunked, threads_in_a_task
from fastseg.distributed.tiling import Box, Lazy, Task, Tile, Tiling, common, compute, task
from fastseg.filters.row_loader import Color

_HALO = 2.5  # In widths of a superpixel.


def _crop(tile: Tile, box: Box, claims: Array) -> Array:
    return claims[tile.local(box)].copy()


def _count(tile: Tile, claims: Array) -> int:
    return int(claims.max())


def _paste(tile: Tile, firsts: list[int], boxes: list[Box], *pieces: Array) -> Array:
    labels = np.zeros(tile.shape, np.int32)
    for first, box, piece in zip(firsts, boxes, pieces, strict=True):
        np.add(piece, first, out=labels[tile.local(box)], where=piece > 0)
    return labels[tile.inner]


def _pieces(
    claims: dict[Tile, Task], givers: list[Tile], wanted: Box
) -> tuple[list[Box], list[Task]]:
    boxes = [common(giver.window, wanted) for giver in givers]
    return boxes, [
        task(_crop, g, box, of=[claims[g]]) for g, box in zip(givers, boxes, strict=True)
    ]


def slic(
    image: Any,
    n_segments: int,
    *,
    compactness: float = 10,
    max_iter: int = 4,
    color: Color = "lab",
    value_range: tuple[float, float] | None = None,
    channel_axis: ChannelAxis = "auto",
    spacing: SpacingLike = None,
    mask: Any = None,
    workers: int | None = None,
) -> Lazy:
    """Superpixels as good as those of :func:`fastseg.slic`, and about as many, but not the same.

    They are found once now, to be counted, and again when the lazy labels are computed. Chunks are
    joined until they are five superpixels wide.
    """
    n_segments, threads = integer("n_segments", n_segments, minimum=1), threads_in_a_task(workers)
    checked = as_chunked(image, channel_axis, spacing, mask)
    loaded, clustering = Slic.of(checked, compactness, max_iter, color, value_range, threads)
    window, area = (
        Window(checked.spacing, loaded.reader()),
        max(1, checked.count_valid() / n_segments),
    )
    halo = tuple(math.ceil(_HALO * width) for width in _widths(area, checked.shape, checked.steps))

    def claim(
        tile: Tile, boxes: list[Box], pixels: Array, valid: Mask | None, *taken: Array
    ) -> Array:
        free = np.ones(tile.shape, bool)
        for box, piece in zip(boxes, taken, strict=True):
            free[tile.local(box)] &= piece == 0
        valid = both(valid, free if taken else None)
        count = round((free.size if valid is None else np.count_nonzero(valid)) / area)
        labels = clustering.labels(window(pixels, valid), max(1, count), threads)
        kept = np.zeros(labels.max() + 1, np.int32)
        kept[labels[tile.inner]], kept[0] = 1, 0
        numbers: Array = kept * np.cumsum(kept, dtype=np.int32)
        return numbers.take(labels)

    tiling = Tiling(checked.chunks, halo, least=tuple(2 * side for side in halo))
    pixels, masks = map(tiling.windows, (loaded.image.pixels, checked.mask))
    claims: dict[Tile, Task] = {}
    for tile in sorted(tiling.tiles, key=lambda tile: tile.color):
        boxes, taken = _pieces(
            claims, [other for other in tiling.around(tile) if other in claims], tile.window
        )
        claims[tile] = task(
            claim, tile, boxes, of=[pixels[tile.number], masks[tile.number], *taken]
        )

    firsts = np.cumsum(
        [0, *compute(task(_count, tile, of=[claims[tile]]) for tile in tiling.tiles)]
    )
    cores = []
    for tile in tiling.tiles:
        givers = [other for other in tiling.around(tile) if other.color <= tile.color]
        boxes, pieces = _pieces(claims, givers, tile.core)
        cores.append(task(_paste, tile, [int(firsts[g.number]) for g in givers], boxes, of=pieces))
    return tiling.join(cores, np.int32)


def _widths(area: float, shape: tuple[int, ...], steps: tuple[float, ...]) -> Array:
    """Of a box of that many pixels, as near to a physical cube as the image has room for."""
    sides = np.geomspace(1, max(np.multiply(shape, steps)), 500)[:, None]
    boxes = np.clip(sides / steps, 1, shape)
    return np.asarray(boxes[np.searchsorted(boxes[:-1].prod(axis=1), area)])
