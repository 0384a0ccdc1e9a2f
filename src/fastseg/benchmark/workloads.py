"""The problems that are made from a photograph. docs/performance.md defines them in words."""

import random
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastseg.benchmark.scene import Photo

type Ints = NDArray[np.int32]
type ByOffset = dict[tuple[int, ...], Ints]

FOUR = ((0, 1), (1, 0))
EIGHT = (*FOUR, (1, 1), (1, -1))
_SIX = ((0, 0, 1), (0, 1, 0), (1, 0, 0))
_SEED_CAPACITY = 1_000_000


class GridProblem(NamedTuple):
    source: Ints
    sink: Ints
    capacities: ByOffset


class GraphProblem(NamedTuple):
    source: Ints
    sink: Ints
    edges: Ints
    capacities: Ints


class EnergyProblem(NamedTuple):
    unary: NDArray[Any]
    pairwise: NDArray[Any]
    weights: ByOffset


class ClusterProblem(NamedTuple):
    image: NDArray[Any]
    start: NDArray[np.float32]  # The first centres.


def grey(photo: Photo) -> NDArray[np.uint8]:
    red, green, blue = (photo[..., c].astype(np.uint16) for c in range(3))
    return np.asarray((77 * red + 150 * green + 29 * blue + 128) >> 8, np.uint8)


def _contrast_capacity(squared: NDArray[Any], strength: float) -> Ints:
    falloff = np.float32(-0.5 / max(float(squared.mean()), 1e-6))
    return np.asarray(1 + np.rint(strength * np.exp(squared * falloff)), np.int32)


def _grid_capacities(
    channels: list[NDArray[Any]], offsets: tuple[tuple[int, ...], ...], strength: float
) -> ByOffset:
    capacities = {}
    for offset in offsets:
        shift, axes = [-step for step in offset], tuple(range(len(offset)))
        steps = (np.subtract(c, np.roll(c, shift, axes), dtype=np.float32) for c in channels)
        capacities[offset] = _contrast_capacity(np.asarray(sum(s * s for s in steps)), strength)
    return capacities


def _terminals(values: NDArray[Any]) -> tuple[Ints, Ints]:
    whole = (
        np.rint(values).astype(np.int32) if values.dtype.kind == "f" else values.astype(np.int32)
    )
    return np.abs(whole - 70), np.abs(whole - 170)


def _channels(photo: Photo) -> list[NDArray[Any]]:
    return [np.ascontiguousarray(photo[..., c]) for c in range(3)]


def two_tones(
    photo: Photo, strength: float, noise: float = 0, offsets: tuple[tuple[int, ...], ...] = FOUR
) -> GridProblem:
    """Dark against bright."""
    values: NDArray[Any] = grey(photo)
    if noise:
        values = values + noise * np.random.default_rng(0).standard_normal(values.shape, np.float32)
    return GridProblem(*_terminals(values), _grid_capacities(_channels(photo), offsets, strength))


