"""Texture, as the pooled responses of a bank of 24 filters."""

import functools
import math

import numpy as np

from fastseg import _core
from fastseg._arrays import Floats, Mask, Shape, core_mask, three_axes
from fastseg.filters.planes import (
    count_cells,
    enlarge,
    gaussian_filter,
    gaussian_reach,
    smooth_inside,
)

FILTERS = _core.TEXTURE_FILTERS
_SCALES = (0.4, 0.9, 2.0)
_SURROUND_GAIN = 2.8
_FAINT = 0.3  # Contrasts well above this, of 100 from black to white, all count alike.
_CELLS_PER_SCALE = 3  # Responses are pooled on a coarser grid, with this many cells to a sigma.


def _directions(ndim: int) -> Floats:
    """Six evenly spread unit vectors. Edges are measured along every other one, bars the rest."""
    if ndim == 2:
        angles = np.arange(6) * np.pi / 6
        return np.stack([np.cos(angles), np.sin(angles)], axis=1, dtype=np.float32)
    golden = (1 + math.sqrt(5)) / 2  # The axes of an icosahedron.
    axes = [np.roll((0, sign, golden), turn) for turn in range(3) for sign in (1, -1)]
    return np.divide(axes, math.hypot(1, golden), dtype=np.float32)


@functools.lru_cache(maxsize=8)
def _stencils(steps: tuple[float, ...]) -> Floats:
    """At each scale: three slopes, three curvatures, and the Laplacian with either sign."""

    def difference(*axes: int) -> Floats:
        taps = ((0, 1, 0), (-0.5, 0, 0.5), (1, -2, 1))
        factors = [np.divide(taps[axes.count(a)], s ** axes.count(a)) for a, s in enumerate(steps)]
        return np.asarray(functools.reduce(np.kron, factors), np.float32)

    every = range(len(steps))
    gradient = np.array([difference(a) for a in every])
    hessian = np.array([[difference(a, b) for a in every] for b in every])
    directions = _directions(len(steps))
    slopes = directions[::2] @ gradient
    curvatures = np.einsum("fa,fb,abt->ft", directions[1::2], directions[1::2], hessian)
    surround = _SURROUND_GAIN * np.trace(hessian)
    second = np.vstack([curvatures, surround, -surround])
    return np.vstack([part for s in _SCALES for part in (s * slopes, s * s * second)], dtype="f4")


def texture_cell(scale: float, steps: tuple[float, ...], shape: Shape) -> Shape:
    sides = zip(steps, shape, strict=True)
    return tuple(max(1, min(int(scale / step / _CELLS_PER_SCALE), size)) for step, size in sides)


def texture_reach(scale: float, steps: tuple[float, ...], cell: Shape) -> Shape:
    """How far from a pixel others still count, in whole cells."""
    fine = gaussian_reach(_SCALES[-1]) + 1
    return tuple(
        side * (gaussian_reach(scale / step / side) + 2 + -(-fine // side))
        for step, side in zip(steps, cell, strict=True)
    )


def describe_texture(
    intensity: Floats,
    mask: Mask | None,
    scale: float,
    steps: tuple[float, ...],
    gain: float,
    out: Floats,
    workers: int,
) -> None:
    """Fill ``out`` with each filter's mean response, from 0 to ``gain``, in a Gaussian window."""
    shape = intensity.shape
    smoothed = np.stack([smooth_inside(intensity, mask, s, steps, workers) for s in _SCALES])
    cell = texture_cell(scale, steps, shape)
    cells = count_cells(shape, cell)
    sums = np.empty((FILTERS + 1, *cells), np.float32)
    grid = three_axes(shape, 1), three_axes(cell, 1)
    _core.sum_texture(
        _stencils(steps), _FAINT, smoothed.ravel(), core_mask(mask), *grid, sums.ravel(), workers
    )
    cell_steps = np.maximum(np.multiply(steps, cell), scale / (2 * _CELLS_PER_SCALE)).tolist()
    pooled = gaussian_filter(sums, scale, cell_steps, workers)
    pooled[:-1] *= gain / np.maximum(pooled[-1], 1e-20)
    enlarge(pooled[:-1], cell, out, workers)
