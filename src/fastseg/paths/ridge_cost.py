"""Costs that are low along lines."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fastseg import _core
from fastseg._arguments import number
from fastseg._arrays import Array, Floats, Mask, three_axes
from fastseg._config import require_memory, resolve_workers
from fastseg._inputs import ChannelAxis, CheckedImage, ImageLike, SpacingLike, as_image
from fastseg._sampling import sample_indices
from fastseg.filters.normalized import SPAN, intensity_of, load_normalized
from fastseg.filters.planes import enlarge, gaussian_filter, shrink, smooth_inside
from fastseg.filters.row_loader import load_colors, load_values
from fastseg.filters.statistics import quantile

_MAX_WIDTH = 1024
_WIDTH_RATIO = 1.5  # The most between two widths of a range.
_CELLS_PER_WIDTH = 4  # Wide lines are sought on a coarser grid.
# Chosen on roads and on drawn curves. In widths: a strip's length, and how far off its sides are.
_LENGTH, _SIDE = 3.0, 0.8
_TAPS, _DEVIATION_WEIGHT = 9, 1.25
_ORIENTATIONS = {2: 12, 3: 32}
_SPECK_RATIO = 4
# About the middle grey. Glints are cut off there, but sparse lines may be far out.
_LIMITS = (-0.6 * SPAN, 3 * SPAN)
# F is mostly the response's rank. This share is its size, which keeps a path in a line's middle.
_SIZE_SHARE = 0.1
_LEVELS = 1 << 14


def _as_widths(width: Any) -> list[float]:
    if np.shape(width) not in ((), (2,)):
        raise ValueError(f"width must be a number, or (least, greatest); not {width!r}")
    ends = [number("width", end, positive=True, maximum=_MAX_WIDTH) for end in np.ravel(width)]
    least, greatest = max(min(ends), 1), max(*ends, 1)
    count = 1 + math.ceil(math.log(greatest / least, _WIDTH_RATIO))
    return [float(w) for w in np.geomspace(least, greatest, count)]


def _frames(ndim: int) -> tuple[Array, Array]:
    """Evenly spread unit vectors, and for each the unit vectors to its sides."""
    turns = np.arange(_ORIENTATIONS[ndim])
    if ndim == 2:
        angles = np.pi * turns / len(turns)
        along = np.stack([np.cos(angles), np.sin(angles)], axis=1)
        across = (along[:, ::-1] * (-1, 1))[:, None]
    else:  # A Fibonacci spiral over half of the sphere.
        heights, angles = (turns + 0.5) / len(turns), np.pi * (3 - math.sqrt(5)) * turns
        rings = np.sqrt(1 - heights**2)
        along = np.stack([heights, rings * np.cos(angles), rings * np.sin(angles)], axis=1)
        level = np.stack([0 * angles, -np.sin(angles), np.cos(angles)], axis=1)
        across = np.stack([level, np.cross(along, level)], axis=1)
    return along, np.concatenate([across, -across], axis=1)


def _tap_offsets(width: float, steps: Array) -> Array:
    """(filters, taps, ndim) offsets in pixels: along the strip, and then along each side."""
    along, across = _frames(len(steps))
    strip = along[:, None] * np.linspace(-0.5, 0.5, _TAPS)[:, None] * (_LENGTH * max(width, 2))
    shifts = across * max(_SIDE * width, 1.5) / steps
    shifts /= np.minimum(np.abs(shifts).max(axis=-1, keepdims=True), 1)  # At least a pixel.
    shifts = np.concatenate([0 * shifts[:, :1], shifts], axis=1)
    offsets = np.rint(shifts)[:, :, None] + np.rint(strip / steps)[:, None]
    return np.asarray(offsets.reshape(len(along), -1, len(steps)), np.int64)


def _without_specks(values: Floats, ground: float) -> Floats:
    """Lower each pixel that rises far more above the ground than any neighbour does."""
    beside, around = np.full_like(values, ground), values
    for axis in range(values.ndim):
        lines, highest = np.moveaxis(around, axis, 0), np.moveaxis(beside, axis, 0)
        np.maximum(highest[1:], lines[:-1], out=highest[1:])
        np.maximum(highest[:-1], lines[1:], out=highest[:-1])
        around = np.maximum(values, beside)
    beside *= _SPECK_RATIO
    beside -= (_SPECK_RATIO - 1) * ground
    return np.asarray(np.minimum(values, beside, out=beside))


def _as_bright_lines(image: CheckedImage, bright: bool, workers: int) -> Floats:
    """The mean of the channels about its middle grey, with the lines above; 0 if masked."""
    loaded = load_colors(image, "raw", None, workers)
    values = loaded.planes(np.empty((loaded.channels, *image.shape), np.float32), workers)
    grey = intensity_of(values, loaded)
    grey *= 1 if bright else -1
    ground = quantile(grey.ravel()[sample_indices(grey.size, image.mask)], 0.5)
    if image.mask is not None:
        grey[~image.mask] = ground
    cleaned = image._replace(pixels=_without_specks(grey, ground)[..., None])
    load_normalized(load_values(cleaned, workers), None, grey[None], workers)
    grey -= SPAN / 2
    np.clip(grey, *_LIMITS, out=grey)
    return grey if image.mask is None else np.multiply(grey, image.mask, out=grey)


def _line_response(
    intensity: Floats, mask: Mask | None, width: float, steps: tuple[float, ...], workers: int
) -> Floats:
    """How well a bright line fits at each pixel. ``intensity`` is 0 outside the mask."""
    cell = tuple(max(1, int(width / _CELLS_PER_WIDTH / step)) for step in steps)
    cell_steps = np.multiply(steps, cell)
    counts = shrink(np.ones_like(intensity) if mask is None else mask.astype(np.float32), cell)
    moments = np.stack([shrink(intensity, cell), shrink(np.square(intensity), cell)])
    moments /= np.maximum(counts, 1)
    if mask is not None:
        for moment in moments:
            beyond = smooth_inside(moment, counts > 0, max(width, 2), cell_steps.tolist(), workers)
            np.copyto(moment, beyond, where=counts == 0)
    moments = gaussian_filter(moments, width / 4, cell_steps.tolist(), workers)

    offsets = _tap_offsets(width, cell_steps)
    margins = np.abs(offsets).max(axis=(0, 1)).tolist()
    widths = [(0, 0), *((m, m) for m in margins[:-1]), (margins[-1], margins[-1] + 16)]
    require_memory(16 * math.prod(n + 2 * m for n, m in zip(counts.shape, margins, strict=True)))
    padded = np.pad(moments, widths, "edge")
    flat = offsets @ (np.array(padded.strides[1:]) // padded.itemsize)
    small = np.empty(counts.shape, np.float32)
    volumes = padded.reshape(2, *three_axes(padded.shape[1:], 1))
    first, out = three_axes(tuple(margins)), small.reshape(three_axes(small.shape, 1))
    _core.line_response(flat, _TAPS, _DEVIATION_WEIGHT, volumes, first, out, workers)
    if max(cell) == 1:
        return small
    response = np.empty_like(intensity)
    enlarge(small, cell, response, workers)
    return response


def _costs_by_rank(response: Floats, mask: Mask | None, top: float, power: float) -> Floats:
    """Looks each response up in a table, whose steps are finest around the typical one."""
    sample = np.sort(response.ravel()[sample_indices(response.size, mask, 1 << 16)])
    middle = float(sample[len(sample) // 2])
    strong = max(float(sample[int(0.998 * (len(sample) - 1))]) - middle, 1e-3 * SPAN)

    def levels(values: Floats) -> Array:
        squeezed = values - middle
        squeezed /= np.abs(squeezed) + strong
        squeezed *= _LEVELS
        squeezed += _LEVELS + 0.5
        return squeezed.astype(np.intp)

    counts = np.bincount(levels(sample), minlength=2 * _LEVELS + 1)
    ranks = (np.cumsum(counts) - counts / 2) / len(sample)
    sizes = np.linspace(-1, 1, len(counts)).clip(0)
    scaled = np.minimum((1 - _SIZE_SHARE) * ranks + _SIZE_SHARE * sizes, 1)
    table = ((top - scaled) ** power).astype(np.float32)
    return np.asarray(table.take(levels(response), mode="clip", out=response))


def ridge_cost(
    image: ImageLike,
    width: float | tuple[float, float],
    *,
    bright: bool,
    top: float = 1.01,
    power: float = 2.0,
    channel_axis: ChannelAxis = "auto",
    spacing: SpacingLike = None,
    mask: ArrayLike | None = None,
    workers: int | None = None,
) -> Floats:
    """Make a cost array in which paths follow lines, such as vessels, neurites or roads.

    The cost is ``(top - F) ** power``. F, from 0 to 1, ranks the pixel's best response in a bank of
    matched filters: the mean of a strip, less that of its sides, and less their unevenness.

    Parameters
    ----------
    image : array or Image
        Its channels are averaged.
    width : float, or (least, greatest)
        Of the lines, in pixels.
    bright : bool
        Whether they are brighter than their surroundings, or darker.
    top, power : float
        A ``top`` nearer to 1, or a higher ``power``, makes a path go farther to stay on a line.
    channel_axis, spacing, mask, workers
        See docs/conventions.md.

    Returns
    -------
    float32 array of the image's spatial shape
        Infinite outside the mask.

    References
    ----------
    M. Fischler, J. Tenenbaum and H. Wolf, "Detection of roads and linear structures in
    low-resolution aerial imagery using a multisource knowledge integration technique", 1981.

    Examples
    --------
    >>> image = np.zeros((20, 30))
    >>> image[11:14] = 1
    >>> fs.ridge_cost(image, 3, bright=True)[:, 15].argmin().item()
    12
    """
    widths = _as_widths(width)
    if not isinstance(bright, bool | np.bool_):
        raise TypeError(f"bright must be True or False, not {bright!r}")
    top, power = number("top", top, maximum=100), number("power", power, positive=True, maximum=16)
    if top < 1:
        raise ValueError(f"top must be at least 1, not {top}")
    workers, checked = resolve_workers(workers), as_image(image, channel_axis, spacing, mask)
    shape, valid = checked.shape, checked.mask
    if valid is not None and not valid.any():
        return np.full(shape, np.inf, np.float32)
    require_memory(4 * math.prod(shape) * (checked.channels + 9))
    intensity = _as_bright_lines(checked, bright, workers)
    response = _line_response(intensity, valid, widths[0], checked.steps, workers)
    for wider in widths[1:]:
        other = _line_response(intensity, valid, wider, checked.steps, workers)
        np.maximum(response, other, out=response)
    costs = _costs_by_rank(response, valid, top, power)
    if valid is not None:
        costs[~valid] = np.inf
    return costs