def block_and_border(photo: Photo) -> NDArray[np.uint8]:
    """Seeds: 1 in a central block, 2 on the border."""
    rows, columns = photo.shape[:2]
    seeds = np.full((rows, columns), 2, np.uint8)
    seeds[1:-1, 1:-1] = 0
    seeds[rows * 3 // 8 : rows * 5 // 8, columns * 3 // 8 : columns * 5 // 8] = 1
    return seeds


def seeds_only(photo: Photo) -> GridProblem:
    seeds = block_and_border(photo)
    source, sink = ((seeds == label) * np.int32(_SEED_CAPACITY) for label in (1, 2))
    return GridProblem(source, sink, _grid_capacities(_channels(photo), FOUR, 1000))


def volume(photo: Photo) -> NDArray[np.uint8]:
    """As many voxels as the photograph has pixels: a window that drifts across it, with noise."""
    values = grey(photo)
    side = max(1, min(round(values.size ** (1 / 3)), min(values.shape) // 2))
    top, left = (size // 2 - side for size in values.shape)
    planes = np.stack([values[top + z :, left + z :][:side, :side] for z in range(side)])
    noise = np.random.default_rng(0).normal(0, 5, planes.shape)
    return np.clip(planes + noise, 0, 255).astype(np.uint8)


def two_tone_volume(values: NDArray[Any]) -> GridProblem:
    return GridProblem(*_terminals(values), _grid_capacities([values], _SIX, 50))


def irregular_graph(photo: Photo, strength: float, noise: float = 0) -> GraphProblem:
    """Dark against bright, with each pixel joined to three chosen at random within 5 x 5."""
    source, sink, _ = two_tones(photo, strength, noise, offsets=())
    values = grey(photo).astype(np.float32).ravel()
    tails = np.repeat(np.arange(values.size, dtype=np.int32), 3)
    down, across = np.random.default_rng(0).integers(-2, 3, (2, tails.size), dtype=np.int32)
    rows, columns = np.divmod(tails, source.shape[1])
    heads = np.ravel_multi_index((rows + down, columns + across), source.shape, mode="clip")
    edges = np.stack([tails, heads.astype(np.int32)], axis=1)[tails != heads]
    capacities = _contrast_capacity((values[edges[:, 0]] - values[edges[:, 1]]) ** 2, strength)
    return GraphProblem(source.ravel(), sink.ravel(), edges, capacities)


def restoration(photo: Photo) -> EnergyProblem:
    """Sixteen grey levels under noise, with a truncated linear cost between neighbours."""
    values = grey(photo) + np.random.default_rng(0).normal(0, 20, photo.shape[:2])
    levels = np.arange(16, dtype=np.int32)
    unary = np.asarray(np.minimum(np.abs(values[..., None] - 17 * levels), 60), np.int32)
    pairwise = np.asarray(10 * np.minimum(np.abs(levels[:, None] - levels), 3), np.int32)
    return EnergyProblem(unary, pairwise, _grid_capacities(_channels(photo), FOUR, 1))


def strokes(photo: Photo) -> NDArray[np.uint8]:
    """Seeds: 1 in a stroke across the middle, 2 in strokes near the top and the bottom."""
    rows, columns = photo.shape[:2]
    seeds = np.zeros((rows, columns), np.uint8)
    width = rows // 200 + 1
    for label, row, margin in ((2, 0.03, 0.05), (2, 0.96, 0.05), (1, 0.5, 0.4)):
        first = int(margin * columns)
        seeds[int(row * rows) :][:width, first : columns - first] = label
    return seeds


def path_costs(values: NDArray[np.uint8]) -> NDArray[np.float32]:
    """Bright is cheap."""
    return (1 + 100 * np.linspace(1, 0, 256, dtype=np.float32) ** 2.4)[values]


def wild_costs(photo: Photo) -> NDArray[np.float32]:
    """Independent costs over nine decades, of which a tenth are 0."""
    exponents, draws = np.random.default_rng(0).random((2, *photo.shape[:2]), np.float32)
    return np.asarray(10 ** (9 * exponents - 4) * (draws >= 0.1), np.float32)


def maze(photo: Photo) -> NDArray[np.float32]:
    """Corridors one pixel wide, dug by a random depth-first walk."""
    rows, columns = ((size - 1) // 2 * 2 + 1 for size in photo.shape[:2])
    width, rng = columns + 4, random.Random(0)
    undug = bytearray(np.pad(np.ones((rows, columns), bool), 2).tobytes())
    trail, undug[2 * width + 2] = [2 * width + 2], False
    while trail:
        if ways := [way for way in (1, -1, width, -width) if undug[trail[-1] + 2 * way]]:
            way = rng.choice(ways)
            trail.append(trail[-1] + 2 * way)
            undug[trail[-1] - way] = undug[trail[-1]] = False
        else:
            trail.pop()
    walls = np.frombuffer(undug, bool).reshape(-1, width)[2:-2, 2:-2]
    return np.where(walls, np.float32(np.inf), np.float32(1))


def squares(photo: Photo) -> NDArray[np.int32]:
    """About 400 square regions."""
    rows, columns = np.ogrid[: photo.shape[0], : photo.shape[1]]
    return np.asarray(rows * 20 // rows.size * 20 + columns * 20 // columns.size, np.int32)


def box(photo: Photo) -> tuple[int, int, int, int]:
    """The middle two thirds of each side."""
    rows, columns = photo.shape[:2]
    return rows // 6, columns // 6, rows - rows // 6, columns - columns // 6


def superpixel_count(image: NDArray[Any]) -> int:
    return max(1, int(image.shape[0] * image.shape[1]) // 400)


def sixteen_bits(photo: Photo) -> NDArray[np.uint16]:
    """With random low bytes, so that hardly two pixels are equal."""
    low_bytes = np.random.default_rng(0).integers(256, size=photo.shape, dtype=np.uint16)
    return np.asarray(photo * np.uint16(256) + low_bytes, np.uint16)


def with_start(image: NDArray[Any], k: int) -> ClusterProblem:
    """The centres start at random pixels, a little off so that no two are equal."""
    rng, points = np.random.default_rng(0), image.reshape(-1, image.shape[-1])
    start = points[rng.integers(len(points), size=k)] + rng.uniform(-0.5, 0.5, (k, image.shape[-1]))
    return ClusterProblem(image, start.astype(np.float32))
